/* Judging a version. Its tests run in the fastest mode that they allow, and fresh processes check a sample. */
#include "harness/execution/policy/flaky.h"
#include "harness/execution/policy/time_outs.h"

enum {
    LEAST_SAMPLE = 5, /* of the tests that seem to reveal the version, and as many of the others */
    TESTS_PER_FURTHER_SAMPLE = 2000,
};

static RtsTestSet *draw_sample(const RtsDispatch *dispatch, const RtsTestSet *tests, gsl_rng *random)
{
    g_autoptr(RtsTestSet) agreeing = rts_test_set_new(tests->pool_size);
    for (RTS_EACH_TEST(test, tests))
        if (dispatch->pass.outcomes[test].mode != RTS_LAUNCH_FRESH)
            rts_test_set_add(agreeing, test);
    g_autoptr(RtsTestSet) differing = rts_dispatch_differing(dispatch, agreeing);
    rts_test_set_remove_all(agreeing, differing);
    RtsTestSet *sample = rts_test_set_new(tests->pool_size);
    const guint size = LEAST_SAMPLE + tests->pool_size / TESTS_PER_FURTHER_SAMPLE;
    rts_tests_add_sample(sample, agreeing, size, random);
    rts_tests_add_sample(sample, differing, size, random);
    return sample;
}

/* Sets *holds to whether fresh processes give the same verdicts, leaving aside the tests that vary on the base. */
static gboolean check_sample(const RtsDispatch *dispatch, const RtsTestSet *tests, gsl_rng *random, gboolean *holds,
                             GError **error)
{
    RtsRunner *runner = dispatch->runner;
    g_autoptr(RtsTestSet) sample = draw_sample(dispatch, tests, random);
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    RtsDispatch checking = *dispatch;
    checking.pass.outcomes = outcomes;
    checking.pass.limits = runner->long_limits;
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

/* Each version has a sample of its own, which follows from what it does. */
static gsl_rng *random_for(const RtsDispatch *dispatch, const RtsTestSet *tests)
{
    g_autoptr(RtsTestSet) differing = rts_dispatch_differing(dispatch, tests);
    const RtsHash seed = rts_hash_bytes(0, differing->words, rts_test_set_byte_count(tests->pool_size));
    return rts_random_new(seed, "fresh sample", NULL);
}

static gboolean run_version(RtsDispatch *dispatch, RtsTestSet *tests, GError **error)
{
    for (;; dispatch->pass.mode--) {
        if (!rts_dispatch_run(dispatch, tests, error))
            return FALSE;
        g_autoptr(gsl_rng) random = random_for(dispatch, tests);
        gboolean holds = FALSE;
        if (!rts_time_outs_confirm(dispatch, tests, random, error) ||
            !check_sample(dispatch, tests, random, &holds, error))
            return FALSE;
        if (holds)
            return TRUE;
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dispatch->runner->lock);
        dispatch->runner->counts.slowed_versions += dispatch->pass.mode == dispatch->runner->fastest_mode;
    }
}

RtsTestSet *rts_runner_judge(RtsRunner *runner, const RtsBuild *version, G_GNUC_UNUSED GByteArray *symptoms,
                             GError **error)
{
    g_autoptr(RtsTestSet) tests = rts_test_set_new(runner->pool_size);
    g_autoptr(RtsTestSet) flaky = rts_runner_flaky(runner);
    rts_test_set_fill(tests);
    rts_test_set_remove_all(tests, flaky);
    g_autofree RtsOutcome *outcomes = g_new0(RtsOutcome, runner->pool_size);
    RtsDispatch dispatch = {
        runner,
        RTS_ANY_WORKER,
        {.build = version, .mode = runner->fastest_mode, .limits = runner->short_limits, .outcomes = outcomes}};
    if (!run_version(&dispatch, tests, error))
        return NULL;
    g_autoptr(RtsTestSet) revealing = rts_dispatch_differing(&dispatch, tests);
    return rts_baseline_check_cached(runner, revealing, error) && rts_flaky_exclude(&dispatch, revealing, error)
               ? g_steal_pointer(&revealing)
               : NULL;
}
