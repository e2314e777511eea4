/*
 * Running the base: what each test should do, what it may use, which files it touches, and the fastest mode in which it
 * does the same. Watching can disturb a test, so what it should do comes from a plain run in a fresh process, and a
 * watched run is believed only if it ends alike.
 */
#include "harness/execution/policy/baseline.h"

#include "core/error.h"
#include "harness/execution/policy/flaky.h"

static const RtsUsage default_limits = {.cpu = 10, .asleep = 10, .memory = (gsize)2 << 30, .output = RTS_MOST_OUTPUT};

/* A version may take these seconds, and a multiple of what the base took. Sleep is cheap, and counts for less. */
#define DEFAULT_VERSION_SECONDS 0.5
enum { BASE_FACTOR = 10, SLEEP_FACTOR = 4, SPARE_OUTPUT = 1 << 20 };

/* What may be spent on runs that look for flaky tests before any version gives a reason. */
#define SPARE_SECONDS 0.5

/* On the base, for a test whose runner sets no limit: what CTest then takes. */
enum { RUNNER_SECONDS = 1500 };

enum { WATCHED_ATTEMPTS = 2 };

static RtsUsage base_limits(const RtsSubject *subject, const RtsTest *test)
{
    RtsUsage limits = default_limits;
    if (subject->runner != RTS_RUNNER_NONE)
        limits.cpu = limits.asleep = RUNNER_SECONDS;
    if (subject->time_limit > 0)
        limits.cpu = limits.asleep = subject->time_limit;
    limits.duration = subject->time_limit > 0 ? MIN(test->time_limit, subject->time_limit) : test->time_limit;
    return limits;
}

void rts_baseline_set_first_limits(RtsRunner *runner)
{
    for (guint test = 0; test < runner->pool_size; test++)
        runner->limits[test] = base_limits(runner->subject, runner->pool->tests->pdata[test]);
}

RtsUsage rts_baseline_limits(const RtsRunner *runner, guint test, const RtsTest *described)
{
    const RtsSubject *subject = runner->subject;
    const RtsOutcome *base = &runner->expected[test];
    const double seconds = subject->version_time_limit > 0 ? subject->version_time_limit : DEFAULT_VERSION_SECONDS;
    RtsUsage limits = default_limits;
    limits.cpu = seconds + BASE_FACTOR * base->used.cpu;
    limits.asleep = SLEEP_FACTOR * seconds + BASE_FACTOR * base->seconds;
    /* Only a version that ends much sooner differs for certain from a base that did not end. */
    if (base->end == RTS_END_TIME)
        limits.cpu = limits.asleep = MIN(seconds, base->seconds / 2);
    else
        limits.duration = subject->version_time_limit > 0
                              ? MIN(described->time_limit, seconds + BASE_FACTOR * base->seconds)
                              : described->time_limit;
    if (!rts_outcome_is_cut_short(base) && !subject->oracle.verdict)
        limits.output = SPARE_OUTPUT + BASE_FACTOR * base->used.output;
    return limits;
}

/* A shell reports a signal as 128 more. */
static gboolean ends_in_crash(const RtsRunner *runner, guint test, const RtsOutcome *outcome)
{
    const gboolean is_shell = runner->base->own_invocations->tests[test]->is_shell;
    return outcome->end == RTS_END_SIGNAL || (is_shell && outcome->code > 128);
}

/* Which of the limits on time and memory a test meets first depends on the machine, so both count as a time-out. */
RtsSymptom rts_symptom_of(const RtsRunner *runner, guint test, const RtsOutcome *before, const RtsOutcome *outcome)
{
    const RtsOracle *oracle = &runner->subject->oracle;
    if (rts_outcome_is_cut_short(outcome))
        return outcome->end == RTS_END_OUTPUT ? RTS_SYMPTOM_OUTPUT : RTS_SYMPTOM_TIME_OUT;
    if (outcome->end == before->end && outcome->code == before->code)
        return RTS_SYMPTOM_OUTPUT;
    if (ends_in_crash(runner, test, outcome))
        return RTS_SYMPTOM_CRASH;
    return oracle->status || oracle->verdict || rts_outcome_is_cut_short(before) ? RTS_SYMPTOM_STATUS
                                                                                 : RTS_SYMPTOM_OUTPUT;
}

