#include "harness/execution/policy/flaky.h"

enum {
    DETERMINISTIC_RUNS = 6,  /* in place of RTS_AGREEING_RUNS */
    DOUBTED_RUNS = 64,       /* of the base, on a test that has given cause for doubt */
    MOST_RERUNS = 4,         /* of a version, on a test that differs each time */
    INTERMITTENT_RERUNS = 8, /* and on one that does not, */
    INTERMITTENT_QUORUM = 3, /* which must differ in so many of them */
    CONFIRMED_LOOPS = 5,     /* of the tests on which a watched version computes until its limit */
};

/* What may be spent on a version beyond the runs that are a must. */
#define SPARE_SECONDS 0.1

/* More than what the watch adds to a test's time for each use of a file, and the share of it that does not matter. */
#define WATCHING_SECONDS 20e-6
#define SLIGHT_SHARE 0.05

gboolean rts_is_deterministic(const RtsRunner *runner, guint test)
{
    return runner->modes[test] == RTS_LAUNCH_IN_PROCESS;
}

double rts_base_seconds(const RtsRunner *runner, const RtsTestSet *tests)
{
    double seconds = 0;
    for (RTS_EACH_TEST(test, tests))
        seconds += runner->expected[test].seconds;
    return seconds;
}

static void note_base_runs(const RtsDispatch *dispatch, RtsTestSet *tests, const RtsTestSet *differing)
{
    RtsRunner *runner = dispatch->runner;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    rts_test_set_add_all(runner->baseline.flaky, differing);
    rts_test_set_remove_all(tests, runner->baseline.flaky);
    for (RTS_EACH_TEST(test, tests)) {
        runner->agreeing_runs[test]++;
        runner->base_runs[test]++;
    }
}

gboolean rts_flaky_repeat_base(RtsRunner *runner, guint worker, RtsLaunchMode mode, RtsTestSet *tests, guint times,
                               GError **error)
{
    if (rts_test_set_count(tests) == 0)
        return TRUE;
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    RtsDispatch dispatch = rts_dispatch_new(runner, runner->base, outcomes);
    dispatch.worker = worker;
    dispatch.pass.mode = mode;
    g_autoptr(RtsTestSet) due = rts_test_set_copy(tests);
    rts_test_set_remove_all(due, runner->baseline.timed_out);
    for (guint i = 0; i < times; i++) {
        if (!rts_dispatch_run(&dispatch, due, error))
            return FALSE;
        g_autoptr(RtsTestSet) differing = rts_dispatch_differing(&dispatch, due);
        note_base_runs(&dispatch, due, differing);
    }
    g_autoptr(RtsTestSet) flaky = rts_runner_flaky(runner);
    rts_test_set_remove_all(tests, flaky);
    return TRUE;
}

static gboolean needs_base_run(const RtsRunner *runner, guint test, gboolean any_is_flaky, gboolean is_intermittent)
{
    if (is_intermittent)
        return runner->base_runs[test] < DOUBTED_RUNS;
    if (rts_is_deterministic(runner, test))
        return any_is_flaky && runner->agreeing_runs[test] < DETERMINISTIC_RUNS;
    return runner->agreeing_runs[test] < RTS_AGREEING_RUNS;
}

typedef struct {
    const RtsDispatch *dispatch;
    const RtsTestSet *tests;
} Retracing;

/* What depends on the clock or the worker shows only in a run after the version's, on the same worker. */
static gboolean retrace(guint worker, G_GNUC_UNUSED guint thread, gpointer data, GError **error)
{
    const Retracing *retracing = data;
    const RtsDispatch *dispatch = retracing->dispatch;
    g_autoptr(RtsTestSet) due = rts_test_set_new(dispatch->runner->pool_size);
    for (RTS_EACH_TEST(test, retracing->tests))
        if (!rts_is_deterministic(dispatch->runner, test) && dispatch->pass.outcomes[test].worker == worker)
            rts_test_set_add(due, test);
    return rts_flaky_repeat_base(dispatch->runner, worker, dispatch->runner->fastest_mode, due, 1, error);
}

static RtsTestSet *unsettled(RtsRunner *runner, const RtsTestSet *tests, const RtsTestSet *intermittent)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    const gboolean any_is_flaky = rts_test_set_count(runner->baseline.flaky) > 0;
    RtsTestSet *due = rts_test_set_new(runner->pool_size);
    for (RTS_EACH_TEST(test, tests))
        if (needs_base_run(runner, test, any_is_flaky, rts_test_set_contains(intermittent, test)))
            rts_test_set_add(due, test);
    rts_test_set_remove_all(due, runner->baseline.flaky);
    rts_test_set_remove_all(due, runner->baseline.timed_out);
    return due;
}

/* Runs the base until each test has agreed often enough, or has varied. */
static gboolean settle_base(const RtsDispatch *dispatch, const RtsTestSet *tests, const RtsTestSet *intermittent,
                            GError **error)
{
    RtsRunner *runner = dispatch->runner;
    if (!rts_parallel_for(runner->jobs, runner->jobs.count, retrace, &(Retracing){dispatch, tests}, error))
        return FALSE;
    for (;;) {
        g_autoptr(RtsTestSet) due = unsettled(runner, tests, intermittent);
        if (rts_test_set_count(due) == 0)
            return TRUE;
        if (!rts_flaky_repeat_base(runner, dispatch->worker, runner->fastest_mode, due, 1, error))
            return FALSE;
    }
}

