/* The contenders at work on one record: what each selects from a suite, or where it puts the first revealing test. */
#pragma once

#include "harness/experiment/suite_set.h"
#include "results/selection/trials.h"

typedef struct RtsContest RtsContest;

/*
 * Does all that the record's versions share, for the contenders that are `needed`: a flag for each, or NULL for all. A
 * program that fails marks its contender so. `sets` holds RtsSuiteSet.
 */
RtsContest *rts_contest_new(const RtsSubjectWork *work, const RtsRecord *record, const GPtrArray *sets,
                            const gboolean *needed, RtsJobs jobs);
void rts_contest_free(RtsContest *contest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsContest, rts_contest_free)

/* One contender on one version. Each is given by its index. Threads may each have their own. */
typedef struct RtsAttempt RtsAttempt;
RtsAttempt *rts_attempt_new(const RtsContest *contest, guint contender, guint version);
void rts_attempt_free(RtsAttempt *attempt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsAttempt, rts_attempt_free)

/* Comes before the suites of a set, which are then taken in order. */
void rts_attempt_begin(RtsAttempt *attempt, guint set);

/* A set that has just the selected tests in common with the suite, which lasts until the next call; and their number.
 */
const RtsTestSet *rts_attempt_select(RtsAttempt *attempt, guint suite, guint *size);

RtsFirstRevealing rts_attempt_order(RtsAttempt *attempt, guint suite);

/* The tests of the pool that it keeps in any suite, or NULL if it does not select so. */
const RtsTestSet *rts_attempt_kept(const RtsAttempt *attempt);

/* The cost of one use in earnest: to build the version's graphs if it needs them, to analyse, and to select. */
double rts_attempt_seconds(const RtsAttempt *attempt);

/* After all suites of a set: the mean time of their selected tests. */
double rts_attempt_selected_seconds(const RtsAttempt *attempt);

/* This machine, if the attempt was timed and the record was measured on another; else NULL. */
const char *rts_attempt_machine(const RtsAttempt *attempt);
