/* Loading subjects and selecting from their pools, for tests. */
#pragma once

#include "core/profile.h"
#include "tests/support/support.h"

/* With every profile and all verdicts. Every version must build. */
RtsRecord *record_of(const char *folder);

const RtsVersion *version_named(const RtsRecord *record, const char *name);
RtsTestSet *selection_of(const RtsRecord *record, const RtsVersion *version, const char *technique);

/* "1 3 4", "all" or "". */
char *describe_tests(const RtsTestSet *tests);

/* A revealing test that a technique with `.safe` misses, or what breaks safe-fine <= safe <= function <= file; or NULL.
 */
char *check_inclusions(const RtsRecord *record, const RtsVersion *version);
