/* How a project may be built and tested, going by its files. */
#pragma once

#include "harness/subject/subject.h"

typedef struct {
    char *build;
    RtsRunnerKind runner;
} RtsRecipe;

/*
 * RtsRecipe, the likeliest first; none for a folder without build files. With `tests`, they turn the project's tests
 * on. A given build command, which may be NULL, is that of the one recipe.
 */
GArray *rts_recipes_find(const char *sources, const char *build, gboolean tests);
