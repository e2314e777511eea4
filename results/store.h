/* A RESULTS folder: its database, the settings that produced it, and the lock that keeps two runs apart. */
#pragma once

#include "core/database.h"

typedef struct {
    char *folder;
    sqlite3 *database;
    int lock;
} RtsResults;

/*
 * Makes the folder and the database where they are missing, a new database with the study's `schema` beside the tables
 * `setting` and `failure`. Waits while another process holds the folder.
 */
RtsResults *rts_results_open(const char *folder, const char *study, const char *schema, GError **error);

/* For reading only; results that are not finished are refused. `exclusive` holds the folder as a run does. */
RtsResults *rts_results_open_finished(const char *folder, gboolean exclusive, GError **error);

void rts_results_close(RtsResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsResults, rts_results_close)

/* A setting's value, or "". The caller frees it. */
char *rts_setting_get(sqlite3 *database, const char *name);
gboolean rts_setting_is(sqlite3 *database, const char *name, const char *value);
gboolean rts_setting_put(sqlite3 *database, const char *name, const char *value, GError **error);

/* Notes a part of the experiment that is missing from the results, such as a version that does not build. */
gboolean rts_failure_add(sqlite3 *database, const char *part, const char *message, GError **error);

/* "calc v3, calc v7", or "" if nothing failed. The caller frees it. */
char *rts_failure_list(sqlite3 *database);
