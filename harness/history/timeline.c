#include "harness/history/timeline.h"

#include "core/error.h"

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

/* For each test, the number of sessions up to its last one with a cell that is not X. */
static guint *find_ends(const RtsHistory *history)
{
    guint *ends = g_new0(guint, history->tests->len);
    for (guint i = 0; i < history->sessions->len; i++) {
        const guint8 *statuses = rts_history_session(history, i)->statuses;
        for (guint test = 0; test < history->tests->len; test++)
            if (statuses[test] > RTS_STATUS_NOT_ALIVE)
                ends[test] = i + 1;
    }
    return ends;
}

GPtrArray *rts_history_statuses(const RtsHistory *history)
{
    g_autofree guint *ends = find_ends(history);
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    const guint8 *previous = NULL;
    for (guint i = 0; i < history->sessions->len; i++) {
        guint8 *row = g_memdup2(rts_history_session(history, i)->statuses, history->tests->len);
        for (guint test = 0; test < history->tests->len; test++)
            if (row[test] == RTS_STATUS_UNKNOWN)
                row[test] = previous != NULL && rts_status_is_alive(previous[test]) && i < ends[test]
                                ? RTS_STATUS_NULL
                                : RTS_STATUS_NOT_ALIVE;
        g_ptr_array_add(rows, row);
        previous = row;
    }
    return rows;
}

/* Leaves *index alone if name is NULL. */
static gboolean find_session(const RtsHistory *history, const char *name, guint *index, GError **error)
{
    for (guint i = 0; name != NULL && i < history->sessions->len; i++)
        if (g_str_equal(rts_history_session(history, i)->name, name)) {
            *index = i;
            return TRUE;
        }
    return name == NULL || rts_fail(error, RTS_ERROR_INPUT, "no session '%s'; the history runs from '%s' to '%s'", name,
                                    rts_history_session(history, 0)->name,
                                    rts_history_session(history, history->sessions->len - 1)->name);
}

static gboolean is_excluded(const char *name, char **patterns)
{
    for (; patterns != NULL && *patterns != NULL; patterns++)
        if (g_pattern_match_simple(*patterns, name))
            return TRUE;
    return FALSE;
}

static void filter_tests(RtsTimeline *timeline, const RtsPreparation *preparation)
{
    g_autofree guint *runs = g_new0(guint, timeline->test_count);
    for (guint i = 0; i < timeline->stage_count; i++)
        for (guint test = 0; test < timeline->test_count; test++)
            runs[test] += (guint)rts_status_is_verdict(timeline->stages[i].statuses[test]);
    for (guint test = 0; test < timeline->test_count; test++) {
        if (runs[test] >= preparation->least_runs &&
            !is_excluded(timeline->history->tests->pdata[test], preparation->excluded))
            continue;
        timeline->dropped_tests++;
        for (guint i = 0; i < timeline->stage_count; i++)
            timeline->stages[i].statuses[test] = RTS_STATUS_NOT_ALIVE;
    }
}

static void filter_sessions(RtsTimeline *timeline, double most_nulls)
{
    guint kept = 0;
    for (guint i = 0; i < timeline->stage_count; i++) {
        RtsStage stage = timeline->stages[i];
        guint verdicts = 0;
        for (guint test = 0; test < timeline->test_count; test++) {
            stage.alive_count += (guint)rts_status_is_alive(stage.statuses[test]);
            verdicts += (guint)rts_status_is_verdict(stage.statuses[test]);
        }
        stage.null_count = stage.alive_count - verdicts;
        if (verdicts > 0 && (double)stage.null_count / stage.alive_count <= most_nulls)
            timeline->stages[kept++] = stage;
        else
            g_free(stage.statuses);
    }
    timeline->stage_count = kept;
}

/* failed_last holds each test's most recent verdict; before the first, that is a pass. */
static void patch_stage(RtsStage *stage, guint test_count, RtsPatching patching, guint8 *failed_last)
{
    guint *tests = g_new(guint, stage->alive_count);
    guint *fails = g_new(guint, stage->alive_count);
    for (guint test = 0, count = 0; test < test_count; test++) {
        const RtsStatus status = stage->statuses[test];
        if (!rts_status_is_alive(status))
            continue;
        tests[count++] = test;
        if (rts_status_is_verdict(status) || patching == RTS_PATCH_NON_FAULTY)
            failed_last[test] = status == RTS_STATUS_FAILED;
        if (failed_last[test]) {
            fails[stage->fail_count++] = test;
            stage->patched_fails += status != RTS_STATUS_FAILED;
        }
    }
    stage->alive = tests;
    stage->fails = g_renew(guint, fails, stage->fail_count);
}

static void patch(RtsTimeline *timeline, RtsPatching patching)
{
    g_autofree guint8 *failed_last = g_new0(guint8, timeline->test_count);
    for (RtsStage *stage = timeline->stages; stage < timeline->stages + timeline->stage_count; stage++) {
        patch_stage(stage, timeline->test_count, patching, failed_last);
        timeline->fail_count += stage->fail_count;
        timeline->patched_fails += stage->patched_fails;
        timeline->timed |= stage->session->durations != NULL;
    }
}

static void expect_costs(RtsTimeline *timeline)
{
    g_autofree RtsCosts *costs = rts_costs_new(timeline->test_count);
    for (RtsStage *stage = timeline->stages; stage < timeline->stages + timeline->stage_count; stage++) {
        stage->costs = rts_costs_expect(costs, stage->alive, stage->alive_count, &stage->total_cost);
        rts_costs_learn(costs, stage->session, stage->alive, stage->alive_count);
    }
}

RtsTimeline *rts_timeline_new(const RtsHistory *history, const RtsPreparation *preparation, GError **error)
{
    guint first = 0, last = history->sessions->len - 1;
    if (!find_session(history, preparation->from, &first, error) ||
        !find_session(history, preparation->to, &last, error))
        return NULL;
    g_autoptr(RtsTimeline) timeline = g_new0(RtsTimeline, 1);
    timeline->history = history;
    timeline->test_count = history->tests->len;
    timeline->stages = g_new(RtsStage, history->sessions->len);
    g_autoptr(GPtrArray) rows = rts_history_statuses(history);
    for (guint i = first; i <= last; i++)
        timeline->stages[timeline->stage_count++] =
            (RtsStage){.session = rts_history_session(history, i), .statuses = g_steal_pointer(&rows->pdata[i])};

    filter_tests(timeline, preparation);
    filter_sessions(timeline, preparation->most_nulls);
    if (timeline->stage_count == 0) {
        rts_fail(error, RTS_ERROR_INPUT, "no test that passed or failed is left after filtering");
        return NULL;
    }
    patch(timeline, preparation->patching);
    if (timeline->timed)
        expect_costs(timeline);
    return g_steal_pointer(&timeline);
}

void rts_timeline_free(RtsTimeline *timeline)
{
    for (RtsStage *stage = timeline->stages; stage < timeline->stages + timeline->stage_count; stage++) {
        g_free(stage->statuses);
        g_free(stage->fails);
        g_free(stage->alive);
        g_free(stage->costs);
    }
    g_free(timeline->stages);
    g_free(timeline);
}
