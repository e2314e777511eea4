/* All suites of one kind for one subject, with what the trials of every version can share. */
#pragma once

#include "harness/experiment/work.h"
#include "techniques/technique.h"

typedef struct {
    const char *kind;
    RtsHash identity, content;
    gboolean given;
    GPtrArray *tests; /* RtsTestSet */
    RtsSuite *suites; /* the same, as techniques take them */
    guint count;
    double *test_seconds;  /* for each pool test: its time, times the share of the suites that hold it */
    double seconds;        /* their sum: the mean time of a suite */
    double predicted_size; /* of a safe selection, as a share of the suite */
} RtsSuiteSet;

/* An RtsSuiteSet for each kind of the plan that the subject has. */
GPtrArray *rts_suite_sets_make(const RtsSubjectWork *work, const RtsRecord *record, GError **error);

/* Stores the set, unless it is there. Other suites of its kind are deleted, with their trials. */
gboolean rts_suite_set_store(sqlite3 *database, const char *subject, const RtsSuiteSet *set, GError **error);
