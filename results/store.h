/*
 * A RESULTS folder: its database, the settings that produced it, and the lock that keeps two runs apart. The setting
 * `state` is "unfinished" from before a run's first change until after its last, and `stamp` then says what the results
 * are of.
 *
 * All SQL on results is in this folder. Scripts are .sql files; a query stands beside the code that reads its rows.
 */
#pragma once

#include "results/table.h"

#define RTS_SELECTION_STUDY "selection"
#define RTS_HISTORY_STUDY "history"

/* The setting `shard` of results that are not split. */
#define RTS_WHOLE "1/1"

typedef struct {
    char *folder;
    sqlite3 *database;
    int lock;
} RtsResults;

/* Makes the folder and the study's tables where they are missing. Waits while another process holds the folder. */
RtsResults *rts_results_open(const char *folder, const char *study, GError **error);

/* The study's tables, in no file. */
sqlite3 *rts_results_temporary(const char *study, GError **error);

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

extern const RtsSentence rts_failure_summary, rts_failure_details;
extern const RtsNamedTable rts_table_settings;

/* Whether the query yields a row. So does one that fails: the fault then shows where the rows are read. */
gboolean rts_results_have(sqlite3 *database, const char *query);

/* Marks the results as unfinished, forgets their failures, and gives them these settings: texts by name. */
gboolean rts_results_begin(sqlite3 *database, GHashTable *settings, GError **error);

/* Analyses results that are whole, unless `analyse` is NULL, and marks them as finished, in one transaction. */
typedef gboolean (*RtsAnalyse)(sqlite3 *database, guint jobs, GError **error);
gboolean rts_results_finish(sqlite3 *database, RtsAnalyse analyse, const char *stamp, guint jobs, GError **error);

/* Whether they were finished with this stamp, and nothing failed. */
gboolean rts_results_are_complete(sqlite3 *database, const char *stamp);

/* The first shard replaces all rows. For a further one `merge`, if given, adds those of the attached database `shard`.
 */
typedef gboolean (*RtsMerge)(sqlite3 *database, GError **error);
gboolean rts_results_add_shard(sqlite3 *database, sqlite3 *shard, gboolean is_first, RtsMerge merge, GError **error);
