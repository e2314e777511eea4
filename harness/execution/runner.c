#include "harness/execution/crew.h"

#include <stdlib.h>

#include "harness/core/error.h"
#include "harness/core/parallel.h"

static const RtsUsage base_limits = {.cpu = 10, .asleep = 10, .memory = (gsize)2 << 30, .output = 64 << 20};

RtsRunner *rts_runner_new(const RtsSubject *subject, const RtsBuild *base, guint jobs, GError **error)
{
    g_autoptr(RtsRunner) runner = g_new0(RtsRunner, 1);
    const guint pool_size = subject->pool->tests->len;
    *runner = (RtsRunner){.subject = subject, .base = base, .pool_size = pool_size};
    g_mutex_init(&runner->lock);
    if ((runner->invocations = rts_invocations_new(subject, base, error)) == NULL ||
        (runner->scratch = rts_scratch_new(error)) == NULL)
        return NULL;
    runner->jobs = MAX(jobs, 1);
    runner->workers = g_new(RtsWorker *, runner->jobs);
    g_autofree char *real_scratch = realpath(runner->scratch, NULL); /* as tests will see it */
    for (guint i = 0; i < runner->jobs; i++)
        runner->workers[i] = rts_worker_new(runner->invocations, real_scratch, i);
    runner->baseline =
        (RtsBaseline){g_new0(double, pool_size), rts_test_set_new(pool_size), rts_test_set_new(pool_size)};
    runner->expected = g_new0(RtsOutcome, pool_size);
    runner->full_limits = g_new(RtsUsage, pool_size);
    runner->long_limits = g_new(RtsUsage, pool_size);
    runner->short_limits = g_new(RtsUsage, pool_size);
    runner->steady_runs = g_new0(guint8, pool_size);
    return g_steal_pointer(&runner);
}

static gboolean free_worker(guint index, G_GNUC_UNUSED guint worker, gpointer workers, G_GNUC_UNUSED GError **error)
{
    rts_worker_free(((RtsWorker **)workers)[index]);
    return TRUE;
}

void rts_runner_free(RtsRunner *runner)
{
    rts_parallel_for(runner->jobs, runner->jobs, free_worker, runner->workers, NULL);
    g_free(runner->workers);
    g_clear_pointer(&runner->scratch, rts_scratch_free);
    g_clear_pointer(&runner->invocations, rts_invocations_free);
    g_free(runner->baseline.seconds);
    g_free(runner->baseline.varying);
    g_free(runner->baseline.timed_out);
    g_free(runner->expected);
    g_free(runner->full_limits);
    g_free(runner->long_limits);
    g_free(runner->short_limits);
    g_free(runner->steady_runs);
    g_mutex_clear(&runner->lock);
    g_free(runner);
}

const RtsBaseline *rts_runner_run_base(RtsRunner *runner, GError **error)
{
    g_autoptr(RtsTestSet) all = rts_test_set_new(runner->pool_size);
    rts_test_set_fill(all);
    for (guint test = 0; test < runner->pool_size; test++)
        runner->full_limits[test] = base_limits;
    const RtsRound round = {.build = runner->base, .limits = runner->full_limits, .outcomes = runner->expected};
    if (!rts_crew_run(runner, RTS_ALL_WORKERS, &round, all, error))
        return NULL;
    for (guint test = 0; test < runner->pool_size; test++) {
        const RtsOutcome *outcome = &runner->expected[test];
        runner->baseline.seconds[test] = outcome->seconds;
        runner->long_limits[test] = base_limits;
        runner->long_limits[test].cpu = runner->long_limits[test].asleep = 1;
        if (outcome->end == RTS_END_TIME) {
            rts_test_set_add(runner->baseline.timed_out, test);
        } else {
            runner->long_limits[test].cpu += 10 * outcome->used.cpu;
            runner->long_limits[test].asleep += 10 * outcome->seconds;
        }
    }
    return &runner->baseline;
}

RtsTestSet *rts_runner_judge(RtsRunner *runner, const RtsBuild *version, guint worker, GError **error)
{
    g_autoptr(RtsTestSet) tests = rts_test_set_new(runner->pool_size);
    rts_test_set_fill(tests);
    g_autofree RtsOutcome *outcomes = g_new0(RtsOutcome, runner->pool_size);
    const RtsRound round = {.build = version, .limits = runner->long_limits, .outcomes = outcomes};
    if (!rts_crew_run(runner, worker, &round, tests, error))
        return NULL;
    for (guint test = 0; test < runner->pool_size; test++)
        if (outcomes[test].digest == runner->expected[test].digest)
            rts_test_set_remove(tests, test);
    return g_steal_pointer(&tests);
}

typedef struct {
    const RtsOutcome *expected;
    const RtsOutcome *outcomes;
    RtsTraceReader reader;
    gpointer data;
} Tracing;

static void hand_over(guint test, guint worker, guint8 *trace, gpointer data)
{
    const Tracing *tracing = data;
    const RtsOutcome *outcome = &tracing->outcomes[test];
    const gboolean faithful = !rts_outcome_is_cut_short(outcome) && outcome->digest == tracing->expected[test].digest;
    tracing->reader(test, worker, trace, faithful, tracing->data);
}

gboolean rts_runner_trace(RtsRunner *runner, const RtsBuild *probed, gsize trace_size, RtsTraceReader reader,
                          gpointer data, GError **error)
{
    g_autoptr(RtsTestSet) tests = rts_test_set_new(runner->pool_size);
    rts_test_set_fill(tests);
    g_autofree RtsOutcome *outcomes = g_new0(RtsOutcome, runner->pool_size);
    g_autofree RtsUsage *limits = g_memdup2(runner->long_limits, runner->pool_size * sizeof *limits);
    for (guint test = 0; test < runner->pool_size; test++) {
        limits[test].cpu *= runner->expected[test].end == RTS_END_TIME ? 1 : 20;
        limits[test].memory *= 4;
    }
    Tracing tracing = {runner->expected, outcomes, reader, data};
    const RtsRound round = {probed, RTS_WAY_FRESH, limits, outcomes, trace_size, hand_over, &tracing};
    return rts_crew_run(runner, RTS_ALL_WORKERS, &round, tests, error);
}

RtsTestSet *rts_runner_varying(RtsRunner *runner)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    return rts_test_set_copy(runner->baseline.varying);
}
