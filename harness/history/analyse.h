/* Counts what a timeline holds, by session and by test, into the tables of results/history/schema.h. */
#pragma once

#include "core/database.h"
#include "harness/history/settings.h"

/* Also notes the settings that readers of the results must know. */
gboolean rts_history_analyse(const RtsTimeline *timeline, const RtsHistorySettings *settings, sqlite3 *database,
                             GError **error);
