/* Runs the pool on the probed base and gathers the traces into a profile. */
#pragma once

#include "harness/core/profile.h"
#include "harness/execution/runner.h"
#include "harness/probes/probed.h"

typedef struct {
    const RtsBuilder *builder;
    const RtsReading *reading;
    RtsRunner *runner; /* has run the base */
    const RtsProgram *base;
    double *seconds; /* the processor time for building and tracing is added here */
} RtsProfiler;

/*
 * Edges come from a build that has no other probes, since those disturb a program least. Pairs and values come from a
 * second one, and are trusted for the tests that take the same edges in it.
 */
gboolean rts_profile_add_edges(RtsProfile *profile, const RtsProfiler *profiler, GError **error);
gboolean rts_profile_add_facts(RtsProfile *profile, const RtsProfiler *profiler, GError **error);
