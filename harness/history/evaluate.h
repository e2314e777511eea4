/* Replays every technique with every seed, and stores what it measures in the tables of results/history/schema.h. */
#pragma once

#include "core/database.h"
#include "harness/history/settings.h"

/* Bits that say what to measure. */
typedef enum {
    RTS_EVALUATE_SCENARIOS = 1, /* Table III */
    RTS_EVALUATE_CURVE = 2,     /* Figure 6 */
    RTS_EVALUATE_SLIDING = 4,   /* at the settings' share: each metric, and Figure 7 */
    RTS_EVALUATE_ALL = 7,
} RtsEvaluationParts;

gboolean rts_history_evaluate(const RtsTimeline *timeline, const RtsHistorySettings *settings, RtsEvaluationParts parts,
                              guint jobs, sqlite3 *database, GError **error);

/* Refuses a budget in time for a history without durations. */
gboolean rts_budget_check(RtsBudgetKind kind, gboolean timed, GError **error);
