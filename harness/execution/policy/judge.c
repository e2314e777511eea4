/*
 * Judging a version. Its tests run watched, in the fastest mode that they allow, and fresh processes check a sample. A
 * test reveals the version only if it also differs in a plain run, or in process, where watching cannot disturb it.
 */
#include "harness/execution/policy/flaky.h"

#include <gsl/gsl_randist.h>

#include "core/random.h"
#include "harness/execution/policy/baseline.h"

enum {
    LEAST_SAMPLE = 5, /* of the tests that seem to reveal the version, and as many of the others */
    TESTS_PER_FURTHER_SAMPLE = 2000,
};

static void add_sample(RtsTestSet *sample, const RtsTestSet *tests, guint size, gsl_rng *random)
{
    guint count = 0;
    g_autofree guint *members = rts_test_set_members(tests, &count);
    g_autofree guint *chosen = g_new(guint, size);
    if (count > 0)
        gsl_ran_choose(random, chosen, MIN(size, count), members, count, sizeof *members);
    for (guint i = 0; i < MIN(size, count); i++)
        rts_test_set_add(sample, chosen[i]);
}

/* Each version has a sample of its own, which follows from what it does. */
static RtsTestSet *draw_sample(const RtsDispatch *dispatch, const RtsTestSet *tests)
{
    g_autoptr(RtsTestSet) agreeing = rts_test_set_new(tests->pool_size);
    for (RTS_EACH_TEST(test, tests))
        if (dispatch->pass.outcomes[test].mode != RTS_LAUNCH_FRESH && dispatch->pass.outcomes[test].end != RTS_END_TIME)
            rts_test_set_add(agreeing, test);
    g_autoptr(RtsTestSet) differing = rts_dispatch_differing(dispatch, agreeing);
    rts_test_set_remove_all(agreeing, differing);
    const RtsHash seed = rts_hash_bytes(0, differing->words, rts_test_set_byte_count(tests->pool_size));
    g_autoptr(gsl_rng) random = rts_random_new(seed, "fresh sample", NULL);
    RtsTestSet *sample = rts_test_set_new(tests->pool_size);
    const guint size = LEAST_SAMPLE + tests->pool_size / TESTS_PER_FURTHER_SAMPLE;
    add_sample(sample, agreeing, size, random);
    add_sample(sample, differing, size, random);
    return sample;
}

/* Sets *holds to whether fresh processes give the same verdicts, leaving aside the tests that vary on the base. */
static gboolean check_sample(const RtsDispatch *dispatch, const RtsTestSet *tests, gboolean *holds, GError **error)
{
    RtsRunner *runner = dispatch->runner;
    g_autoptr(RtsTestSet) sample = draw_sample(dispatch, tests);
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    const RtsDispatch checking = rts_dispatch_again(dispatch, outcomes);
    if (!rts_dispatch_run_in(&checking, RTS_LAUNCH_FRESH, sample, error))
        return FALSE;
    for (RTS_EACH_TEST(test, sample)) {
        const RtsHash expected = runner->expected[test].digest;
        if ((outcomes[test].digest == expected) == (dispatch->pass.outcomes[test].digest == expected))
            rts_test_set_remove(sample, test);
    }
    if (rts_test_set_count(sample) > 0 &&
        !rts_flaky_repeat_base(runner, dispatch->worker, RTS_LAUNCH_FRESH, sample, RTS_AGREEING_RUNS, error))
        return FALSE;
    *holds = rts_test_set_count(sample) == 0;
    return TRUE;
}

/* A test that could not be watched on the base is not tried again. */
static gboolean run_once(const RtsDispatch *dispatch, const RtsTestSet *tests, GError **error)
{
    g_autoptr(RtsTestSet) watched = rts_test_set_copy(tests), unwatched = rts_test_set_copy(tests);
    rts_test_set_remove_all(watched, dispatch->runner->baseline.unwatched);
    rts_test_set_remove_all(unwatched, watched);
    const RtsDispatch plain = rts_dispatch_again(dispatch, dispatch->pass.outcomes);
    if (!rts_dispatch_run(dispatch, watched, error) || !rts_dispatch_run(&plain, unwatched, error))
        return FALSE;
    for (RTS_EACH_TEST(test, tests))
        if (dispatch->pass.outcomes[test].blind_spot != NULL)
            rts_dispatch_note_blind_spot(dispatch, dispatch->pass.outcomes[test].blind_spot);
    return TRUE;
}

