/* Faults that stand in the sources behind macros, which FaultSeeds.h lists. */
#pragma once

#include <glib.h>

#define RTS_SEEDS_FILE "FaultSeeds.h"

/* The macros that the header defines or has commented out, in its order. */
GStrv rts_seeds_list(const char *header);

/*
 * The source with every #ifdef and #ifndef on a seed decided, as if only `chosen` (or NULL) were defined. What is
 * dropped leaves empty lines, so that __LINE__ keeps its values.
 */
char *rts_seeds_resolve(const char *source, char *const *seeds, const char *chosen);