void rts_baseline_expect(RtsRunner *runner, guint test)
{
    const RtsOutcome *outcome = &runner->expected[test];
    runner->baseline.seconds[test] = outcome->seconds;
    runner->limits[test] = rts_baseline_limits(runner, test, runner->pool->tests->pdata[test]);
    if (outcome->end == RTS_END_TIME)
        rts_test_set_add(runner->baseline.timed_out, test);
    if (outcome->has_crashed || rts_outcome_is_cut_short(outcome) || ends_in_crash(runner, test, outcome))
        rts_test_set_add(runner->baseline.crashed, test);
    const gboolean has_bad_status =
        outcome->end == RTS_END_UNSTARTED || (outcome->end == RTS_END_EXIT && outcome->code != 0);
    if (runner->subject->oracle.verdict ? outcome->verdict == RTS_VERDICT_FAIL : has_bad_status)
        rts_test_set_add(runner->baseline.failing, test);
}

void rts_baseline_warn(const RtsRunner *runner)
{
    guint32 left_files = 0;
    for (guint test = 0; test < runner->pool_size; test++)
        left_files |= runner->expected[test].left_files;
    char *const *files = runner->subject->oracle.files;
    for (guint i = 0; files[i] != NULL; i++)
        if (!(left_files >> i % 32 & 1))
            rts_warn("%s: no test writes the oracle's file %s on the base; %s", runner->subject->name, files[i],
                     strpbrk(files[i], "*?[\"'~$") != NULL
                         ? "the name is taken as it stands, with no patterns, quotes or variables"
                         : "it is looked for in the tests' working directory");
}

static gboolean run_first(RtsRunner *runner, const RtsTestSet *all, GError **error)
{
    rts_baseline_set_first_limits(runner);
    const RtsDispatch dispatch = rts_dispatch_new(runner, runner->base, runner->expected);
    if (!rts_dispatch_run_in(&dispatch, RTS_LAUNCH_FRESH, all, error))
        return FALSE;
    for (guint test = 0; test < runner->pool_size; test++) {
        rts_baseline_expect(runner, test);
        runner->agreeing_runs[test] = runner->base_runs[test] = 1;
        if (dispatch.pass.invocations->tests[test]->is_framed && !rts_outcome_is_cut_short(&runner->expected[test]) &&
            runner->fastest_mode != RTS_LAUNCH_FRESH)
            runner->modes[test] = RTS_LAUNCH_IN_PROCESS;
    }
    return TRUE;
}

RtsDispatch rts_baseline_watching(RtsRunner *runner, RtsScrutiny scrutiny, RtsOutcome *outcomes)
{
    RtsDispatch dispatch = rts_dispatch_new(runner, runner->base, outcomes);
    dispatch.pass.scrutiny = scrutiny;
    dispatch.pass.touches = runner->baseline.touches;
    return dispatch;
}

void rts_baseline_give_up_watching(const RtsDispatch *dispatch, guint test, const char *cause)
{
    RtsRunner *runner = dispatch->runner;
    if (rts_test_set_count(runner->baseline.unwatched) == 0)
        rts_warn("%s: cannot see which files test %u uses (%s), so no measurement of this subject is cached",
                 runner->subject->name, test + 1, cause);
    rts_test_set_add(runner->baseline.unwatched, test);
    rts_dispatch_note_blind_spot(dispatch, cause);
}

/* Whether the run ended as expected, in which case it is believed. */
static gboolean accept_run(const RtsDispatch *dispatch, guint test)
{
    RtsRunner *runner = dispatch->runner;
    const RtsOutcome *outcome = &dispatch->pass.outcomes[test];
    if (outcome->blind_spot != NULL)
        rts_baseline_give_up_watching(dispatch, test, outcome->blind_spot);
    if (outcome->end == RTS_END_NONE || outcome->digest != runner->expected[test].digest)
        return FALSE;
    runner->agreeing_runs[test]++;
    runner->expected[test].has_crashed |= outcome->has_crashed;
    rts_baseline_expect(runner, test);
    return TRUE;
}

/* Tries a mode on the tests that may take it. One on which the base differs there always gets a fresh process. */
static gboolean try_mode(RtsRunner *runner, RtsLaunchMode mode, RtsScrutiny scrutiny, GError **error)
{
    g_autoptr(RtsTestSet) tests = rts_test_set_new(runner->pool_size);
    for (guint test = 0; test < runner->pool_size; test++)
        if (MIN(runner->modes[test], MAX(runner->fastest_mode, mode)) == mode)
            rts_test_set_add(tests, test);
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    const RtsDispatch dispatch = rts_baseline_watching(runner, scrutiny, outcomes);
    if (!rts_dispatch_run_in(&dispatch, mode, tests, error))
        return FALSE;
    for (RTS_EACH_TEST(test, tests))
        if (!accept_run(&dispatch, test))
            runner->modes[test] = outcomes[test].end == RTS_END_NONE ? mode - 1 : RTS_LAUNCH_FRESH;
    return TRUE;
}

