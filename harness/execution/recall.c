/*
 * Taking up the base's runs from an earlier process. Much that a test may depend on is in no cache's key, such as the
 * system's libraries, so no test reveals a version before the base has ended as expected in this process too.
 */
#include "harness/execution/recall.h"

#include "core/error.h"

enum { FORMAT = 1 };

/* One for each test, and then their hash. Only the executable that wrote them reads them. */
typedef struct {
    RtsHash digest;
    RtsUsage used;
    double seconds;
    gint32 end, code, way, is_varying;
    guint32 steady_runs, base_runs;
} Memory;

GBytes *rts_runner_save_base(const RtsRunner *runner)
{
    const gsize size = runner->pool_size * sizeof(Memory);
    Memory *memories = g_malloc(size + sizeof(RtsHash));
    for (guint test = 0; test < runner->pool_size; test++) {
        const RtsOutcome *outcome = &runner->expected[test];
        memories[test] = (Memory){outcome->digest,
                                  outcome->used,
                                  outcome->seconds,
                                  (gint32)outcome->end,
                                  outcome->code,
                                  (gint32)runner->ways[test],
                                  rts_test_set_contains(runner->baseline.flaky, test),
                                  runner->steady_runs[test],
                                  runner->base_runs[test]};
    }
    const RtsHash hash = rts_hash_bytes(FORMAT, memories, size);
    memcpy(memories + runner->pool_size, &hash, sizeof hash);
    return g_bytes_new_take(memories, size + sizeof hash);
}

const RtsBaseline *rts_runner_recall_base(RtsRunner *runner, GBytes *saved, const RtsTestSet *varying)
{
    const gsize size = runner->pool_size * sizeof(Memory);
    const Memory *memories = g_bytes_get_data(saved, NULL);
    if (g_bytes_get_size(saved) != size + sizeof(RtsHash) ||
        memcmp(memories + runner->pool_size, &(RtsHash){rts_hash_bytes(FORMAT, memories, size)}, sizeof(RtsHash)) != 0)
        return NULL;
    for (guint test = 0; test < runner->pool_size; test++) {
        const Memory *memory = &memories[test];
        runner->expected[test] = (RtsOutcome){.end = (RtsEnd)memory->end,
                                              .code = memory->code,
                                              .digest = memory->digest,
                                              .used = memory->used,
                                              .seconds = memory->seconds};
        rts_baseline_expect(runner, test);
        runner->ways[test] = (RtsLaunchMode)memory->way;
        runner->steady_runs[test] = memory->steady_runs;
        runner->base_runs[test] = memory->base_runs;
        if (memory->is_varying || rts_test_set_contains(varying, test))
            rts_test_set_add(runner->baseline.flaky, test);
        else if (memory->end != RTS_END_TIME)
            rts_test_set_add(runner->unchecked, test);
    }
    return &runner->baseline;
}

gboolean rts_recall_check(RtsRunner *runner, const RtsTestSet *tests, GError **error)
{
    g_autoptr(RtsTestSet) due = rts_test_set_new(runner->pool_size);
    g_mutex_lock(&runner->lock);
    rts_test_set_intersect(due, tests, runner->unchecked);
    g_mutex_unlock(&runner->lock);
    if (rts_test_set_count(due) == 0)
        return TRUE;
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, runner->pool_size);
    const RtsCrew crew = {
        runner,
        RTS_ANY_WORKER,
        {.build = runner->base, .way = runner->fastest_way, .limits = runner->long_limits, .outcomes = outcomes}};
    if (!rts_crew_run_to_end(&crew, due, error))
        return FALSE;
    g_autoptr(RtsTestSet) differing = rts_crew_differing(&crew, due);
    if (rts_test_set_count(differing) > 0)
        return rts_fail(error, RTS_ERROR_STALE, "%s: the base no longer ends test %u as it did", runner->subject->name,
                        rts_test_set_next(differing, 0) + 1);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    rts_test_set_remove_all(runner->unchecked, due);
    return TRUE;
}
