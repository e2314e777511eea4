/*
 * Running a commit of a chain. Nearly every test ends as it did on the parent, and then its one watched run is borne
 * out by the runs on earlier commits. Only a test that is new or differs runs again, until it is clear whether it
 * varies. The parent's build is gone by then, so what is known to vary stays so for the rest of the chain.
 */
#include "harness/execution/policy/baseline.h"

#include "core/error.h"
#include "harness/execution/policy/flaky.h"

/* Plain runs: at least so many, and of a test that differs up to RTS_AGREEING_RUNS while they take no longer. */
enum { LEAST_RUNS = 2 };
#define SPARE_SECONDS 2.0

typedef struct {
    RtsRunner *runner;
    const RtsCachedTest *parent;
    const guint *parent_tests;
} Commit;

/* NULL for a new test. */
static const RtsCachedTest *on_parent(const Commit *commit, guint test)
{
    const guint number = commit->parent != NULL ? commit->parent_tests[test] : RTS_NONE;
    return number != RTS_NONE ? &commit->parent[number] : NULL;
}

static gboolean ends_alike(const RtsOutcome *a, const RtsOutcome *b)
{
    return a->digest == b->digest && a->verdict == b->verdict;
}

static gboolean has_changed(const Commit *commit, guint test)
{
    const RtsRunner *runner = commit->runner;
    const RtsCachedTest *before = on_parent(commit, test);
    if (before == NULL || rts_test_set_contains(runner->baseline.flaky, test))
        return FALSE;
    const RtsOutcome *now = &runner->expected[test];
    return !ends_alike(&before->outcome, now) ||
           (before->outcome.output != now->output && !rts_test_set_contains(runner->varying_output, test));
}

static void inherit(const Commit *commit, guint test)
{
    RtsRunner *runner = commit->runner;
    const RtsCachedTest *before = on_parent(commit, test);
    if (before != NULL && before->is_flaky)
        rts_test_set_add(runner->baseline.flaky, test);
    if (before != NULL && before->has_varying_output)
        rts_test_set_add(runner->varying_output, test);
    if (before != NULL && before->writes)
        rts_test_set_add(runner->writers, test);
}

static gboolean run_with_output(RtsRunner *runner, RtsScrutiny scrutiny, const RtsTestSet *tests, RtsOutcome *outcomes,
                                GError **error)
{
    RtsDispatch dispatch = rts_baseline_watching(runner, scrutiny, outcomes);
    dispatch.pass.oracle.stdout_text |= dispatch.pass.oracle.verdict;
    if (!rts_dispatch_run_in(&dispatch, RTS_LAUNCH_FRESH, tests, error))
        return FALSE;
    for (RTS_EACH_TEST(test, tests))
        if (outcomes[test].blind_spot != NULL)
            rts_baseline_give_up_watching(&dispatch, test, outcomes[test].blind_spot);
    return TRUE;
}

/* The first plain run gives the expected outcome. One that the watched run contradicts is watched again later. */
static void compare_run(RtsRunner *runner, guint test, const RtsOutcome *outcome, gboolean is_first,
                        RtsTestSet *doubted)
{
    RtsOutcome *expected = &runner->expected[test];
    if (!ends_alike(expected, outcome))
        rts_test_set_add(is_first ? doubted : runner->baseline.flaky, test);
    else if (expected->output != outcome->output)
        rts_test_set_add(runner->varying_output, test);
    if (is_first)
        *expected = *outcome;
}

static gboolean repeat(const Commit *commit, RtsTestSet *due, RtsTestSet *doubted, GError **error)
{
    RtsRunner *runner = commit->runner;
    const gint64 first_run_end = g_get_real_time();
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    for (guint runs = 1; rts_test_set_count(due) > 0; runs++) {
        if (!run_with_output(runner, RTS_RUN_PLAIN, due, outcomes, error))
            return FALSE;
        for (RTS_EACH_TEST(test, due)) {
            compare_run(runner, test, &outcomes[test], runs == 1, doubted);
            const gboolean is_affordable = runs < RTS_AGREEING_RUNS && runs * outcomes[test].seconds < SPARE_SECONDS;
            const gboolean goes_on = runs < LEAST_RUNS || (is_affordable && has_changed(commit, test));
            if (!goes_on || outcomes[test].end == RTS_END_TIME)
                rts_test_set_remove(due, test);
        }
        for (RTS_EACH_TEST(test, due))
            if (runs + 1 == LEAST_RUNS && has_changed(commit, test))
                rts_await_next_second(first_run_end);
    }
    return TRUE;
}

static gboolean run_tests(const Commit *commit, GError **error)
{
    RtsRunner *runner = commit->runner;
    g_autoptr(RtsTestSet) due = rts_test_set_new(runner->pool_size), doubted = rts_test_set_new(runner->pool_size);
    rts_test_set_fill(due);
    for (guint test = 0; test < runner->pool_size; test++)
        inherit(commit, test);
    rts_baseline_set_first_limits(runner);
    if (!run_with_output(runner, RTS_RUN_WATCHED, due, runner->expected, error))
        return FALSE;
    for (guint test = 0; test < runner->pool_size; test++) {
        const RtsCachedTest *before = on_parent(commit, test);
        RtsOutcome *outcome = &runner->expected[test];
        if (before != NULL && !has_changed(commit, test)) {
            outcome->has_crashed = before->outcome.has_crashed;
            rts_test_set_remove(due, test);
        } else if (outcome->end == RTS_END_EXIT && (outcome->code != 0 || !runner->subject->oracle.verdict)) {
            rts_test_set_add(doubted, test); /* a followed run shows whether its programs could be loaded */
        }
    }
    if (!repeat(commit, due, doubted, error))
        return FALSE;
    for (guint test = 0; test < runner->pool_size; test++)
        rts_baseline_expect(runner, test);
    return rts_baseline_watch(runner, doubted, error);
}

const RtsBaseline *rts_runner_run_commit(RtsRunner *runner, GBytes *parent, const guint *parent_tests,
                                         RtsTestSet *changed, GByteArray *symptoms, GError **error)
{
    guint count = 0;
    const Commit commit = {runner, parent != NULL ? rts_baseline_cache_read(parent, &count) : NULL, parent_tests};
    if (parent != NULL && commit.parent == NULL) {
        rts_fail(error, RTS_ERROR_STORE, "%s: the outcomes of the commit before are damaged", runner->subject->name);
        return NULL;
    }
    if (!run_tests(&commit, error))
        return NULL;
    for (guint test = 0; test < runner->pool_size; test++) {
        if (!has_changed(&commit, test))
            continue;
        rts_test_set_add(changed, test);
        const RtsSymptom symptom =
            rts_symptom_of(runner, test, &on_parent(&commit, test)->outcome, &runner->expected[test]);
        g_byte_array_append(symptoms, &(guint8){(guint8)symptom}, 1);
    }
    return &runner->baseline;
}
