#include "harness/execution/crew.h"

#include <gsl/gsl_randist.h>

enum { TURNS_PER_WORKER = 16 };

typedef struct {
    RtsRunner *runner;
    const RtsRound *round;
    const guint *tests;
    guint count;
    guint turn_size;
    guint first_worker;
} Shares;

static gboolean run_share(guint index, guint worker, gpointer data, GError **error)
{
    const Shares *shares = data;
    const guint start = index * shares->turn_size;
    return rts_worker_run(shares->runner->workers[shares->first_worker + worker], shares->round, shares->tests + start,
                          MIN(shares->turn_size, shares->count - start), error);
}

static void count_runs(const Shares *shares, double seconds)
{
    RtsRunner *runner = shares->runner;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    RtsRunnerCounts *counts = &runner->counts;
    counts->tracing_seconds += shares->round->traced != NULL ? seconds : 0;
    guint64 *const by_way[] = {&counts->fresh_runs, &counts->forked_runs, &counts->in_process_runs};
    for (guint i = 0; i < shares->count; i++) {
        const RtsOutcome *outcome = &shares->round->outcomes[shares->tests[i]];
        *by_way[outcome->way] += outcome->end != RTS_END_NONE;
        counts->stopped_runs += outcome->way == RTS_WAY_FRESH && rts_outcome_is_cut_short(outcome);
    }
}

RtsJobs rts_crew_jobs(const RtsCrew *crew)
{
    return crew->worker == RTS_ALL_WORKERS ? crew->runner->jobs : RTS_JOBS(1);
}

gboolean rts_crew_run_in(const RtsCrew *crew, RtsWay way, const RtsTestSet *tests, GError **error)
{
    RtsRunner *runner = crew->runner;
    const gboolean uses_all = crew->worker == RTS_ALL_WORKERS;
    RtsRound round = crew->round;
    round.way = way;
    Shares shares = {.runner = runner, .round = &round, .first_worker = uses_all ? 0 : crew->worker};
    g_autofree guint *members = rts_test_set_members(tests, &shares.count);
    const RtsJobs jobs = rts_crew_jobs(crew);
    shares.tests = members;
    shares.turn_size = MAX(jobs.count > 1 ? shares.count / (jobs.count * TURNS_PER_WORKER) : shares.count, 1);
    const guint turn_count = (shares.count + shares.turn_size - 1) / shares.turn_size;
    const gboolean ran = rts_parallel_for(jobs, turn_count, run_share, &shares, error);
    double seconds = 0;
    for (guint i = 0; i < jobs.count; i++)
        seconds += rts_worker_finish(runner->workers[shares.first_worker + i]);
    count_runs(&shares, seconds);
    return ran;
}

static gboolean is_due(const RtsCrew *crew, guint test, RtsWay way)
{
    const RtsOutcome *outcome = &crew->round.outcomes[test];
    if (outcome->way == RTS_WAY_IN_PROCESS && outcome->end == RTS_END_SIGNAL)
        return way == RTS_WAY_FRESH;
    return outcome->end == RTS_END_NONE && way <= crew->runner->ways[test];
}

gboolean rts_crew_run(const RtsCrew *crew, const RtsTestSet *tests, GError **error)
{
    for (RTS_EACH_TEST(test, tests))
        crew->round.outcomes[test] = (RtsOutcome){0};
    for (int way = (int)crew->round.way; way >= RTS_WAY_FRESH; way--) {
        g_autoptr(RtsTestSet) due = rts_test_set_new(tests->pool_size);
        for (RTS_EACH_TEST(test, tests))
            if (is_due(crew, test, (RtsWay)way))
                rts_test_set_add(due, test);
        if (!rts_crew_run_in(crew, (RtsWay)way, due, error))
            return FALSE;
    }
    return TRUE;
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
