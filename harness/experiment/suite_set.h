/* Making the suites of a subject, or reading those that it gives. */
#pragma once

#include "harness/experiment/work.h"

/* All suites of one kind for one subject, with what the trials of every version can share. */
typedef struct {
    RtsSuiteSetRow row;
    RtsSuite *suites; /* as techniques take them */
    guint count;
    double *test_seconds;  /* for each pool test: its time, times the share of the suites that hold it */
    double *suite_seconds; /* for each suite */
    double seconds;        /* their mean */
    gboolean is_scarce;    /* there are only a few, and no more can be made */
} RtsSuiteSet;

/* An RtsSuiteSet for each kind of the plan that the subject has. */
GPtrArray *rts_suite_sets_make(const RtsSubjectWork *work, const RtsRecord *record, GError **error);

/* `tests` holds an RtsTestSet for each suite. */
RtsSuiteSet *rts_suite_set_new(const RtsRecord *record, const char *kind, GPtrArray *tests);
void rts_suite_set_free(gpointer data);

/* The sum of the values of the tests. */
double rts_tests_sum(const RtsTestSet *tests, const double *values);
