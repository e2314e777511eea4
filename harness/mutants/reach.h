/* Choosing mutations by how many tests come near them, which costs no build. */
#pragma once

#include "core/record.h"
#include "harness/mutants/atlas.h"

/* Keeps the RtsMutation on lines that some test runs, in functions that at most `most` tests enter. */
void rts_mutations_keep_reached(GPtrArray *mutations, const RtsRecord *record, guint most);

/* Whether a test may enter the copy, as far as the profile tells. */
gboolean rts_copy_may_be_entered(const RtsCopy *copy, const RtsProfile *profile);

/* The same for the mutation's gate there. This goes by lines, and so may seldom say no in error. */
gboolean rts_gate_may_be_reached(const RtsCopy *copy, const RtsMutation *mutation, const RtsProfile *profile);