/* A plain run that met a limit has the last word, and on a deterministic test so has any in a process of its own. */
static RtsTestSet *worth_rerunning(const RtsDispatch *dispatch, const RtsTestSet *revealing)
{
    RtsTestSet *tests = rts_test_set_new(revealing->pool_size);
    for (RTS_EACH_TEST(test, revealing)) {
        const RtsOutcome *outcome = &dispatch->pass.outcomes[test];
        const gboolean may_vary =
            outcome->mode == RTS_LAUNCH_IN_PROCESS || !rts_is_deterministic(dispatch->runner, test);
        if (outcome->is_watched || (may_vary && !rts_outcome_is_cut_short(outcome)))
            rts_test_set_add(tests, test);
    }
    return tests;
}

/* Runs the version again, and adds to `intermittent` the tests that now end as on the base. Spoils the set. */
static gboolean rerun(const RtsDispatch *dispatch, const RtsDispatch *again, RtsTestSet *tests,
                      RtsTestSet *intermittent, GError **error)
{
    const double cost = rts_base_seconds(dispatch->runner, tests);
    for (guint turn = 0; turn == 0 || (turn < MOST_RERUNS && turn * cost < SPARE_SECONDS); turn++) {
        if (!rts_dispatch_run(again, tests, error))
            return FALSE;
        for (RTS_EACH_TEST(test, tests)) {
            RtsOutcome *first = &dispatch->pass.outcomes[test];
            const RtsOutcome *later = &again->pass.outcomes[test];
            if (rts_outcome_is_cut_short(first) && !rts_outcome_is_cut_short(later))
                rts_dispatch_note_blind_spot(dispatch, "a watched run met a limit");
            if (later->digest == dispatch->runner->expected[test].digest)
                rts_test_set_add(intermittent, test);
            else if (first->is_watched)
                *first = *later;
            if (rts_test_set_contains(intermittent, test) || rts_is_deterministic(dispatch->runner, test) ||
                rts_outcome_is_cut_short(later))
                rts_test_set_remove(tests, test);
        }
    }
    return TRUE;
}

/* Whether the run had its whole limit, and neither sleep nor the watch took more than a trifle of that. */
static gboolean has_looped(const RtsOutcome *outcome)
{
    return outcome->end == RTS_END_TIME &&
           outcome->used.asleep + outcome->file_uses * WATCHING_SECONDS < SLIGHT_SHARE * outcome->used.cpu;
}

/* A version that loops would pay its limit twice on each test. So if a few loop in plain runs too, all others stand. */
static gboolean find_intermittent(const RtsDispatch *dispatch, const RtsDispatch *again, const RtsTestSet *revealing,
                                  RtsTestSet *intermittent, GError **error)
{
    g_autoptr(RtsTestSet) tests = worth_rerunning(dispatch, revealing);
    g_autoptr(RtsTestSet) sample = rts_test_set_new(tests->pool_size), spared = rts_test_set_new(tests->pool_size);
    guint loops = 0;
    for (RTS_EACH_TEST(test, tests))
        if (has_looped(&dispatch->pass.outcomes[test]))
            rts_test_set_add(loops++ < CONFIRMED_LOOPS ? sample : spared, test);
    rts_test_set_remove_all(tests, spared);
    if (!rerun(dispatch, again, tests, intermittent, error))
        return FALSE;
    for (RTS_EACH_TEST(test, sample))
        if (again->pass.outcomes[test].end != RTS_END_TIME)
            return rerun(dispatch, again, spared, intermittent, error);
    return TRUE;
}

/* The base agrees with itself on these tests, as far as was seen, and the version does not. */
static gboolean drop_flukes(const RtsDispatch *again, const RtsTestSet *intermittent, RtsTestSet *revealing,
                            GError **error)
{
    g_autofree guint8 *differences = g_new0(guint8, intermittent->pool_size);
    for (guint turn = 0; turn < INTERMITTENT_RERUNS; turn++) {
        if (!rts_dispatch_run_in(again, RTS_LAUNCH_FRESH, intermittent, error))
            return FALSE;
        g_autoptr(RtsTestSet) differing = rts_dispatch_differing(again, intermittent);
        for (RTS_EACH_TEST(test, differing))
            differences[test]++;
    }
    for (RTS_EACH_TEST(test, intermittent))
        if (differences[test] < INTERMITTENT_QUORUM)
            rts_test_set_remove(revealing, test);
    return TRUE;
}

static void note_agreements(const RtsDispatch *dispatch, RtsTestSet *revealing)
{
    RtsRunner *runner = dispatch->runner;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    for (guint test = 0; test < runner->pool_size; test++)
        runner->agreeing_runs[test] +=
            dispatch->pass.outcomes[test].end != RTS_END_NONE && !rts_test_set_contains(revealing, test);
    rts_test_set_remove_all(revealing, runner->baseline.flaky);
}

gboolean rts_flaky_exclude(const RtsDispatch *dispatch, RtsTestSet *revealing, GError **error)
{
    RtsRunner *runner = dispatch->runner;
    note_agreements(dispatch, revealing);
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    const RtsDispatch again = rts_dispatch_again(dispatch, outcomes);
    g_autoptr(RtsTestSet) intermittent = rts_test_set_new(runner->pool_size);
    if (!find_intermittent(dispatch, &again, revealing, intermittent, error) ||
        !settle_base(dispatch, revealing, intermittent, error))
        return FALSE;
    g_autoptr(RtsTestSet) flaky = rts_runner_flaky(runner);
    rts_test_set_remove_all(revealing, flaky);
    rts_test_set_remove_all(intermittent, flaky);
    return rts_test_set_count(intermittent) == 0 || drop_flukes(&again, intermittent, revealing, error);
}
