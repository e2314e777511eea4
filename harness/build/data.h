/* The files of a build that a test may read beside the program. */
#pragma once

#include "harness/build/method.h"

/* Among the job's changes, the first file that counts as data, or NULL. */
const char *rts_data_first_change(const RtsSubject *subject, const RtsBuildJob *job);

/* RtsBuild's `data`, once the job has its units. `after` is what a build command left in the folder, or NULL. */
RtsHash rts_data_hash(const RtsSubject *subject, const RtsBuildJob *job, const RtsSources *after);
