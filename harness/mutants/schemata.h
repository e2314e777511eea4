/* Measuring many mutants with one build (clones.h), and only on the tests that infect them. */
#pragma once

#include "harness/mutants/atlas.h"
#include "harness/mutants/mutant.h"
#include "harness/record/measure.h"

/*
 * A test's budget in schemata is so many times its steps and its bytes of stack on the base, and some more. Where only
 * verdicts are compared, a mutant may go quite another way and still pass.
 */
enum { RTS_STEP_FACTOR = 20, RTS_SPARE_STEPS = 2000, RTS_SPARE_VERDICT_STEPS = 20000, RTS_SPARE_DEPTH = 256 << 10 };

/*
 * Gives fates and versions to the RtsMutant that schemata can hold, and leaves the others open. They are in the order
 * of their places. `scratch` is a folder for files of ours, the same in each call.
 */
gboolean rts_schemata_measure(const RtsWorkbench *bench, RtsAtlas *atlas, const char *scratch, const GPtrArray *mutants,
                              GError **error);
