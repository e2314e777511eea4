/*
 * Taking up the base's runs from an earlier process: an entry for each test, and then their hash. Only the executable
 * that wrote them reads them, and whoever keeps them checks the base's dependencies first.
 */
#include "harness/execution/policy/baseline.h"

GBytes *rts_runner_save_base(const RtsRunner *runner)
{
    const gsize size = runner->pool_size * sizeof(RtsCachedTest);
    RtsCachedTest *entries = g_malloc0(size + sizeof(RtsHash));
    for (guint test = 0; test < runner->pool_size; test++) {
        entries[test] = (RtsCachedTest){runner->expected[test],
                                        runner->modes[test],
                                        rts_test_set_contains(runner->baseline.flaky, test),
                                        rts_test_set_contains(runner->varying_output, test),
                                        rts_test_set_contains(runner->writers, test),
                                        runner->agreeing_runs[test],
                                        runner->base_runs[test]};
        entries[test].outcome.blind_spot = NULL;
    }
    const RtsHash hash = rts_hash_bytes(0, entries, size);
    memcpy(entries + runner->pool_size, &hash, sizeof hash);
    return g_bytes_new_take(entries, size + sizeof hash);
}

const RtsCachedTest *rts_baseline_cache_read(GBytes *saved, guint *count)
{
    const RtsCachedTest *entries = g_bytes_get_data(saved, NULL);
    *count = (guint)(g_bytes_get_size(saved) / sizeof *entries);
    const gsize size = *count * sizeof *entries;
    if (g_bytes_get_size(saved) != size + sizeof(RtsHash))
        return NULL;
    const RtsHash hash = rts_hash_bytes(0, entries, size);
    return memcmp(entries + *count, &hash, sizeof hash) == 0 ? entries : NULL;
}

const RtsBaseline *rts_runner_recall_base(RtsRunner *runner, GBytes *saved, const RtsTestSet *flaky)
{
    guint count = 0;
    const RtsCachedTest *entries = rts_baseline_cache_read(saved, &count);
    if (entries == NULL || count != runner->pool_size)
        return NULL;
    for (guint test = 0; test < runner->pool_size; test++) {
        const RtsCachedTest *entry = &entries[test];
        runner->expected[test] = entry->outcome;
        rts_baseline_expect(runner, test);
        runner->modes[test] = entry->mode;
        runner->agreeing_runs[test] = entry->agreeing_runs;
        runner->base_runs[test] = entry->base_runs;
        if (entry->writes)
            rts_test_set_add(runner->writers, test);
        if (entry->is_flaky || rts_test_set_contains(flaky, test))
            rts_test_set_add(runner->baseline.flaky, test);
    }
    rts_baseline_warn(runner);
    return &runner->baseline;
}
