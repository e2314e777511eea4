/* Mutations as patches. */
#pragma once

#include "harness/mutants/mutation.h"

/* A unified diff of the sources with these RtsMutation, of which no two are in one function. */
char *rts_mutations_diff(const GPtrArray *mutations, const char *sources, GError **error);
