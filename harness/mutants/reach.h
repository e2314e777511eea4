/* Choosing mutations by how many tests come near them, which costs no build. */
#pragma once

#include "core/record.h"

/* Keeps the RtsMutation on lines that some test runs, in functions that at most `most` tests enter. */
void rts_mutations_keep_reached(GPtrArray *mutations, const RtsRecord *record, guint most);
