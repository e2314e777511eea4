#include "harness/history/costs.h"

typedef struct {
    double sum;
    double count;
} Mean;

struct RtsCosts {
    Mean all;
    Mean tests[];
};

RtsCosts *rts_costs_new(guint test_count)
{
    return g_malloc0(sizeof(RtsCosts) + test_count * sizeof(Mean));
}

static void add(Mean *mean, double duration)
{
    mean->sum += duration;
    mean->count++;
}

void rts_costs_learn(RtsCosts *costs, const RtsSession *session, const guint *tests, guint count)
{
    for (guint i = 0; i < count; i++) {
        const float duration = rts_session_duration(session, tests[i]);
        if (duration >= 0) {
            add(&costs->tests[tests[i]], duration);
            add(&costs->all, duration);
        }
    }
}

float *rts_costs_expect(const RtsCosts *costs, const guint *tests, guint count, double *total)
{
    float *expected = g_new(float, count);
    *total = 0;
    for (guint i = 0; i < count; i++) {
        const Mean *mean = costs->tests[tests[i]].count > 0 ? &costs->tests[tests[i]] : &costs->all;
        expected[i] = mean->count > 0 ? (float)(mean->sum / mean->count) : 1;
        *total += expected[i];
    }
    return expected;
}
