/* Applying every technique to every suite of a subject's versions. */
#pragma once

#include "harness/experiment/suite_set.h"
#include "results/selection/trials.h"

/* Writes the cells that the database lacks for the versions (RtsVersion) and the sets (RtsSuiteSet). */
gboolean rts_trials_run(sqlite3 *database, RtsTrialWriter *writer, const RtsSubjectWork *work, const RtsRecord *record,
                        const GPtrArray *versions, const GPtrArray *sets, RtsJobs jobs, GError **error);
