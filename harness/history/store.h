/* An imported history: one SQLite file that grows night by night. docs/history.md has its tables. */
#pragma once

#include "harness/history/history.h"

/* Whether the file is an SQLite database at all; reading it says whether it is a history. */
gboolean rts_is_history_store(const char *path);

gboolean rts_history_store_read(RtsIntake *intake, const char *path, GError **error);

typedef struct {
    guint added, replaced, unchanged; /* sessions */
    guint64 cells[RTS_STATUS_COUNT];  /* of the added and replaced ones */
    guint tests, sessions;            /* in the store afterwards */
} RtsImportCounts;

typedef struct {
    gboolean replace;    /* else it is an error if the store has one of the sessions, with other results */
    gboolean keep_order; /* new sessions go last, whatever their names */
} RtsImportOptions;

/* Makes the store if it is missing. Either all sessions are added or none. */
gboolean rts_history_store_add(const char *path, const RtsHistory *history, RtsImportOptions options,
                               RtsImportCounts *counts, GError **error);
