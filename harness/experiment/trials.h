/* Applying every technique to every suite of a subject's versions. */
#pragma once

#include "harness/experiment/work.h"
#include "results/selection/trials.h"
#include "techniques/technique.h"

/* All suites of one kind for one subject, with what the trials of every version can share. */
typedef struct {
    RtsSuiteSetRow row;
    RtsSuite *suites; /* as techniques take them */
    guint count;
    double *test_seconds; /* for each pool test: its time, times the share of the suites that hold it */
    double seconds;       /* their sum: the mean time of a suite */
} RtsSuiteSet;

/* An RtsSuiteSet for each kind of the plan that the subject has. */
GPtrArray *rts_suite_sets_make(const RtsSubjectWork *work, const RtsRecord *record, GError **error);

/* NULL if the record has no version of that name. */
const RtsVersion *rts_version_find(const RtsRecord *record, const char *name);

/* Writes the cells that the database lacks for the versions (RtsVersion) and the sets (RtsSuiteSet). */
gboolean rts_trials_run(sqlite3 *database, RtsTrialWriter *writer, const RtsSubjectWork *work, const RtsRecord *record,
                        const GPtrArray *versions, const GPtrArray *sets, RtsJobs jobs, GError **error);
