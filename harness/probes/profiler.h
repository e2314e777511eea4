/* Builds the base with probes, runs the pool on it, and gathers the traces into a profile. */
#pragma once

#include "core/profile.h"
#include "harness/execution/runner.h"

/* For each unit of the base, by number. */
typedef struct {
    GPtrArray *units; /* RtsParsedUnit */
    GPtrArray *edits; /* RtsEdits, or NULL where no probes were asked for */
    double seconds;   /* of processor time, for all */
} RtsParsedBase;

RtsParsedBase *rts_parsed_base_new(const RtsBuild *base, gboolean with_probes, RtsJobs jobs, GError **error);
void rts_parsed_base_free(RtsParsedBase *parsed_base);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsParsedBase, rts_parsed_base_free)

/* Builds the base with the probes of these parts. The build's seconds include ours. */
RtsBuild *rts_profile_build(const RtsBuilder *builder, const RtsParsedBase *parsed_base, const RtsProgram *base,
                            RtsProfileParts parts, GError **error);

typedef struct {
    RtsRunner *runner; /* has run the base */
    const RtsProgram *base;
    const RtsBuild *probed; /* for RTS_PROFILE_EDGES to add edges, and for RTS_PROFILE_ALL to add facts */
} RtsProfiler;

gboolean rts_profile_add_edges(RtsProfile *profile, const RtsProfiler *profiler, GError **error);
gboolean rts_profile_add_facts(RtsProfile *profile, const RtsProfiler *profiler, GError **error);
