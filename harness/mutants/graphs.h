/* The flow graphs of mutants that have no build of their own. */
#pragma once

#include "harness/mutants/atlas.h"
#include "harness/mutants/mutant.h"
#include "harness/record/measure.h"

/*
 * Gives each RtsMutant from schemata its `functions`, and its version what follows from those. One whose definitions
 * libclang does not show gets fewer than it has copies. It is quickest with the mutants in the order of their places.
 */
gboolean rts_mutants_read_graphs(const RtsWorkbench *bench, const GPtrArray *mutants, GError **error);

/* The base's program with the mutant's functions. */
RtsProgram *rts_mutant_program(const RtsWorkbench *bench, const RtsMutant *mutant);