/* Even where versions must fork, a run in process shows what a test touches, and that it has no source of chance. */
static gboolean choose_modes(RtsRunner *runner, GError **error)
{
    return try_mode(runner, RTS_LAUNCH_IN_PROCESS, RTS_RUN_WATCHED, error) &&
           try_mode(runner, RTS_LAUNCH_FORK, RTS_RUN_PLAIN, error);
}

/* Runs the tests in fresh processes, and leaves in the set those that end otherwise than expected. */
static gboolean try_watching(const RtsDispatch *dispatch, RtsTestSet *tests, GError **error)
{
    if (!rts_dispatch_run_in(dispatch, RTS_LAUNCH_FRESH, tests, error))
        return FALSE;
    for (RTS_EACH_TEST(test, tests))
        if (accept_run(dispatch, test))
            rts_test_set_remove(tests, test);
    return TRUE;
}

/* A test that differs when it is followed is flaky, or wants ptrace for itself, or was disturbed. */
gboolean rts_baseline_watch(RtsRunner *runner, RtsTestSet *tests, GError **error)
{
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    const RtsDispatch followed = rts_baseline_watching(runner, RTS_RUN_FOLLOWED, outcomes);
    const RtsDispatch watched = rts_baseline_watching(runner, RTS_RUN_WATCHED, outcomes);
    if (!try_watching(&followed, tests, error))
        return FALSE;
    for (guint i = 0; i < WATCHED_ATTEMPTS; i++)
        if (!rts_flaky_repeat_base(runner, RTS_ANY_WORKER, RTS_LAUNCH_FRESH, tests, 1, error) ||
            !try_watching(&watched, tests, error))
            return FALSE;
    if (!rts_flaky_repeat_base(runner, RTS_ANY_WORKER, RTS_LAUNCH_FRESH, tests, RTS_AGREEING_RUNS, error))
        return FALSE;
    for (RTS_EACH_TEST(test, tests))
        rts_baseline_give_up_watching(&watched, test, "it ends otherwise when it is watched");
    return TRUE;
}

void rts_await_next_second(gint64 since)
{
    const gint64 coarse_clock_lag = 20000;
    const gint64 left = (since / G_USEC_PER_SEC + 1) * G_USEC_PER_SEC + coarse_clock_lag - g_get_real_time();
    if (left > 0)
        g_usleep((gulong)MIN(left, G_USEC_PER_SEC + coarse_clock_lag));
}

/* The tests that do not end in process run again, and in the next second they are watched. */
static gboolean examine_others(RtsRunner *runner, gint64 first_run_end, GError **error)
{
    g_autoptr(RtsTestSet) others = rts_test_set_new(runner->pool_size);
    for (guint test = 0; test < runner->pool_size; test++)
        if (!rts_is_deterministic(runner, test))
            rts_test_set_add(others, test);
    if (rts_test_set_count(others) == 0)
        return TRUE;
    g_autoptr(RtsTestSet) repeated = rts_test_set_copy(others);
    const guint spare_runs = (guint)MIN(SPARE_SECONDS / rts_base_seconds(runner, others), (double)RTS_AGREEING_RUNS);
    if (!rts_flaky_repeat_base(runner, RTS_ANY_WORKER, runner->fastest_mode, repeated, spare_runs, error))
        return FALSE;
    if (!runner->subject->oracle.verdict)
        rts_await_next_second(first_run_end);
    return rts_baseline_watch(runner, others, error);
}

const RtsBaseline *rts_runner_run_base(RtsRunner *runner, GError **error)
{
    g_autoptr(RtsTestSet) all = rts_test_set_new(runner->pool_size);
    rts_test_set_fill(all);
    if (!run_first(runner, all, error))
        return NULL;
    const gint64 first_run_end = g_get_real_time();
    if (!choose_modes(runner, error) || !examine_others(runner, first_run_end, error))
        return NULL;
    rts_baseline_warn(runner);
    return &runner->baseline;
}

gboolean rts_run_once(const RtsSubject *subject, const RtsPool *pool, const RtsBuild *build, RtsJobs jobs,
                      RtsTestSet *failed, GError **error)
{
    RtsSubject by_verdict = *subject;
    by_verdict.oracle = (RtsOracle){.verdict = TRUE, .files = (char *[]){NULL}};
    g_autoptr(RtsRunner) runner = rts_runner_new(&by_verdict, pool, build, jobs, error);
    g_autoptr(RtsTestSet) all = rts_test_set_new(pool->tests->len);
    rts_test_set_fill(all);
    if (runner == NULL || !run_first(runner, all, error))
        return FALSE;
    rts_test_set_add_all(failed, runner->baseline.failing);
    return TRUE;
}
