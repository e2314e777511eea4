/* Measuring a subject from its sources. Each costly thing is made when it is first needed, and once. */
#pragma once

#include "core/parallel.h"
#include "core/record.h"
#include "harness/probes/profiler.h"

typedef struct RtsMeter RtsMeter;

/* The base's outcomes are kept in a file or, with none, in the record. The subject must outlive the meter. */
RtsMeter *rts_meter_new(const RtsSubject *subject, const char *outcomes_path, RtsJobs jobs);

/* Before all else, for a meter of one version: its builds are kept for the next such meter that has this key. */
void rts_meter_keep_builds(RtsMeter *meter, RtsHash key);

void rts_meter_free(RtsMeter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsMeter, rts_meter_free)

/* A record with only the origin, which it takes, and the tests' names. Where builds list those, the base is built. */
RtsRecord *rts_meter_start_record(RtsMeter *meter, RtsOrigin *origin, GError **error);
void rts_record_name_tests(RtsRecord *record, const RtsPool *pool);

/*
 * Fills in what the record lacks of the base, and of these parts of its profile, and adds to the dependencies. Call it
 * at most once, and first.
 */
gboolean rts_measure_base(RtsMeter *meter, RtsRecord *record, RtsProfileParts parts, RtsDependencies *dependencies,
                          GError **error);

/* Gets ready to measure versions, with their verdicts if `judging`. */
gboolean rts_meter_prepare(RtsMeter *meter, const RtsRecord *record, gboolean judging, GError **error);

/* What a meter that is prepared for judging has, for measuring versions in another way. */
typedef struct {
    const RtsMeter *meter;
    const RtsSubject *subject;
    const RtsRecord *record;
    const RtsBuilder *builder;
    const RtsParsedBase *parsed;
    RtsRunner *runner;
    RtsDependencies *known;
    RtsJobs jobs;
} RtsWorkbench;

RtsWorkbench rts_meter_workbench(const RtsMeter *meter, const RtsRecord *record, RtsDependencies *known);

/* Builds and reads a version and, if the meter was prepared for that, runs it. Its dependencies leave out the known. */
RtsVersion *rts_measure_version(const RtsMeter *meter, const RtsRecord *record, const RtsVariant *variant,
                                RtsDependencies *known, GError **error);

/* Measures a commit against the meter's base, whose record is `parent`. If it builds, it is then the meter's base. */
RtsVersion *rts_measure_commit(RtsMeter *meter, const RtsRecord *parent, const RtsVariant *variant,
                               RtsDependencies *known, GError **error);

/* Adds the tests that have been seen to be flaky so far. */
void rts_meter_add_flaky(const RtsMeter *meter, RtsTestSet *flaky);
