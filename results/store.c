#include "results/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/error.h"
#include "core/files.h"

static const RtsDatabaseFormat format = {
    .name = "results database",
    .application_id = 0x52545372, /* "RTSr" */
    .version = 1,
    .schema = "CREATE TABLE setting(name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;"
              "CREATE TABLE failure(part TEXT PRIMARY KEY, message TEXT NOT NULL) WITHOUT ROWID;",
};

static char *query_text(sqlite3 *database, const char *sql, const char *parameter)
{
    g_autoptr(sqlite3_stmt) row = rts_database_prepare(database, NULL, sql, parameter != NULL ? "s" : "", parameter);
    return g_strdup(row != NULL && rts_database_next(row) ? rts_database_text(row, 0) : "");
}

char *rts_setting_get(sqlite3 *database, const char *name)
{
    return query_text(database, "SELECT value FROM main.setting WHERE name = ?", name);
}

gboolean rts_setting_is(sqlite3 *database, const char *name, const char *value)
{
    g_autofree char *stored = rts_setting_get(database, name);
    return g_str_equal(stored, value);
}

gboolean rts_setting_put(sqlite3 *database, const char *name, const char *value, GError **error)
{
    return rts_database_run(database, error, "REPLACE INTO main.setting VALUES (?, ?)", "ss", name, value);
}

gboolean rts_failure_add(sqlite3 *database, const char *part, const char *message, GError **error)
{
    return rts_database_run(database, error, "REPLACE INTO main.failure VALUES (?, ?)", "ss", part, message);
}

char *rts_failure_list(sqlite3 *database)
{
    return query_text(database, "SELECT group_concat(part, ', ') FROM main.failure", NULL);
}

static RtsResults *results_new(const char *folder)
{
    RtsResults *results = g_new(RtsResults, 1);
    *results = (RtsResults){.folder = g_strdup(folder), .lock = -1};
    return results;
}

void rts_results_close(RtsResults *results)
{
    sqlite3_close_v2(results->database);
    if (results->lock >= 0)
        close(results->lock);
    g_free(results->folder);
    g_free(results);
}

/* A POSIX lock works on NFS, ends with its process however that dies, and passes to no child. */
static gboolean hold_folder(RtsResults *results, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, ".lock", NULL);
    results->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (results->lock >= 0 && lockf(results->lock, F_TLOCK, 0) == 0)
        return TRUE;
    if (results->lock >= 0 && (errno == EAGAIN || errno == EACCES)) {
        fprintf(stderr, "rtslab: waiting for another run to finish with %s\n", results->folder);
        if (lockf(results->lock, F_LOCK, 0) == 0)
            return TRUE;
    }
    return rts_fail_errno(error, "cannot lock %s", path);
}

static gboolean adopt(RtsResults *results, const char *study, const char *schema, GError **error)
{
    sqlite3 *database = results->database;
    g_autofree char *stored = rts_setting_get(database, "study");
    if (*stored == '\0')
        return rts_database_execute(database, "BEGIN", error) && rts_database_execute(database, schema, error) &&
               rts_setting_put(database, "study", study, error) && rts_database_execute(database, "COMMIT", error);
    return g_str_equal(stored, study) ||
           rts_fail(error, RTS_ERROR_INPUT, "%s holds the results of a %s experiment; remove it or use another --out",
                    results->folder, stored);
}

RtsResults *rts_results_open(const char *folder, const char *study, const char *schema, GError **error)
{
    g_autoptr(RtsResults) results = results_new(folder);
    g_autofree char *path = g_build_filename(folder, "results.db", NULL);
    if (!rts_folder_make(folder, error) || !hold_folder(results, error))
        return NULL;
    results->database = rts_database_open(path, &format, TRUE, error);
    const gboolean opened =
        results->database != NULL &&
        rts_database_execute(results->database, "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL", error) &&
        adopt(results, study, schema, error);
    return opened ? g_steal_pointer(&results) : NULL;
}

RtsResults *rts_results_open_finished(const char *folder, gboolean exclusive, GError **error)
{
    const gboolean names_file = g_file_test(folder, G_FILE_TEST_IS_REGULAR);
    g_autofree char *path = names_file ? g_strdup(folder) : g_build_filename(folder, "results.db", NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(RtsResults) results = results_new(parent);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        rts_fail(error, RTS_ERROR_INPUT, "%s has no results.db; name the folder of one experiment, such as out/graves",
                 folder);
        return NULL;
    }
    if (exclusive && !hold_folder(results, error))
        return NULL;
    results->database = rts_database_open(path, &format, FALSE, error);
    /* The transaction stays open, so that all that is read is of one moment. */
    if (results->database == NULL || !rts_database_execute(results->database, "BEGIN; SELECT * FROM setting", error))
        return NULL;
    if (!rts_setting_is(results->database, "state", "finished")) {
        rts_fail(error, RTS_ERROR_INPUT,
                 "%s: these results are unfinished; repeat the command that began them to resume", folder);
        return NULL;
    }
    return g_steal_pointer(&results);
}
