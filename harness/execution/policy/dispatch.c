#include "harness/execution/policy/dispatch.h"

#include <gsl/gsl_randist.h>
#include <stdatomic.h>

enum { SHARES_PER_WORKER = 16 };

typedef struct {
    const RtsDispatch *dispatch;
    const RtsPass *pass;
    const guint *tests;
    guint count;
    guint share_size;
    atomic_uint next;

    /* Under the runner's lock: the error of the first share that failed. */
    GError *error;
    guint failed_start;
} Shares;

static void note_failure(Shares *shares, guint start, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shares->dispatch->runner->lock);
    shares->next = shares->count;
    if (shares->error == NULL || start < shares->failed_start) {
        g_clear_error(&shares->error);
        shares->error = g_steal_pointer(error);
        shares->failed_start = start;
    }
}

/* One turn is one worker's whole part in the pass, since it keeps its server from share to share. */
static gboolean run_shares(G_GNUC_UNUSED guint index, G_GNUC_UNUSED guint thread, gpointer data,
                           G_GNUC_UNUSED GError **error)
{
    Shares *shares = data;
    RtsRunner *runner = shares->dispatch->runner;
    if (shares->next >= shares->count)
        return TRUE;
    RtsWorker *worker = rts_workers_take(runner->workers, shares->dispatch->worker);
    for (guint start; (start = atomic_fetch_add(&shares->next, shares->share_size)) < shares->count;) {
        g_autoptr(GError) failure = NULL;
        if (!rts_worker_run(worker, shares->pass, shares->tests + start, MIN(shares->share_size, shares->count - start),
                            &failure))
            note_failure(shares, start, &failure);
    }
    const double seconds = rts_worker_finish(worker);
    rts_workers_give_back(runner->workers, worker);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    runner->counts.tracing_seconds += shares->pass->traced != NULL ? seconds : 0;
    return TRUE;
}

static void count_runs(const Shares *shares)
{
    RtsRunner *runner = shares->dispatch->runner;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    RtsRunnerCounts *counts = &runner->counts;
    guint64 *const by_mode[] = {&counts->fresh_runs, &counts->forked_runs, &counts->in_process_runs};
    for (guint i = 0; i < shares->count; i++) {
        const RtsOutcome *outcome = &shares->pass->outcomes[shares->tests[i]];
        *by_mode[outcome->mode] += outcome->end != RTS_END_NONE;
        counts->stopped_runs += outcome->mode == RTS_LAUNCH_FRESH && rts_outcome_is_cut_short(outcome);
    }
}

gboolean rts_dispatch_run_in(const RtsDispatch *dispatch, RtsLaunchMode mode, const RtsTestSet *tests, GError **error)
{
    RtsPass pass = dispatch->pass;
    pass.mode = mode;
    Shares shares = {.dispatch = dispatch, .pass = &pass};
    g_autofree guint *members = rts_test_set_members(tests, &shares.count);
    const RtsJobs jobs = dispatch->worker == RTS_ANY_WORKER ? dispatch->runner->jobs : RTS_JOBS(1);
    shares.tests = members;
    shares.share_size = MAX(shares.count / (jobs.count * SHARES_PER_WORKER), 1);
    rts_parallel_for(jobs, MIN(jobs.count, shares.count), run_shares, &shares, NULL);
    if (shares.error != NULL) {
        g_propagate_error(error, shares.error);
        return FALSE;
    }
    count_runs(&shares);
    return TRUE;
}

static gboolean is_due(const RtsDispatch *dispatch, guint test, RtsLaunchMode mode)
{
    const RtsOutcome *outcome = &dispatch->pass.outcomes[test];
    if (outcome->mode == RTS_LAUNCH_IN_PROCESS && outcome->end == RTS_END_SIGNAL)
        return mode == RTS_LAUNCH_FRESH;
    return outcome->end == RTS_END_NONE && mode <= dispatch->runner->modes[test];
}

gboolean rts_dispatch_run(const RtsDispatch *dispatch, const RtsTestSet *tests, GError **error)
{
    for (RTS_EACH_TEST(test, tests))
        dispatch->pass.outcomes[test] = (RtsOutcome){0};
    for (int mode = (int)dispatch->pass.mode; mode >= RTS_LAUNCH_FRESH; mode--) {
        g_autoptr(RtsTestSet) due = rts_test_set_new(tests->pool_size);
        for (RTS_EACH_TEST(test, tests))
            if (is_due(dispatch, test, (RtsLaunchMode)mode))
                rts_test_set_add(due, test);
        if (!rts_dispatch_run_in(dispatch, (RtsLaunchMode)mode, due, error))
            return FALSE;
    }
    return TRUE;
}

gboolean rts_dispatch_run_to_end(const RtsDispatch *dispatch, const RtsTestSet *tests, GError **error)
{
    if (!rts_dispatch_run(dispatch, tests, error))
        return FALSE;
    g_autoptr(RtsTestSet) late = rts_test_set_new(tests->pool_size);
    for (RTS_EACH_TEST(test, tests))
        if (dispatch->pass.outcomes[test].end == RTS_END_TIME && dispatch->pass.outcomes[test].mode != RTS_LAUNCH_FRESH)
            rts_test_set_add(late, test);
    return rts_dispatch_run_in(dispatch, RTS_LAUNCH_FRESH, late, error);
}

RtsTestSet *rts_dispatch_differing(const RtsDispatch *dispatch, const RtsTestSet *tests)
{
    RtsTestSet *differing = rts_test_set_new(tests->pool_size);
    for (RTS_EACH_TEST(test, tests))
        if (dispatch->pass.outcomes[test].digest != dispatch->runner->expected[test].digest)
            rts_test_set_add(differing, test);
    return differing;
}

void rts_tests_add_sample(RtsTestSet *sample, const RtsTestSet *tests, guint size, gsl_rng *random)
{
    guint count = 0;
    g_autofree guint *members = rts_test_set_members(tests, &count);
    g_autofree guint *chosen = g_new(guint, size);
    if (count > 0)
        gsl_ran_choose(random, chosen, MIN(size, count), members, count, sizeof *members);
    for (guint i = 0; i < MIN(size, count); i++)
        rts_test_set_add(sample, chosen[i]);
}
