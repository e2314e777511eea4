/* A history as an experiment, and the same work for the commands that print one table. */
#pragma once

#include "harness/history/evaluate.h"

/* Reads the settings' sources, or makes the synthetic history. */
RtsHistory *rts_history_load(const RtsHistorySettings *settings, GError **error);

/* A database in memory with the history's analysis and those parts of its evaluation, which may be none. */
sqlite3 *rts_history_examine(const RtsHistorySettings *settings, RtsEvaluationParts parts, guint jobs, GError **error);

/* Leaves in the folder what `rtslab run` would for these settings. */
gboolean rts_history_report(RtsHistorySettings *settings, const char *folder, guint jobs, GError **error);
