#include "harness/execution/steady.h"

enum {
    SEALED_RUNS = 6,   /* in place of RTS_STEADY_RUNS */
    DOUBTED_RUNS = 64, /* of the base, on a test that has given cause for doubt */
    MOST_RERUNS = 4,   /* of a version, on a test that differs each time */
    FICKLE_RERUNS = 8, /* and on one that does not, */
    FICKLE_QUORUM = 3, /* which must differ in so many of them */
};

/* What may be spent on a version beyond the runs that are a must. */
#define SPARE_SECONDS 0.1

gboolean rts_steady_is_sealed(const RtsRunner *runner, guint test)
{
    return runner->ways[test] == RTS_LAUNCH_IN_PROCESS;
}

double rts_steady_cost(const RtsRunner *runner, const RtsTestSet *tests)
{
    double seconds = 0;
    for (RTS_EACH_TEST(test, tests))
        seconds += runner->expected[test].seconds;
    return seconds;
}

static void note_base_runs(const RtsCrew *crew, RtsTestSet *tests, const RtsTestSet *differing)
{
    RtsRunner *runner = crew->runner;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    rts_test_set_add_all(runner->baseline.flaky, differing);
    rts_test_set_remove_all(tests, runner->baseline.flaky);
    for (RTS_EACH_TEST(test, tests)) {
        runner->steady_runs[test]++;
        runner->base_runs[test]++;
    }
}

gboolean rts_steady_repeat(RtsRunner *runner, guint worker, RtsLaunchMode way, RtsTestSet *tests, guint times,
                           GError **error)
{
    if (rts_test_set_count(tests) == 0)
        return TRUE;
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    const RtsCrew crew = {
        runner, worker, {.build = runner->base, .way = way, .limits = runner->long_limits, .outcomes = outcomes}};
    g_autoptr(RtsTestSet) due = rts_test_set_copy(tests);
    rts_test_set_remove_all(due, runner->baseline.timed_out);
    for (guint i = 0; i < times; i++) {
        if (!rts_crew_run_to_end(&crew, due, error))
            return FALSE;
        g_autoptr(RtsTestSet) differing = rts_crew_differing(&crew, due);
        note_base_runs(&crew, due, differing);
    }
    g_autoptr(RtsTestSet) varying = rts_runner_flaky(runner);
    rts_test_set_remove_all(tests, varying);
    return TRUE;
}

static gboolean needs_base_run(const RtsRunner *runner, guint test, gboolean any_varies, gboolean is_fickle)
{
    if (is_fickle)
        return runner->base_runs[test] < DOUBTED_RUNS;
    if (rts_steady_is_sealed(runner, test))
        return any_varies && runner->steady_runs[test] < SEALED_RUNS;
    return runner->steady_runs[test] < RTS_STEADY_RUNS;
}

typedef struct {
    const RtsCrew *crew;
    const RtsTestSet *tests;
} Retracing;

/* What depends on the clock or the worker shows only in a run after the version's, on the same worker. */
static gboolean retrace(guint worker, G_GNUC_UNUSED guint thread, gpointer data, GError **error)
{
    const Retracing *retracing = data;
    const RtsCrew *crew = retracing->crew;
    g_autoptr(RtsTestSet) due = rts_test_set_new(crew->runner->pool_size);
    for (RTS_EACH_TEST(test, retracing->tests))
        if (!rts_steady_is_sealed(crew->runner, test) && crew->round.outcomes[test].worker == worker)
            rts_test_set_add(due, test);
    return rts_steady_repeat(crew->runner, worker, crew->runner->fastest_way, due, 1, error);
}

static RtsTestSet *unsettled(RtsRunner *runner, const RtsTestSet *tests, const RtsTestSet *fickle)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    const gboolean any_varies = rts_test_set_count(runner->baseline.flaky) > 0;
    RtsTestSet *due = rts_test_set_new(runner->pool_size);
    for (RTS_EACH_TEST(test, tests))
        if (needs_base_run(runner, test, any_varies, rts_test_set_contains(fickle, test)))
            rts_test_set_add(due, test);
    rts_test_set_remove_all(due, runner->baseline.flaky);
    rts_test_set_remove_all(due, runner->baseline.timed_out);
    return due;
}