static gboolean run_version(RtsDispatch *dispatch, const RtsTestSet *tests, GError **error)
{
    for (;; dispatch->pass.mode--) {
        gboolean holds = FALSE;
        if (!run_once(dispatch, tests, error) || !check_sample(dispatch, tests, &holds, error))
            return FALSE;
        if (holds)
            return TRUE;
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dispatch->runner->lock);
        dispatch->runner->counts.slowed_versions += dispatch->pass.mode == dispatch->runner->fastest_mode;
    }
}

/* A test may differ because the loader could not start one of its programs, which a followed run makes an error. */
static gboolean check_loading(const RtsDispatch *dispatch, const RtsTestSet *differing, GError **error)
{
    g_autoptr(RtsTestSet) due = rts_test_set_new(differing->pool_size);
    for (RTS_EACH_TEST(test, differing))
        if (dispatch->pass.outcomes[test].mode != RTS_LAUNCH_IN_PROCESS &&
            dispatch->pass.outcomes[test].end == RTS_END_EXIT)
            rts_test_set_add(due, test);
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, differing->pool_size);
    RtsDispatch followed = rts_dispatch_again(dispatch, outcomes);
    followed.pass.scrutiny = RTS_RUN_FOLLOWED;
    return rts_dispatch_run_in(&followed, RTS_LAUNCH_FRESH, due, error);
}

RtsTestSet *rts_runner_able_tests(RtsRunner *runner)
{
    RtsTestSet *tests = rts_test_set_new(runner->pool_size);
    g_autoptr(RtsTestSet) flaky = rts_runner_flaky(runner);
    for (guint test = 0; test < runner->pool_size; test++)
        if (runner->expected[test].verdict == RTS_VERDICT_PASS && !rts_test_set_contains(flaky, test))
            rts_test_set_add(tests, test);
    return tests;
}

RtsTestSet *rts_runner_compare(RtsRunner *runner, const RtsBuild *version, GError **error)
{
    g_autoptr(RtsTestBed) bed = rts_test_bed_new(runner, version, runner->pool, error);
    if (bed == NULL)
        return NULL;
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    const RtsDispatch dispatch = rts_dispatch_new(runner, bed, outcomes);
    g_autoptr(RtsTestSet) tests = rts_runner_able_tests(runner);
    return rts_dispatch_run_in(&dispatch, RTS_LAUNCH_FRESH, tests, error) ? rts_dispatch_differing(&dispatch, tests)
                                                                          : NULL;
}

RtsTestSet *rts_runner_judge(RtsRunner *runner, const RtsBuild *version, const RtsPool *own_pool, GByteArray *symptoms,
                             GError **error)
{
    g_autoptr(RtsTestBed) own_bed = NULL;
    if (version != runner->base->build) {
        own_bed = rts_test_bed_new(runner, version, own_pool != NULL ? own_pool : runner->pool, error);
        if (own_bed == NULL)
            return NULL;
    }
    g_autofree RtsOutcome *outcomes = g_new0(RtsOutcome, runner->pool_size);
    RtsDispatch dispatch = rts_dispatch_new(runner, own_bed != NULL ? own_bed : runner->base, outcomes);
    g_autoptr(RtsTestSet) tests = rts_runner_able_tests(runner);
    g_autofree RtsUsage *limits = g_new(RtsUsage, runner->pool_size);
    for (RTS_EACH_TEST(test, tests)) {
        const RtsInvocation *own = dispatch.pass.invocations->tests[test];
        if (own != NULL)
            limits[test] = rts_baseline_limits(runner, test, own->test);
        else
            rts_test_set_remove(tests, test);
    }
    dispatch.pass.limits = limits;
    dispatch.pass.scrutiny = RTS_RUN_WATCHED;
    if (!run_version(&dispatch, tests, error))
        return NULL;
    g_autoptr(RtsTestSet) revealing = rts_dispatch_differing(&dispatch, tests);
    if (!check_loading(&dispatch, revealing, error) || !rts_flaky_exclude(&dispatch, revealing, error))
        return NULL;
    for (RTS_EACH_TEST(test, revealing))
        if (symptoms != NULL)
            g_byte_array_append(
                symptoms, &(guint8){(guint8)rts_symptom_of(runner, test, &runner->expected[test], &outcomes[test])}, 1);
    return g_steal_pointer(&revealing);
}
