/* A build's own tests, as its runner lists them. */
#pragma once

#include "harness/build/build.h"

/*
 * For a subject whose pool is NULL. The result may be empty. What the listing used outside the build is added to the
 * build's dependencies. Unit-test programs are split into their cases, for which see `base_names` in cases.h.
 */
RtsPool *rts_pool_list(const RtsSubject *subject, const RtsBuild *build, const GPtrArray *base_names, RtsJobs jobs,
                       GError **error);

/* The same for the base, where finding no test is an error. */
RtsPool *rts_pool_list_base(const RtsSubject *subject, const RtsBuild *base, const GPtrArray *base_names, RtsJobs jobs,
                            GError **error);
