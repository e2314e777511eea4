/* What a user's program prints: the tests that it names for each version. */
#pragma once

#include "harness/experiment/suite_set.h"

typedef struct RtsAnswer RtsAnswer;

/* `sets` holds RtsSuiteSet, and `seconds` is the program's processor time. The record outlives the answer. */
RtsAnswer *rts_answer_read(const char *text, double seconds, const RtsRecord *record, const GPtrArray *sets,
                           GError **error);
void rts_answer_free(RtsAnswer *answer);

/* The program's processor time for each version. */
double rts_answer_seconds(const RtsAnswer *answer);

/* Whether it answers for each suite, and not for the pool. */
gboolean rts_answer_is_by_suite(const RtsAnswer *answer);

/* The tests (guint) that it names for a version, in order, each perhaps several times; or NULL. For the pool, give 0
 * and 0. */
const GArray *rts_answer_tests(const RtsAnswer *answer, const char *version, guint set, guint suite);
