/*
 * Tests run side by side, in the hope that none writes into the build, which they share. If the build has changed
 * afterwards, their outcomes are void, and they run again one at a time, each with the build put back. That shows which
 * of them write, and from then on just those run alone.
 */
#include "harness/execution/policy/dispatch.h"

#include <stdatomic.h>

enum { SHARES_PER_WORKER = 16 };

RtsTestBed *rts_test_bed_new(const RtsRunner *runner, const RtsBuild *build, const RtsPool *pool, GError **error)
{
    g_autoptr(RtsTestBed) bed = g_new0(RtsTestBed, 1);
    g_rw_lock_init(&bed->lock);
    bed->build = build;
    if (runner->base == NULL || pool != runner->pool || !runner->base->own_invocations->fits_any_build) {
        bed->own_invocations = rts_invocations_new(runner->subject, runner->pool, pool, build, error);
        if (bed->own_invocations == NULL)
            return NULL;
    }
    bed->guard = rts_build_guard_new(build->folder, error);
    return bed->guard != NULL ? g_steal_pointer(&bed) : NULL;
}

void rts_test_bed_free(RtsTestBed *bed)
{
    g_clear_pointer(&bed->own_invocations, rts_invocations_free);
    g_clear_pointer(&bed->guard, rts_build_guard_free);
    g_rw_lock_clear(&bed->lock);
    g_free(bed);
}

RtsDispatch rts_dispatch_new(RtsRunner *runner, RtsTestBed *bed, RtsOutcome *outcomes)
{
    const RtsPass pass = {.build = bed->build,
                          .invocations = (bed->own_invocations != NULL ? bed : runner->base)->own_invocations,
                          .oracle = runner->subject->oracle,
                          .mode = runner->fastest_mode,
                          .limits = runner->limits,
                          .outcomes = outcomes,
                          .lock = &runner->lock};
    return (RtsDispatch){runner, bed, RTS_ANY_WORKER, NULL, pass};
}

typedef struct {
    const RtsDispatch *dispatch;
    const RtsPass *pass;
    const guint *tests;
    guint count;
    gboolean is_alone; /* there is one worker, and the build is put back after each test */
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

static guint origin(const RtsDispatch *dispatch, guint test)
{
    return dispatch->origins != NULL ? dispatch->origins[test] : test;
}

static gboolean undo_writes(const RtsDispatch *dispatch, guint test, GError **error)
{
    if (rts_build_guard_is_intact(dispatch->bed->guard))
        return TRUE;
    g_mutex_lock(&dispatch->runner->lock);
    rts_test_set_add(dispatch->runner->writers, origin(dispatch, test));
    g_mutex_unlock(&dispatch->runner->lock);
    return rts_build_guard_restore(dispatch->bed->guard, error);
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
        const guint *tests = shares->tests + start, count = MIN(shares->share_size, shares->count - start);
        if (!rts_worker_run(worker, shares->pass, tests, count, &failure) ||
            (shares->is_alone && !undo_writes(shares->dispatch, *tests, &failure)))
            note_failure(shares, start, &failure);
    }
    const double seconds = rts_worker_finish(worker);
    rts_workers_give_back(runner->workers, worker);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    runner->counts.tracing_seconds += shares->pass->traced != NULL && shares->pass->controls == NULL ? seconds : 0;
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

static int compare_servers(gconstpointer a, gconstpointer b, gpointer pass)
{
    RtsInvocation *const *tests = ((const RtsPass *)pass)->invocations->tests;
    const RtsHash first = tests[*(const guint *)a]->server, second = tests[*(const guint *)b]->server;
    return (first > second) - (first < second);
}

static gboolean share_out(const RtsDispatch *dispatch, RtsLaunchMode mode, const RtsTestSet *tests, gboolean is_alone,
                          GError **error)
{
    RtsPass pass = dispatch->pass;
    pass.mode = mode;
    Shares shares = {.dispatch = dispatch, .pass = &pass, .is_alone = is_alone};
    g_autofree guint *members = rts_test_set_members(tests, &shares.count);
    if (mode != RTS_LAUNCH_FRESH && !pass.invocations->fits_any_build)
        g_qsort_with_data(members, (int)shares.count, sizeof *members, compare_servers, &pass);
    const RtsJobs jobs = dispatch->worker == RTS_ANY_WORKER && !is_alone ? dispatch->runner->jobs : RTS_JOBS(1);
    shares.tests = members;
    shares.share_size = is_alone ? 1 : MAX(shares.count / (jobs.count * SHARES_PER_WORKER), 1);
    rts_parallel_for(jobs, MIN(jobs.count, shares.count), run_shares, &shares, NULL);
    if (shares.error != NULL) {
        g_propagate_error(error, shares.error);
        return FALSE;
    }
    count_runs(&shares);
    return TRUE;
}

/* Takes the tests out of `due`, unless one of them has written into the build. */
static gboolean run_together(const RtsDispatch *dispatch, RtsLaunchMode mode, RtsTestSet *due, GError **error)
{
    g_autoptr(RtsTestSet) tests = rts_test_set_copy(due);
    g_mutex_lock(&dispatch->runner->lock);
    for (RTS_EACH_TEST(test, tests))
        if (rts_test_set_contains(dispatch->runner->writers, origin(dispatch, test)))
            rts_test_set_remove(tests, test);
    g_mutex_unlock(&dispatch->runner->lock);
    if (rts_test_set_count(tests) == 0)
        return TRUE;
    g_autoptr(GRWLockReaderLocker) locker = g_rw_lock_reader_locker_new(&dispatch->bed->lock);
    const gboolean has_run = share_out(dispatch, mode, tests, FALSE, error);
    if (!rts_build_guard_is_intact(dispatch->bed->guard)) {
        g_clear_error(error);
        return TRUE;
    }
    rts_test_set_remove_all(due, tests);
    return has_run;
}

gboolean rts_dispatch_run_in(const RtsDispatch *dispatch, RtsLaunchMode mode, const RtsTestSet *tests, GError **error)
{
    g_autoptr(RtsTestSet) due = rts_test_set_copy(tests);
    if (!run_together(dispatch, mode, due, error))
        return FALSE;
    if (rts_test_set_count(due) == 0)
        return TRUE;
    g_autoptr(GRWLockWriterLocker) locker = g_rw_lock_writer_locker_new(&dispatch->bed->lock);
    return rts_build_guard_restore(dispatch->bed->guard, error) && share_out(dispatch, mode, due, TRUE, error);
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
            if (dispatch->pass.outcomes[test].end == RTS_END_NONE &&
                mode <= (int)dispatch->runner->modes[origin(dispatch, test)])
                rts_test_set_add(due, test);
        if (!rts_dispatch_run_in(dispatch, (RtsLaunchMode)mode, due, error))
            return FALSE;
    }
    return dispatch->pass.controls != NULL || confirm_crashes(dispatch, tests, error);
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
