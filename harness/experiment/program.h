/* A user's program as a technique or an ordering. docs/own-techniques.md says what it is given and what it prints. */
#pragma once

#include "core/files.h"
#include "harness/experiment/suite_set.h"

typedef struct RtsAnswer RtsAnswer;

/* The folder that programs are given. `sets` holds RtsSuiteSet. */
RtsScratch *rts_program_input_new(const RtsRecord *record, const GPtrArray *sets, GError **error);

RtsAnswer *rts_program_ask(const char *program, guint time_limit, const char *input, const RtsRecord *record,
                           const GPtrArray *sets, GError **error);
void rts_answer_free(RtsAnswer *answer);

/* The program's processor time for each version. */
double rts_answer_seconds(const RtsAnswer *answer);

/* Whether it answers for each suite, and not for the pool. */
gboolean rts_answer_is_by_suite(const RtsAnswer *answer);

/* The tests (guint) that it names for a version, in order, each perhaps several times; or NULL. For the pool, give 0
 * and 0. */
const GArray *rts_answer_tests(const RtsAnswer *answer, const char *version, guint set, guint suite);
