/* Measuring a subject from its sources. Each costly thing is made when it is first needed, and once. */
#pragma once

#include "core/parallel.h"
#include "core/record.h"
#include "harness/subject/subject.h"
#include "harness/watch/dependencies.h"

typedef struct RtsMeter RtsMeter;

/* The base's outcomes are kept in a file. The subject must outlive the meter. */
RtsMeter *rts_meter_new(const RtsSubject *subject, const char *outcomes_path, RtsJobs jobs);
void rts_meter_free(RtsMeter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsMeter, rts_meter_free)

/* The base's tests. Where builds list them, the base is built for that. */
const RtsPool *rts_meter_pool(RtsMeter *meter, GError **error);

/*
 * Fills in what the record lacks of the base, and of these parts of its profile, and adds to the dependencies. Call it
 * at most once, and first.
 */
gboolean rts_measure_base(RtsMeter *meter, RtsRecord *record, RtsProfileParts parts, RtsDependencies *dependencies,
                          GError **error);

/* Gets ready to measure versions, with their verdicts if `judging`. */
gboolean rts_meter_prepare(RtsMeter *meter, const RtsRecord *record, gboolean judging, GError **error);

/* Builds and reads a version and, if the meter was prepared for that, runs it. Its dependencies leave out the known. */
RtsVersion *rts_measure_version(const RtsMeter *meter, const RtsRecord *record, const RtsVariant *variant,
                                RtsDependencies *known, GError **error);

/* Adds the tests that have been seen to be flaky so far. */
void rts_meter_add_flaky(const RtsMeter *meter, RtsTestSet *flaky);
