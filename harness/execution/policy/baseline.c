/* Running the base: what each test should do, what it may use, and the fastest mode in which it does the same. */
#include "harness/execution/policy/flaky.h"

/* A version's limits are a multiple of what the base used, and a little. See time_outs.h for the two kinds. */
static const RtsUsage long_slack = {.cpu = 0.5, .asleep = 2, .output = 1 << 20};
static const RtsUsage short_slack = {.cpu = 0.005, .asleep = 0.05, .output = 1 << 20};
enum { LONG_FACTOR = 10, SHORT_FACTOR = 5 };

static const RtsUsage default_limits = {.cpu = 10, .asleep = 10, .memory = (gsize)2 << 30, .output = 64 << 20};

/* What may be spent on runs that look for flaky tests before any version gives a reason. */
#define SPARE_SECONDS 0.5

static RtsUsage scale_limits(const RtsOutcome *base, const RtsUsage *slack, guint factor)
{
    RtsUsage limits = default_limits;
    limits.cpu = slack->cpu + factor * base->used.cpu;
    limits.asleep = slack->asleep + factor * base->seconds;
    /* Only a version that ends much sooner differs for certain from a base that did not end. */
    if (base->end == RTS_END_TIME)
        limits.cpu = limits.asleep = MIN(long_slack.cpu, base->seconds / 2);
    if (!rts_outcome_is_cut_short(base))
        limits.output = slack->output + factor * base->used.output;
    return limits;
}

/* A shell reports a signal as 128 more. */
static gboolean has_crashed(const RtsTest *test, const RtsOutcome *outcome)
{
    return outcome->end != RTS_END_EXIT || (test->command != NULL && outcome->code > 128);
}

void rts_baseline_expect(RtsRunner *runner, guint test)
{
    const RtsOutcome *outcome = &runner->expected[test];
    runner->baseline.seconds[test] = outcome->seconds;
    runner->long_limits[test] = scale_limits(outcome, &long_slack, LONG_FACTOR);
    runner->short_limits[test] = rts_outcome_is_cut_short(outcome) ? runner->long_limits[test]
                                                                   : scale_limits(outcome, &short_slack, SHORT_FACTOR);
    if (outcome->end == RTS_END_TIME)
        rts_test_set_add(runner->baseline.timed_out, test);
    if (has_crashed(runner->subject->pool->tests->pdata[test], outcome))
        rts_test_set_add(runner->baseline.crashed, test);
}

static gboolean run_first(RtsRunner *runner, const RtsTestSet *all, GError **error)
{
    RtsUsage limits = default_limits;
    if (runner->subject->time_limit > 0)
        limits.cpu = limits.asleep = runner->subject->time_limit;
    for (guint test = 0; test < runner->pool_size; test++)
        runner->long_limits[test] = limits;
    const RtsDispatch dispatch = {
        runner, RTS_ANY_WORKER, {.build = runner->base, .limits = runner->long_limits, .outcomes = runner->expected}};
    if (!rts_dispatch_run_in(&dispatch, RTS_LAUNCH_FRESH, all, error))
        return FALSE;
    for (guint test = 0; test < runner->pool_size; test++) {
        rts_baseline_expect(runner, test);
        runner->agreeing_runs[test] = runner->base_runs[test] = 1;
        if (runner->invocations->tests[test].is_framed && !rts_outcome_is_cut_short(&runner->expected[test]) &&
            runner->fastest_mode != RTS_LAUNCH_FRESH)
            runner->modes[test] = RTS_LAUNCH_IN_PROCESS;
    }
    return TRUE;
}

/* Tries a mode on the tests that may take it. One on which the base differs there always gets a fresh process. */
static gboolean try_mode(RtsRunner *runner, RtsLaunchMode mode, GError **error)
{
    g_autoptr(RtsTestSet) tests = rts_test_set_new(runner->pool_size);
    for (guint test = 0; test < runner->pool_size; test++)
        if (MIN(runner->modes[test], MAX(runner->fastest_mode, mode)) == mode)
            rts_test_set_add(tests, test);
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    const RtsDispatch dispatch = {
        runner, RTS_ANY_WORKER, {.build = runner->base, .limits = runner->long_limits, .outcomes = outcomes}};
    if (!rts_dispatch_run_in(&dispatch, mode, tests, error))
        return FALSE;
    for (RTS_EACH_TEST(test, tests)) {
        if (outcomes[test].end == RTS_END_NONE)
            runner->modes[test] = mode - 1;
        else if (outcomes[test].digest != runner->expected[test].digest)
            runner->modes[test] = RTS_LAUNCH_FRESH;
        else
            runner->agreeing_runs[test]++;
    }
    return TRUE;
}

/* Even where versions must fork, a run in process shows which tests have no source of chance. */
static gboolean choose_modes(RtsRunner *runner, GError **error)
{
    return try_mode(runner, RTS_LAUNCH_IN_PROCESS, error) && try_mode(runner, RTS_LAUNCH_FORK, error);
}

/* So that a test that prints the time prints another. */
static void await_next_second(gint64 since)
{
    const gint64 coarse_clock_lag = 20000;
    const gint64 left = (since / G_USEC_PER_SEC + 1) * G_USEC_PER_SEC + coarse_clock_lag - g_get_real_time();
    if (left > 0)
        g_usleep((gulong)MIN(left, G_USEC_PER_SEC + coarse_clock_lag));
}

static gboolean look_for_flaky(RtsRunner *runner, gint64 first_run_end, GError **error)
{
    g_autoptr(RtsTestSet) tests = rts_test_set_new(runner->pool_size);
    for (guint test = 0; test < runner->pool_size; test++)
        if (!rts_is_deterministic(runner, test) && runner->expected[test].end != RTS_END_TIME)
            rts_test_set_add(tests, test);
    const double cost = rts_base_seconds(runner, tests);
    if (cost == 0)
        return TRUE;
    const guint spare_runs = (guint)MIN(SPARE_SECONDS / cost, (double)RTS_AGREEING_RUNS);
    if (!rts_flaky_repeat_base(runner, RTS_ANY_WORKER, runner->fastest_mode, tests, spare_runs, error))
        return FALSE;
    await_next_second(first_run_end);
    return rts_flaky_repeat_base(runner, RTS_ANY_WORKER, runner->fastest_mode, tests, 1, error);
}

const RtsBaseline *rts_runner_run_base(RtsRunner *runner, GError **error)
{
    g_autoptr(RtsTestSet) all = rts_test_set_new(runner->pool_size);
    rts_test_set_fill(all);
    if (!run_first(runner, all, error))
        return NULL;
    const gint64 first_run_end = g_get_real_time();
    return choose_modes(runner, error) && look_for_flaky(runner, first_run_end, error) ? &runner->baseline : NULL;
}
