/* Lists of the tests that exist today, as runners give them. */
#pragma once

#include "harness/history/history.h"

typedef struct RtsTestList {
    char *path;
    GPtrArray *names;
    gboolean is_ctests;
} RtsTestList;

/* Reads what `ctest -N` or `meson test --list` prints or, from any other file, a name a line. */
RtsTestList *rts_test_list_read(const char *path, GError **error);
void rts_test_list_free(RtsTestList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsTestList, rts_test_list_free)

/* Spells the names as the intake does, and adds to it, with a warning, those that are neither its tests nor programs.
 */
gboolean rts_test_list_match(RtsTestList *list, RtsIntake *intake, GError **error);

/* What `ctest -R` takes to run exactly these. It is an error if CTest could not compile it. The caller frees it. */
char *rts_ctest_regex(const GPtrArray *names, GError **error);
