/* Sentences made from the numbers of a history experiment. */
#pragma once

#include "results/table.h"

typedef enum {
    RTS_HISTORY_BASIS,     /* whether the history is synthetic, and how many fails were patched in */
    RTS_HISTORY_METHOD,    /* that, and forwarding, the budget's unit and the seeds */
    RTS_HISTORY_SCENARIOS, /* what each means */
    RTS_HISTORY_SHARE,     /* that of the metrics */
} RtsHistoryNote;

/* The caller frees it. */
char *rts_history_note(sqlite3 *database, RtsHistoryNote note, GError **error);
gboolean rts_history_add_note(RtsTable *table, sqlite3 *database, RtsHistoryNote note, GError **error);

GStrv rts_history_findings(sqlite3 *database, GError **error);
