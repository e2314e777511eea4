/* What measure.c shares with measure_commit.c. */
#pragma once

#include "harness/probes/profiler.h"
#include "harness/record/measure.h"

struct RtsMeter {
    const RtsSubject *subject;
    char *outcomes_path;
    RtsJobs jobs;
    RtsHash kept_key; /* or 0 */
    RtsBuilder *builder;
    RtsPool *listed; /* the base's pool, unless the subject has one */
    RtsParsedBase *parsed;
    RtsRunner *runner;
    const RtsBaseline *baseline;
    gboolean judging;
};

/* The probed builds that a record needs. */
typedef struct {
    RtsMeter *meter;
    RtsRecord *record;
    RtsProfileParts parts;
    RtsBuild *with_edges, *with_facts; /* NULL if the record has those, or does not need them */
} RtsProbing;

gboolean rts_meter_build_base(RtsMeter *meter, GError **error);
void rts_meter_describe_code(const RtsMeter *meter, const RtsProgram *parent, RtsRecord *record);

/* Takes the profile, which is empty or was carried over from a parent, and adds what the plain runs showed. */
void rts_meter_describe_tests(const RtsMeter *meter, RtsProfile *profile, RtsRecord *record);

/* Techniques learn from an ambient that a test of the base has another command or other properties now. */
void rts_meter_describe_own_pool(const RtsMeter *meter, const RtsRecord *record, const RtsPool *pool,
                                 RtsVersion *version);

void rts_meter_describe_change(const RtsMeter *meter, const RtsRecord *record, const RtsBuild *build,
                               RtsVersion *version);
void rts_probing_clear(RtsProbing *probing);
gboolean rts_probing_build(const RtsProbing *probing, RtsProfileParts parts, RtsBuild **probed, GError **error);
gboolean rts_probing_prepare(RtsProbing *probing, GError **error);

/* Traces the tests, or all if that is NULL, in the probed builds. */
gboolean rts_probing_trace(const RtsProbing *probing, const RtsTestSet *tests, RtsDependencies *dependencies,
                           GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RtsProbing, rts_probing_clear)
