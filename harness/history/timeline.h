/* A history made ready for analysis and replay, by filtering and patching (Augustsson 2012, section IV.B). */
#pragma once

#include "harness/history/history.h"

typedef enum { RTS_PATCH_MOST_RECENT, RTS_PATCH_NON_FAULTY } RtsPatching;

typedef struct {
    RtsPatching patching;
    const char *from; /* the first and the last session to keep, or NULL */
    const char *to;
    char **excluded;   /* patterns of the tests to drop, or NULL */
    guint least_runs;  /* a test with fewer verdicts is dropped */
    double most_nulls; /* a session with a greater share of nulls is dropped, as is one without a verdict */
} RtsPreparation;

#define RTS_DEFAULT_PREPARATION ((RtsPreparation){.least_runs = 1, .most_nulls = 1})

/* One session. */
typedef struct {
    const RtsSession *session;
    guint8 *statuses; /* by test, before patching; never unknown */
    guint alive_count;
    guint *alive; /* ascending */
    float *costs; /* of the alive tests; NULL unless the timeline is timed */
    double total_cost;
    guint null_count;
    guint fail_count;
    guint *fails;        /* after patching, ascending */
    guint patched_fails; /* how many of them were nulls */
} RtsStage;

typedef struct {
    const RtsHistory *history;
    guint test_count;
    guint stage_count;
    RtsStage *stages;
    guint dropped_tests; /* they keep their index, and are never alive */
    guint64 fail_count;
    guint64 patched_fails;
    gboolean timed; /* whether any duration is known */
} RtsTimeline;

/* The history must outlive the timeline. It is an error if nothing is left. */
RtsTimeline *rts_timeline_new(const RtsHistory *history, const RtsPreparation *preparation, GError **error);
void rts_timeline_free(RtsTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsTimeline, rts_timeline_free)

/* The status of each test in each session with none unknown: an array of rows, one for a session. */
GPtrArray *rts_history_statuses(const RtsHistory *history);

/* What a test is expected to take: the mean of its earlier durations, since its next could betray a verdict. */
typedef struct RtsCosts RtsCosts;
RtsCosts *rts_costs_new(guint test_count); /* free it with g_free */

/* Takes in the durations that the session has for these tests. */
void rts_costs_learn(RtsCosts *costs, const RtsSession *session, const guint *tests, guint count);

/* One cost for each of the tests, which the caller frees. A test never timed costs the mean of all durations, or 1. */
float *rts_costs_expect(const RtsCosts *costs, const guint *tests, guint count, double *total);
