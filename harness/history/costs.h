/* What a test is expected to take: the mean of its earlier durations. Tonight's own could betray a verdict. */
#pragma once

#include "harness/history/history.h"

/* Free it with g_free. */
typedef struct RtsCosts RtsCosts;
RtsCosts *rts_costs_new(guint test_count);

/* Takes in the durations that the session has for these tests. */
void rts_costs_learn(RtsCosts *costs, const RtsSession *session, const guint *tests, guint count);

/* One cost for each of the tests, which the caller frees. A test never timed costs the mean of all durations, or 1. */
float *rts_costs_expect(const RtsCosts *costs, const guint *tests, guint count, double *total);
