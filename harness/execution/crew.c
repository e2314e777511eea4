#include "harness/execution/crew.h"

#include <gsl/gsl_randist.h>
#include <stdatomic.h>

enum { SHARES_PER_WORKER = 16 };

typedef struct {
    const RtsCrew *crew;
    const RtsRound *round;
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
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shares->crew->runner->lock);
    shares->next = shares->count;
    if (shares->error == NULL || start < shares->failed_start) {
        g_clear_error(&shares->error);
        shares->error = g_steal_pointer(error);
        shares->failed_start = start;
    }
}

/* One turn is one worker's whole part in the round, since it keeps its server from share to share. */
static gboolean run_shares(G_GNUC_UNUSED guint index, G_GNUC_UNUSED guint thread, gpointer data,
                           G_GNUC_UNUSED GError **error)
{
    Shares *shares = data;
    RtsRunner *runner = shares->crew->runner;
    if (shares->next >= shares->count)
        return TRUE;
    RtsWorker *worker = rts_workers_take(runner->workers, shares->crew->worker);
    for (guint start; (start = atomic_fetch_add(&shares->next, shares->share_size)) < shares->count;) {
        g_autoptr(GError) failure = NULL;
        if (!rts_worker_run(worker, shares->round, shares->tests + start,
                            MIN(shares->share_size, shares->count - start), &failure))
            note_failure(shares, start, &failure);
    }
    const double seconds = rts_worker_finish(worker);
    rts_workers_give_back(runner->workers, worker);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    runner->counts.tracing_seconds += shares->round->traced != NULL ? seconds : 0;
    return TRUE;
}

static void count_runs(const Shares *shares)
{
    RtsRunner *runner = shares->crew->runner;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    RtsRunnerCounts *counts = &runner->counts;
    guint64 *const by_way[] = {&counts->fresh_runs, &counts->forked_runs, &counts->in_process_runs};
    for (guint i = 0; i < shares->count; i++) {
        const RtsOutcome *outcome = &shares->round->outcomes[shares->tests[i]];
        *by_way[outcome->way] += outcome->end != RTS_END_NONE;
        counts->stopped_runs += outcome->way == RTS_LAUNCH_FRESH && rts_outcome_is_cut_short(outcome);
    }
}

gboolean rts_crew_run_in(const RtsCrew *crew, RtsLaunchMode way, const RtsTestSet *tests, GError **error)
{
    RtsRound round = crew->round;
    round.way = way;
    Shares shares = {.crew = crew, .round = &round};
    g_autofree guint *members = rts_test_set_members(tests, &shares.count);
    const RtsJobs jobs = crew->worker == RTS_ANY_WORKER ? crew->runner->jobs : RTS_JOBS(1);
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

static gboolean is_due(const RtsCrew *crew, guint test, RtsLaunchMode way)
{
    const RtsOutcome *outcome = &crew->round.outcomes[test];
    if (outcome->way == RTS_LAUNCH_IN_PROCESS && outcome->end == RTS_END_SIGNAL)
        return way == RTS_LAUNCH_FRESH;
    return outcome->end == RTS_END_NONE && way <= crew->runner->ways[test];
}

gboolean rts_crew_run(const RtsCrew *crew, const RtsTestSet *tests, GError **error)
{
    for (RTS_EACH_TEST(test, tests))
        crew->round.outcomes[test] = (RtsOutcome){0};
    for (int way = (int)crew->round.way; way >= RTS_LAUNCH_FRESH; way--) {
        g_autoptr(RtsTestSet) due = rts_test_set_new(tests->pool_size);
        for (RTS_EACH_TEST(test, tests))
            if (is_due(crew, test, (RtsLaunchMode)way))
                rts_test_set_add(due, test);
        if (!rts_crew_run_in(crew, (RtsLaunchMode)way, due, error))
            return FALSE;
    }
    return TRUE;
}

gboolean rts_crew_run_to_end(const RtsCrew *crew, const RtsTestSet *tests, GError **error)
{
    if (!rts_crew_run(crew, tests, error))
        return FALSE;
    g_autoptr(RtsTestSet) late = rts_test_set_new(tests->pool_size);
    for (RTS_EACH_TEST(test, tests))
        if (crew->round.outcomes[test].end == RTS_END_TIME && crew->round.outcomes[test].way != RTS_LAUNCH_FRESH)
            rts_test_set_add(late, test);
    return rts_crew_run_in(crew, RTS_LAUNCH_FRESH, late, error);
}

RtsTestSet *rts_crew_differing(const RtsCrew *crew, const RtsTestSet *tests)
{
    RtsTestSet *differing = rts_test_set_new(tests->pool_size);
    for (RTS_EACH_TEST(test, tests))
        if (crew->round.outcomes[test].digest != crew->runner->expected[test].digest)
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
