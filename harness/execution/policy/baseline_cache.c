/*
 * Taking up the base's runs from an earlier process. Much that a test may depend on is in no cache's key, such as the
 * system's libraries, so no test reveals a version before the base has ended as expected in this process too.
 */
#include "harness/execution/policy/dispatch.h"

#include "core/error.h"

enum { FORMAT = 1 };

/* One for each test, and then their hash. Only the executable that wrote them reads them. */
typedef struct {
    RtsHash digest;
    RtsUsage used;
    double seconds;
    gint32 end, code, mode, is_flaky;
    guint32 agreeing_runs, base_runs;
} Cached;

GBytes *rts_runner_save_base(const RtsRunner *runner)
{
    const gsize size = runner->pool_size * sizeof(Cached);
    Cached *entries = g_malloc(size + sizeof(RtsHash));
    for (guint test = 0; test < runner->pool_size; test++) {
        const RtsOutcome *outcome = &runner->expected[test];
        entries[test] = (Cached){outcome->digest,
                                 outcome->used,
                                 outcome->seconds,
                                 (gint32)outcome->end,
                                 outcome->code,
                                 (gint32)runner->modes[test],
                                 rts_test_set_contains(runner->baseline.flaky, test),
                                 runner->agreeing_runs[test],
                                 runner->base_runs[test]};
    }
    const RtsHash hash = rts_hash_bytes(FORMAT, entries, size);
    memcpy(entries + runner->pool_size, &hash, sizeof hash);
    return g_bytes_new_take(entries, size + sizeof hash);
}

const RtsBaseline *rts_runner_recall_base(RtsRunner *runner, GBytes *saved, const RtsTestSet *flaky)
{
    const gsize size = runner->pool_size * sizeof(Cached);
    const Cached *entries = g_bytes_get_data(saved, NULL);
    if (g_bytes_get_size(saved) != size + sizeof(RtsHash) ||
        memcmp(entries + runner->pool_size, &(RtsHash){rts_hash_bytes(FORMAT, entries, size)}, sizeof(RtsHash)) != 0)
        return NULL;
    for (guint test = 0; test < runner->pool_size; test++) {
        const Cached *entry = &entries[test];
        runner->expected[test] = (RtsOutcome){.end = (RtsEnd)entry->end,
                                              .code = entry->code,
                                              .digest = entry->digest,
                                              .used = entry->used,
                                              .seconds = entry->seconds};
        rts_baseline_expect(runner, test);
        runner->modes[test] = (RtsLaunchMode)entry->mode;
        runner->agreeing_runs[test] = entry->agreeing_runs;
        runner->base_runs[test] = entry->base_runs;
        if (entry->is_flaky || rts_test_set_contains(flaky, test))
            rts_test_set_add(runner->baseline.flaky, test);
        else if (entry->end != RTS_END_TIME)
            rts_test_set_add(runner->unchecked, test);
    }
    return &runner->baseline;
}

gboolean rts_baseline_check_cached(RtsRunner *runner, const RtsTestSet *tests, GError **error)
{
    g_autoptr(RtsTestSet) due = rts_test_set_new(runner->pool_size);
    g_mutex_lock(&runner->lock);
    rts_test_set_intersect(due, tests, runner->unchecked);
    g_mutex_unlock(&runner->lock);
    if (rts_test_set_count(due) == 0)
        return TRUE;
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    const RtsDispatch dispatch = {
        runner,
        RTS_ANY_WORKER,
        {.build = runner->base, .mode = runner->fastest_mode, .limits = runner->long_limits, .outcomes = outcomes}};
    if (!rts_dispatch_run_to_end(&dispatch, due, error))
        return FALSE;
    g_autoptr(RtsTestSet) differing = rts_dispatch_differing(&dispatch, due);
    if (rts_test_set_count(differing) > 0)
        return rts_fail(error, RTS_ERROR_STALE, "%s: the base no longer ends test %u as it did", runner->subject->name,
                        rts_test_set_next(differing, 0) + 1);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    rts_test_set_remove_all(runner->unchecked, due);
    return TRUE;
}
