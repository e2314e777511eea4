/* Counts what a history holds, replays every technique with every seed, and stores what it measures. */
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

/* `parts` may be none. */
gboolean rts_history_evaluate(const RtsHistory *history, const RtsHistorySettings *settings, RtsEvaluationParts parts,
                              guint jobs, sqlite3 *database, GError **error);
