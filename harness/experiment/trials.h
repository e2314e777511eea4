/* Applying every contender to every suite of a subject's versions. */
#pragma once

#include "harness/experiment/contest.h"

/* NULL if the record has no version of that name. */
const RtsVersion *rts_version_find(const RtsRecord *record, const char *name);

/* Writes the cells that the database lacks for the versions in the set of names and the sets (RtsSuiteSet). */
gboolean rts_trials_run(sqlite3 *database, RtsTrialWriter *writer, const RtsSubjectWork *work, const RtsRecord *record,
                        GHashTable *pending, const GPtrArray *sets, RtsJobs jobs, GError **error);
