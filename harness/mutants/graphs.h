/* The flow graphs of mutants that have no build of their own. */
#pragma once

#include "harness/mutants/mutant.h"
#include "harness/record/measure.h"

/*
 * Gives each RtsMutant from schemata its `changes`, and its version what follows from those. One whose definitions
 * libclang does not show is reopened. It is quickest with the mutants in the order of their
 * places.
 */
gboolean rts_mutants_read_graphs(const RtsWorkbench *bench, const GPtrArray *mutants, GError **error);
