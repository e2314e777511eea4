/* Runs the pool on the probed base and gathers the traces into a profile. */
#pragma once

#include "core/profile.h"
#include "harness/execution/runner.h"
#include "harness/probes/probed.h"

/*
 * Edges come from a build that has no other probes, since those disturb a program least. Pairs and values come from a
 * second one, and are trusted for the tests that take the same edges in it. The build's seconds include ours.
 */
RtsBuild *rts_profile_build(const RtsBuilder *builder, const RtsParsedBase *parsed_base, const RtsProgram *base,
                            RtsProfileParts parts, GError **error);

typedef struct {
    RtsRunner *runner; /* has run the base */
    const RtsProgram *base;
    const RtsBuild *probed; /* for RTS_PROFILE_EDGES to add edges, and for RTS_PROFILE_ALL to add facts */
} RtsProfiler;

gboolean rts_profile_add_edges(RtsProfile *profile, const RtsProfiler *profiler, GError **error);
gboolean rts_profile_add_facts(RtsProfile *profile, const RtsProfiler *profiler, GError **error);
