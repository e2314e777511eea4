/* Measuring a subject from its sources. Each costly thing is made when it is first needed, and once. */
#pragma once

#include "harness/core/record.h"
#include "harness/subject/subject.h"

typedef struct RtsBench RtsBench;

/* The subject must outlive the bench. */
RtsBench *rts_bench_new(const RtsSubject *subject, guint jobs);
void rts_bench_free(RtsBench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsBench, rts_bench_free)

/* Fills in what the record lacks of the base, and of these parts of its profile. */
gboolean rts_measure_base(RtsBench *bench, RtsRecord *record, RtsProfileParts parts, GError **error);

/* Gets ready to measure versions, with their verdicts if `judging`. */
gboolean rts_bench_prepare(RtsBench *bench, gboolean judging, GError **error);

/* Builds and reads a version and, if the bench was prepared for that, runs it as rts_runner_judge does for `worker`. */
RtsVersion *rts_measure_version(const RtsBench *bench, const RtsRecord *record, const RtsVariant *variant, guint worker,
                                GError **error);

/* Adds the tests that have been seen to vary so far. */
void rts_bench_add_varying(const RtsBench *bench, RtsTestSet *varying);

/* Times each technique that the record's profile allows and that the version has no time for. Returns whether any. */
gboolean rts_measure_techniques(const RtsRecord *record, RtsVersion *version);
