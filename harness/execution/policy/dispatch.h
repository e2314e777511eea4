/* What the parts of the runner share: the workers, and what is known of the base. */
#pragma once

#include "core/files.h"
#include "core/random.h"
#include "harness/execution/processes/workers.h"

struct RtsRunner {
    const RtsSubject *subject;
    const RtsBuild *base;
    guint pool_size;
    RtsJobs jobs;
    RtsLaunchMode fastest_mode;
    RtsScratch *scratch;
    RtsInvocations *invocations;
    RtsWorkers *workers;

    /* For each test; fixed once the base has run. */
    RtsOutcome *expected; /* the base's, in a fresh process */
    RtsLaunchMode *modes; /* the fastest in which the base ends as expected */
    RtsUsage *long_limits, *short_limits;

    GMutex lock; /* of all below */
    RtsBaseline baseline;
    guint *agreeing_runs;  /* how often each test has ended as expected, on any build */
    guint *base_runs;      /* and on the base */
    RtsTestSet *unchecked; /* from the baseline cache, and not yet run on the base again */
    RtsRunnerCounts counts;
};

/* Notes what follows from the test's expected outcome: its cost, its limits, and its place in the baseline. */
void rts_baseline_expect(RtsRunner *runner, guint test);

/* Runs the base on those of the tests that this process has not seen it end. A difference is an RTS_ERROR_STALE. */
gboolean rts_baseline_check_cached(RtsRunner *runner, const RtsTestSet *tests, GError **error);

/* A build's turn on one worker or, with RTS_ANY_WORKER, on as many as there are idle cores for. */
typedef struct {
    RtsRunner *runner;
    guint worker;
    RtsPass pass; /* its mode is the fastest that may be taken */
} RtsDispatch;

/* Runs the tests in just this mode, which may leave some without an end. */
gboolean rts_dispatch_run_in(const RtsDispatch *dispatch, RtsLaunchMode mode, const RtsTestSet *tests, GError **error);

/*
 * Runs each test in the fastest mode that it allows, and in slower ones until it has an end. A crash in process is run
 * again in a fresh process. A time-out in any mode is left to the caller.
 */
gboolean rts_dispatch_run(const RtsDispatch *dispatch, const RtsTestSet *tests, GError **error);

/* The same, but a test that times out in a faster mode gets a fresh process too. */
gboolean rts_dispatch_run_to_end(const RtsDispatch *dispatch, const RtsTestSet *tests, GError **error);

/* Those of the tests whose outcome is not the base's. The caller frees the set. */
RtsTestSet *rts_dispatch_differing(const RtsDispatch *dispatch, const RtsTestSet *tests);

/* Adds to `sample` so many of the tests, or all if there are fewer. */
void rts_tests_add_sample(RtsTestSet *sample, const RtsTestSet *tests, guint size, gsl_rng *random);

/* What goes between the parentheses of a `for`. The loop may take tests out of the set. */
#define RTS_EACH_TEST(test, set)            \
    guint test = rts_test_set_next(set, 0); \
    (test) < (set)->pool_size;              \
    (test) = rts_test_set_next(set, (test) + 1)
