/* Running a probed build. A test that a faster mode could not bring to its end starts over with an empty trace. */
#include "harness/execution/policy/dispatch.h"

/* What probes may cost, beyond the limits of a version. */
enum { TIME_FACTOR = 20, MEMORY_FACTOR = 4 };

typedef struct {
    const RtsOutcome *expected;
    RtsOutcome *outcomes;
    RtsTraceReader reader;
    gpointer data;
} Tracing;

static gboolean hand_over(guint test, guint8 *trace, gpointer data)
{
    const Tracing *tracing = data;
    RtsOutcome *outcome = &tracing->outcomes[test];
    const gboolean ended =
        outcome->end == RTS_END_EXIT || (outcome->end == RTS_END_SIGNAL && outcome->mode != RTS_LAUNCH_IN_PROCESS);
    const gboolean faithful = ended && outcome->digest == tracing->expected[test].digest && !outcome->lost_trace &&
                              outcome->blind_spot == NULL;
    if (!ended && outcome->mode != RTS_LAUNCH_FRESH) {
        outcome->end = RTS_END_NONE;
        return FALSE;
    }
    tracing->reader(test, trace, faithful, tracing->data);
    return TRUE;
}

gboolean rts_runner_trace(RtsRunner *runner, const RtsBuild *probed, const RtsTestSet *tests,
                          const RtsTraceShape *shape, RtsTraceReader reader, gpointer data, GError **error)
{
    g_autoptr(RtsTestBed) bed = rts_test_bed_new(runner, probed, runner->pool, error);
    if (bed == NULL)
        return FALSE;
    g_autoptr(RtsTestSet) all = rts_test_set_new(runner->pool_size);
    rts_test_set_fill(all);
    g_autofree RtsOutcome *outcomes = g_new0(RtsOutcome, runner->pool_size);
    g_autofree RtsUsage *limits = g_memdup2(runner->limits, runner->pool_size * sizeof *limits);
    for (guint test = 0; test < runner->pool_size; test++) {
        limits[test].cpu *= runner->expected[test].end == RTS_END_TIME ? 1 : TIME_FACTOR;
        limits[test].duration *= TIME_FACTOR;
        limits[test].memory *= MEMORY_FACTOR;
    }
    Tracing tracing = {runner->expected, outcomes, reader, data};
    RtsDispatch dispatch = rts_dispatch_new(runner, bed, outcomes);
    dispatch.pass.limits = limits;
    dispatch.pass.scrutiny = RTS_RUN_WATCHED;
    dispatch.pass.trace_shape = *shape;
    dispatch.pass.traced = hand_over;
    dispatch.pass.data = &tracing;
    return rts_dispatch_run(&dispatch, tests != NULL ? tests : all, error);
}