/* Runs the base until each test has been steady often enough, or has varied. */
static gboolean settle_base(const RtsCrew *crew, const RtsTestSet *tests, const RtsTestSet *fickle, GError **error)
{
    RtsRunner *runner = crew->runner;
    if (!rts_parallel_for(runner->jobs, runner->jobs.count, retrace, &(Retracing){crew, tests}, error))
        return FALSE;
    for (;;) {
        g_autoptr(RtsTestSet) due = unsettled(runner, tests, fickle);
        if (rts_test_set_count(due) == 0)
            return TRUE;
        if (!rts_steady_repeat(runner, crew->worker, runner->fastest_way, due, 1, error))
            return FALSE;
    }
}

/* A limit has been confirmed already, and on a sealed test a process of its own has the last word. */
static RtsTestSet *worth_rerunning(const RtsCrew *crew, const RtsTestSet *revealing)
{
    RtsTestSet *tests = rts_test_set_new(revealing->pool_size);
    for (RTS_EACH_TEST(test, revealing)) {
        const RtsOutcome *outcome = &crew->round.outcomes[test];
        if (!rts_outcome_is_cut_short(outcome) &&
            (outcome->way == RTS_LAUNCH_IN_PROCESS || !rts_steady_is_sealed(crew->runner, test)))
            rts_test_set_add(tests, test);
    }
    return tests;
}

/* Runs the version again, and adds to `fickle` the tests that now end as on the base. */
static gboolean find_fickle(const RtsCrew *crew, const RtsCrew *again, const RtsTestSet *revealing, RtsTestSet *fickle,
                            GError **error)
{
    g_autoptr(RtsTestSet) tests = worth_rerunning(crew, revealing);
    const double cost = rts_steady_cost(crew->runner, tests);
    for (guint turn = 0; turn == 0 || (turn < MOST_RERUNS && turn * cost < SPARE_SECONDS); turn++) {
        if (!rts_crew_run_to_end(again, tests, error))
            return FALSE;
        for (RTS_EACH_TEST(test, tests)) {
            const RtsHash digest = again->round.outcomes[test].digest;
            if (digest == crew->runner->expected[test].digest)
                rts_test_set_add(fickle, test);
            if (rts_test_set_contains(fickle, test) || rts_steady_is_sealed(crew->runner, test))
                rts_test_set_remove(tests, test);
        }
    }
    return TRUE;
}

/* The base is steady on these tests, as far as was seen, and the version is not. */
static gboolean drop_flukes(const RtsCrew *again, const RtsTestSet *fickle, RtsTestSet *revealing, GError **error)
{
    g_autofree guint8 *differences = g_new0(guint8, fickle->pool_size);
    for (guint turn = 0; turn < FICKLE_RERUNS; turn++) {
        if (!rts_crew_run_in(again, RTS_LAUNCH_FRESH, fickle, error))
            return FALSE;
        g_autoptr(RtsTestSet) differing = rts_crew_differing(again, fickle);
        for (RTS_EACH_TEST(test, differing))
            differences[test]++;
    }
    for (RTS_EACH_TEST(test, fickle))
        if (differences[test] < FICKLE_QUORUM)
            rts_test_set_remove(revealing, test);
    return TRUE;
}

static void note_agreements(RtsRunner *runner, RtsTestSet *revealing)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    for (guint test = 0; test < runner->pool_size; test++)
        runner->steady_runs[test] += !rts_test_set_contains(revealing, test);
    rts_test_set_remove_all(revealing, runner->baseline.flaky);
}

gboolean rts_steady_confirm(const RtsCrew *crew, RtsTestSet *revealing, GError **error)
{
    RtsRunner *runner = crew->runner;
    note_agreements(runner, revealing);
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    RtsCrew again = *crew;
    again.round.outcomes = outcomes;
    again.round.limits = runner->long_limits;
    g_autoptr(RtsTestSet) fickle = rts_test_set_new(runner->pool_size);
    if (!find_fickle(crew, &again, revealing, fickle, error) || !settle_base(crew, revealing, fickle, error))
        return FALSE;
    g_autoptr(RtsTestSet) varying = rts_runner_flaky(runner);
    rts_test_set_remove_all(revealing, varying);
    rts_test_set_remove_all(fickle, varying);
    return rts_test_set_count(fickle) == 0 || drop_flukes(&again, fickle, revealing, error);
}
