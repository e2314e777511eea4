#include "harness/execution/policy/dispatch.h"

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
        counts->stopped_runs += rts_outcome_is_cut_short(outcome) ? 1 : 0;
    }
}

gboolean rts_dispatch_run_in(const RtsDispatch *dispatch, RtsLaunchMode mode, const RtsTestSet *tests, GError **error)
{
    RtsPass pass = dispatch->pass;
    pass.mode = mode;
    pass.lock = &dispatch->runner->lock;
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

RtsDispatch rts_dispatch_again(const RtsDispatch *dispatch, RtsOutcome *outcomes)
{
    RtsDispatch again = *dispatch;
    again.pass.outcomes = outcomes;
    again.pass.scrutiny = RTS_RUN_PLAIN;
    return again;
}

/* The server has seen what such a test uses, unless a process of its own gets further. */
static gboolean confirm_crashes(const RtsDispatch *dispatch, const RtsTestSet *tests, GError **error)
{
    RtsOutcome *outcomes = dispatch->pass.outcomes;
    g_autoptr(RtsTestSet) due = rts_test_set_new(tests->pool_size);
    for (RTS_EACH_TEST(test, tests))
        if (outcomes[test].mode == RTS_LAUNCH_IN_PROCESS && outcomes[test].end == RTS_END_SIGNAL)
            rts_test_set_add(due, test);
    const RtsDispatch plain = rts_dispatch_again(dispatch, outcomes);
    if (!rts_dispatch_run_in(&plain, RTS_LAUNCH_FRESH, due, error))
        return FALSE;
    for (RTS_EACH_TEST(test, due))
        if (outcomes[test].end == RTS_END_SIGNAL || dispatch->pass.scrutiny == RTS_RUN_PLAIN)
            rts_test_set_remove(due, test);
    return rts_dispatch_run_in(dispatch, RTS_LAUNCH_FRESH, due, error);
}

gboolean rts_dispatch_run(const RtsDispatch *dispatch, const RtsTestSet *tests, GError **error)
{
    for (RTS_EACH_TEST(test, tests))
        dispatch->pass.outcomes[test] = (RtsOutcome){0};
    for (int mode = (int)dispatch->pass.mode; mode >= RTS_LAUNCH_FRESH; mode--) {
        g_autoptr(RtsTestSet) due = rts_test_set_new(tests->pool_size);
        for (RTS_EACH_TEST(test, tests))
            if (dispatch->pass.outcomes[test].end == RTS_END_NONE && mode <= (int)dispatch->runner->modes[test])
                rts_test_set_add(due, test);
        if (!rts_dispatch_run_in(dispatch, (RtsLaunchMode)mode, due, error))
            return FALSE;
    }
    return confirm_crashes(dispatch, tests, error);
}

RtsTestSet *rts_dispatch_differing(const RtsDispatch *dispatch, const RtsTestSet *tests)
{
    RtsTestSet *differing = rts_test_set_new(tests->pool_size);
    for (RTS_EACH_TEST(test, tests))
        if (dispatch->pass.outcomes[test].digest != dispatch->runner->expected[test].digest)
            rts_test_set_add(differing, test);
    return differing;
}

void rts_dispatch_note_blind_spot(const RtsDispatch *dispatch, const char *cause)
{
    if (dispatch->pass.build->dependencies != NULL)
        rts_dependencies_add(dispatch->pass.build->dependencies, &(RtsEvent){.kind = RTS_EVENT_BLIND, .path = cause});
}
