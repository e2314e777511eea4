/* The record of a subject that has sources: from the cache as far as it is there, and measured for the rest. */
#pragma once

#include "harness/record/load.h"
#include "harness/subject/subject.h"

/* `variants` are the RtsVariant to observe. Without `judging` no version is run, and `revealing` may be NULL. */
RtsRecord *rts_observe(const RtsSubject *subject, const GPtrArray *variants, gboolean judging,
                       const RtsLoadOptions *options, GError **error);
