/* What the parts of the runner share: the workers, and what is known of the base. */
#pragma once

#include "core/files.h"
#include "harness/execution/processes/build_guard.h"
#include "harness/execution/processes/workers.h"
#include "harness/execution/runner.h"

/* A build that is ready for tests. */
typedef struct {
    const RtsBuild *build;
    RtsInvocations *own_invocations; /* NULL if the base's fit */
    RtsBuildGuard *guard;
    GRWLock lock; /* tests that write into the build have it to themselves */
} RtsTestBed;

struct RtsRunner {
    const RtsSubject *subject;
    const RtsPool *pool;
    RtsTestBed *base;
    guint pool_size;
    RtsJobs jobs;
    RtsLaunchMode fastest_mode;
    RtsScratch *scratch;
    RtsWorkers *workers;

    /* For each test; fixed once the base has run. */
    RtsOutcome *expected; /* the base's, in a fresh process */
    RtsLaunchMode *modes; /* the fastest in which the base ends as expected */
    RtsUsage *limits;     /* of a version */

    GMutex lock; /* of all below */
    RtsBaseline baseline;
    guint *agreeing_runs;       /* how often each test has ended as expected, on any build */
    guint *base_runs;           /* and on the base */
    RtsTestSet *varying_output; /* in a chain: the tests of which only the verdict counts */
    RtsTestSet *writers;        /* the tests that were seen to write into a build */
    RtsRunnerCounts counts;
};

/* `pool` is the build's own. */
RtsTestBed *rts_test_bed_new(const RtsRunner *runner, const RtsBuild *build, const RtsPool *pool, GError **error);
void rts_test_bed_free(RtsTestBed *bed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsTestBed, rts_test_bed_free)

/* A build's turn on one worker or, with RTS_ANY_WORKER, on as many as there are idle cores for. */
typedef struct {
    RtsRunner *runner;
    RtsTestBed *bed;
    guint worker;
    const guint *origins; /* if given, the pass has numbers of its own, and these are its tests in the pool */
    RtsPass pass;         /* its mode is the fastest that may be taken */
} RtsDispatch;

/* For plain runs on any worker, with the limits of a version. */
RtsDispatch rts_dispatch_new(RtsRunner *runner, RtsTestBed *bed, RtsOutcome *outcomes);

/* Runs the tests in just this mode, which may leave some without an end. None sees what another wrote. */
gboolean rts_dispatch_run_in(const RtsDispatch *dispatch, RtsLaunchMode mode, const RtsTestSet *tests, GError **error);

/*
 * Runs each test in the fastest mode that it allows, and in slower ones until it has an end. A crash in process is run
 * again in a fresh process, unless it is a mutant's in schemata.
 */
gboolean rts_dispatch_run(const RtsDispatch *dispatch, const RtsTestSet *tests, GError **error);

/* The same build in plain runs, with other outcomes. */
RtsDispatch rts_dispatch_again(const RtsDispatch *dispatch, RtsOutcome *outcomes);

/* Those of the tests whose outcome is not the base's. The caller frees the set. */
RtsTestSet *rts_dispatch_differing(const RtsDispatch *dispatch, const RtsTestSet *tests);

/* Notes that what the build's tests use is not wholly known, so that no measurement of it is kept. */
void rts_dispatch_note_blind_spot(const RtsDispatch *dispatch, const char *cause);

/* What goes between the parentheses of a `for`. The loop may take tests out of the set. */
#define RTS_EACH_TEST(test, set)            \
    guint test = rts_test_set_next(set, 0); \
    (test) < (set)->pool_size;              \
    (test) = rts_test_set_next(set, (test) + 1)
