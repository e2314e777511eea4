/* Taking up the base's runs from an earlier process. Whoever keeps them checks the base's dependencies first. */
#include "harness/execution/policy/dispatch.h"

enum { FORMAT = 2 };

/* One for each test, and then their hash. Only the executable that wrote them reads them. */
typedef struct {
    RtsHash digest;
    RtsUsage used;
    double seconds;
    gint32 end, code, mode, is_flaky, has_crashed, verdict, writes;
    guint32 left_files, agreeing_runs, base_runs;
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
                                 outcome->has_crashed,
                                 (gint32)outcome->verdict,
                                 rts_test_set_contains(runner->writers, test),
                                 outcome->left_files,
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
                                              .verdict = (RtsVerdict)entry->verdict,
                                              .used = entry->used,
                                              .seconds = entry->seconds,
                                              .left_files = entry->left_files,
                                              .has_crashed = entry->has_crashed};
        rts_baseline_expect(runner, test);
        runner->modes[test] = (RtsLaunchMode)entry->mode;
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
