/* Making each case of a GoogleTest, cmocka, Check or Unity program a test of its own, named TEST/CASE. */
#pragma once

#include "harness/build/build.h"
#include "techniques/technique.h"

/*
 * Replaces tests of a listed pool by their cases, if the subject's oracle is the verdict. `base_names` are the names of
 * the base's tests, and what is whole there stays whole. Without them this build is the base, and its cases are first
 * run alone and together, to see whether that makes a difference.
 */
gboolean rts_cases_split(RtsPool *pool, const RtsSubject *subject, const RtsBuild *build, const GPtrArray *base_names,
                         RtsJobs jobs, GError **error);

/* Adds the paths that stand for cases to a profile's touches. */
void rts_cases_add_touches(const RtsPool *pool, GHashTable *touches);

/*
 * A registration that changed, and is no case in the base or in the version's pool, is one that the filter does not
 * see, as within a running case. Adds the base's cases of its program, since they may all run it.
 */
void rts_cases_add_unfiltered(const RtsPool *pool, const RtsChange *change, RtsTestSet *tests);
