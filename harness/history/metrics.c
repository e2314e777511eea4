#include "harness/history/metrics.h"

#include <math.h>

/* A session's counts, or their sums over sessions. */
typedef struct {
    double alive, selected, fails, detected;
    double faulty, napfd; /* the sessions with a fail, and the sum of their NAPFD */
} Counts;

/* Counts the distinct tests that were marked within a sliding window. */
typedef struct {
    guint *last;    /* by test: 1 + the session of its last mark */
    guint *by_last; /* how many tests have each value of last */
    guint count;
} Distinct;

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static void slide(Distinct *distinct, guint session, guint width, const guint *marked, guint marked_count)
{
    const guint now = session + 1, gone = now > width ? now - width : 0;
    distinct->count -= distinct->by_last[gone];
    for (guint i = 0; i < marked_count; i++) {
        guint *last = &distinct->last[marked[i]];
        if (*last > gone)
            distinct->by_last[*last]--;
        else
            distinct->count++;
        *last = now;
    }
    distinct->by_last[now] = marked_count;
}

/* The sum of the detected fails' positions in the selection, from 1. Only the fails need sorting for that. */
static double sum_positions(const RtsReplayedSession *step)
{
    const RtsPicker *picker = step->picker;
    g_autofree RtsRank *detected = g_new(RtsRank, step->seen.fail_count);
    guint count = 0;
    for (guint i = 0; i < picker->count; i++)
        if (step->failing[step->stage->alive[rts_rank_index(picker->ranks[i])]])
            detected[count++] = picker->ranks[i];
    qsort(detected, count, sizeof *detected, rts_rank_compare);
    guint64 sum = 0;
    for (guint i = 0; i < picker->count; i++) {
        guint ahead = 0;
        for (guint end = count; ahead < end;) {
            const guint middle = (ahead + end) / 2;
            if (detected[middle] > picker->ranks[i])
                ahead = middle + 1;
            else
                end = middle;
        }
        sum += count - ahead; /* this test adds one to the position of each fail that is not ahead of it */
    }
    return (double)sum;
}

static double napfd(const RtsReplayedSession *step)
{
    if (step->seen.fail_count == 0)
        return 0;
    const double selected = step->picker->count, fails = step->fail_count, found = step->seen.fail_count / fails;
    return found - sum_positions(step) / (fails * selected) + found / (2 * selected);
}

static Counts add_step(Counts counts, const RtsReplayedSession *step, gboolean ordered)
{
    counts.alive += step->stage->alive_count;
    counts.selected += step->picker->count;
    counts.fails += step->fail_count;
    counts.detected += step->seen.fail_count;
    counts.faulty += step->fail_count > 0;
    counts.napfd += ordered ? napfd(step) : NAN;
    return counts;
}

/* A window's counts are the difference of two running sums. */
static RtsWindow measure_window(const Counts *before, const Counts *after, double fdr_bin)
{
    const double alive = after->alive - before->alive, selected = after->selected - before->selected;
    const double fails = after->fails - before->fails, detected = after->detected - before->detected;
    return (RtsWindow){
        .has_fail = fails > 0,
        .values[RTS_METRIC_FDR] = ratio(detected, fails),
        .values[RTS_METRIC_FDE] = ratio(detected, selected),
        .values[RTS_METRIC_TCSR] = ratio(selected, alive),
        .values[RTS_METRIC_FOQ] = ratio(fails - detected, alive - selected),
        .values[RTS_METRIC_FDR_BIN] = fdr_bin,
        .values[RTS_METRIC_NAPFD] = ratio(after->napfd - before->napfd, after->faulty - before->faulty),
    };
}

GArray *rts_windows_measure(const RtsReplayPlan *plan, guint width, gboolean ordered)
{
    const guint tests = plan->timeline->test_count, ends = plan->timeline->stage_count + 1;
    g_autofree Counts *sums = g_new0(Counts, ends);
    g_autofree guint *room = g_new0(guint, 2 * (tests + ends));
    Distinct failed = {.last = room, .by_last = room + tests};
    Distinct detected = {.last = room + tests + ends, .by_last = room + 2 * tests + ends};
    GArray *windows = g_array_new(FALSE, FALSE, sizeof(RtsWindow));
    g_autoptr(RtsReplay) replay = rts_replay_new(plan);
    for (const RtsReplayedSession *step = NULL; (step = rts_replay_next(replay)) != NULL;) {
        const guint session = step->seen.session, end = session + 1;
        sums[end] = add_step(sums[session], step, ordered);
        slide(&failed, session, width, step->fails, step->fail_count);
        slide(&detected, session, width, step->seen.failed, step->seen.fail_count);
        if (end >= width) {
            const RtsWindow window =
                measure_window(&sums[end - width], &sums[end], ratio(detected.count, failed.count));
            g_array_append_val(windows, window);
        }
    }
    return windows;
}

double rts_windows_mean(const GArray *windows, RtsMetric metric)
{
    double sum = 0, count = 0;
    for (guint i = 0; i < windows->len; i++) {
        const RtsWindow *window = &g_array_index(windows, RtsWindow, i);
        if (window->has_fail && !isnan(window->values[metric])) {
            sum += window->values[metric];
            count++;
        }
    }
    return ratio(sum, count);
}

double rts_windows_reaching(const GArray *windows, double fdr)
{
    double reaching = 0, count = 0;
    for (guint i = 0; i < windows->len; i++) {
        const RtsWindow *window = &g_array_index(windows, RtsWindow, i);
        count += window->has_fail;
        reaching += window->values[RTS_METRIC_FDR] >= fdr;
    }
    return ratio(reaching, count);
}

/* Gives up as soon as the risk would be too high even if all went well from there on. */
static gboolean is_safe(const RtsReplayPlan *plan, double risk, double miss)
{
    guint faulty = 0, bad = 0;
    guint64 fails_ahead = plan->timeline->fail_count;
    g_autoptr(RtsReplay) replay = rts_replay_new(plan);
    for (const RtsReplayedSession *step = NULL; (step = rts_replay_next(replay)) != NULL;) {
        const guint missed = step->fail_count - step->seen.fail_count;
        faulty += step->fail_count > 0;
        bad += missed > rts_share_of(miss, step->fail_count);
        fails_ahead -= step->stage->fail_count;
        /* A session that goes well uses up a fail, by detecting it. */
        const guint sessions_ahead = plan->timeline->stage_count - 1 - step->seen.session;
        const guint64 good_ahead = MIN(sessions_ahead, fails_ahead + missed);
        if (bad > rts_share_of(risk, (double)(faulty + good_ahead)))
            return FALSE;
    }
    return TRUE;
}

double rts_least_safe_share(const RtsReplayPlan *plan, double risk, double miss)
{
    if (plan->timeline->fail_count == 0)
        return NAN;
    /* The risk does not always fall as the share grows, so no bisection will do. */
    RtsReplayPlan tried = *plan;
    for (guint percent = 1; percent < 100; percent++) {
        tried.budget.amount = percent / 100.0;
        if (is_safe(&tried, risk, miss))
            return tried.budget.amount;
    }
    return 1;
}
