/* The files of a build that a test may read beside the program. */
#pragma once

#include "harness/build/method.h"

/* RtsBuild's `data`, once the job has its units. `after` is what a build command left in the folder, or NULL. */
RtsHash rts_data_hash(const RtsSubject *subject, const RtsBuildJob *job, const RtsSources *after);
