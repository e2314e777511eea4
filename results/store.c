#include "results/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/embed.h"
#include "core/error.h"
#include "core/files.h"

RTS_EMBED(rts_shared_schema, "results/schema.sql");
RTS_EMBED(rts_selection_schema, "results/selection/schema.sql");
RTS_EMBED(rts_selection_from_format_1, "results/selection/format_1.sql");
RTS_EMBED(rts_history_schema, "results/history/schema.sql");

static const RtsDatabaseFormat format = {"results database", 0x52545365 /* "RTSe" */, 2, rts_shared_schema};
static const RtsDatabaseFormat format_1 = {"results database", 0x52545372 /* as records have */, 1, NULL};

const RtsSentence rts_failure_summary = {
    "SELECT 1 AS topic, part FROM failure",
    {"These results are incomplete. They leave out what failed: ", "{part}|, ", "."}};
const RtsSentence rts_failure_details = {"SELECT * FROM failure", {"{part} is left out: {message}"}};

const RtsNamedTable rts_table_settings = {
    .title = "Settings and tools",
    .columns = RTS_COLUMNS({"setting", "Setting", .style = RTS_TEXT}, {"value", "Value", .style = RTS_TEXT}),
    .sql = "SELECT * FROM setting WHERE name NOT IN ('configuration', 'state', 'stamp', 'shard', 'study', 'build')",
};

char *rts_setting_get(sqlite3 *database, const char *name)
{
    g_autoptr(sqlite3_stmt) row =
        rts_database_prepare(database, NULL, "SELECT value FROM main.setting WHERE name = ?", "s", name);
    return g_strdup(row != NULL && rts_database_next(row) ? rts_database_text(row, 0) : "");
}

gboolean rts_setting_is(sqlite3 *database, const char *name, const char *value)
{
    g_autofree char *stored = rts_setting_get(database, name);
    return g_str_equal(stored, value);
}

gboolean rts_setting_put(sqlite3 *database, const char *name, const char *value, GError **error)
{
    return rts_database_insert(database, "main.setting", RTS_ROW(RTS_TEXT("name", name), RTS_TEXT("value", value)),
                               error);
}

gboolean rts_failure_add(sqlite3 *database, const char *part, const char *message, GError **error)
{
    return rts_database_insert(database, "failure", RTS_ROW(RTS_TEXT("part", part), RTS_TEXT("message", message)),
                               error);
}

gboolean rts_results_have(sqlite3 *database, const char *query)
{
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(database, NULL, query, "");
    return rows == NULL || rts_database_next(rows) || !rts_database_done(rows, NULL);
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

static const char *schema_of(const char *study)
{
    return g_str_equal(study, RTS_HISTORY_STUDY) ? rts_history_schema : rts_selection_schema;
}

/* A database that SQLite keeps in memory, or in a nameless file once it is large. */
static sqlite3 *open_temporary(GError **error)
{
    g_autoptr(sqlite3) database = NULL;
    return sqlite3_open("", &database) == SQLITE_OK || rts_database_fail(database, error) ? g_steal_pointer(&database)
                                                                                          : NULL;
}

sqlite3 *rts_results_temporary(const char *study, GError **error)
{
    g_autoptr(sqlite3) database = open_temporary(error);
    return database != NULL && rts_database_execute(database, schema_of(study), error) ? g_steal_pointer(&database)
                                                                                       : NULL;
}

static gboolean copy_pages(sqlite3 *from, sqlite3 *to, const char *as, GError **error)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, as, from, "main");
    if (backup == NULL)
        return rts_database_fail(to, error);
    const int status = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    return status == SQLITE_DONE || rts_fail(error, RTS_ERROR_STORE, "%s: cannot be copied: %s",
                                             sqlite3_db_filename(from, "main"), sqlite3_errstr(status));
}

/* The tables of a history experiment are as they were. */
static gboolean migrate(sqlite3 *database, GError **error)
{
    const gboolean selects = rts_setting_is(database, "study", RTS_SELECTION_STUDY);
    g_autofree char *script = g_strdup_printf(
        "PRAGMA query_only = 0; BEGIN IMMEDIATE; %s %s; PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
        selects ? rts_selection_from_format_1 : "", selects ? rts_selection_schema : "", format.application_id,
        format.version);
    return rts_database_execute(database, script, error);
}

/* A reader migrates a copy, so that archived results stay as they are. */
static sqlite3 *open_database(const char *path, gboolean writable, GError **error)
{
    g_autoptr(sqlite3) old = rts_database_open(path, &format_1, FALSE, NULL);
    if (old == NULL || !rts_results_have(old, "SELECT 1 FROM sqlite_schema WHERE name = 'setting'"))
        return rts_database_open(path, &format, writable, error);
    if (writable)
        return migrate(old, error) ? g_steal_pointer(&old) : NULL;
    g_autoptr(sqlite3) copy = open_temporary(error);
    if (copy == NULL || !copy_pages(old, copy, "main", error))
        return NULL;
    if (migrate(copy, error))
        return g_steal_pointer(&copy);
    g_prefix_error(error, "%s, read as ", path);
    return NULL;
}

static gboolean adopt(RtsResults *results, const char *study, GError **error)
{
    sqlite3 *database = results->database;
    g_autofree char *stored = rts_setting_get(database, "study");
    if (*stored == '\0')
        return rts_database_execute(database, "BEGIN", error) &&
               rts_database_execute(database, schema_of(study), error) &&
               rts_setting_put(database, "study", study, error) && rts_database_execute(database, "COMMIT", error);
    return g_str_equal(stored, study) ||
           rts_fail(error, RTS_ERROR_INPUT, "%s holds the results of a %s experiment; remove it or use another --out",
                    results->folder, stored);
}

RtsResults *rts_results_open(const char *folder, const char *study, GError **error)
{
    g_autoptr(RtsResults) results = results_new(folder);
    g_autofree char *path = g_build_filename(folder, "results.db", NULL);
    if (!rts_folder_make(folder, error) || !hold_folder(results, error))
        return NULL;
    results->database = open_database(path, TRUE, error);
    const gboolean opened =
        results->database != NULL &&
        rts_database_execute(results->database, "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL", error) &&
        adopt(results, study, error);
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
    results->database = open_database(path, FALSE, error);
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

gboolean rts_results_begin(sqlite3 *database, GHashTable *settings, GError **error)
{
    gboolean done = rts_database_execute(
        database, "BEGIN; DELETE FROM failure; DELETE FROM setting WHERE name NOT IN ('study', 'build')", error);
    GHashTableIter each;
    g_hash_table_iter_init(&each, settings);
    for (gpointer name = NULL, value = NULL; done && g_hash_table_iter_next(&each, &name, &value);)
        done = rts_setting_put(database, name, value, error);
    return done && rts_setting_put(database, "state", "unfinished", error) &&
           rts_database_execute(database, "COMMIT", error);
}

gboolean rts_results_finish(sqlite3 *database, RtsAnalyse analyse, const char *stamp, guint jobs, GError **error)
{
    const gboolean analyses = analyse != NULL && rts_setting_is(database, "shard", RTS_WHOLE);
    return rts_database_execute(database, "BEGIN", error) && (!analyses || analyse(database, jobs, error)) &&
           rts_setting_put(database, "stamp", stamp, error) && rts_setting_put(database, "state", "finished", error) &&
           rts_database_execute(database, "COMMIT", error);
}

gboolean rts_results_are_complete(sqlite3 *database, const char *stamp)
{
    return rts_setting_is(database, "state", "finished") && rts_setting_is(database, "stamp", stamp) &&
           !rts_results_have(database, rts_failure_details.sql);
}

/* Rows are copied rather than pages, so that the target is never, even for a moment, a finished shard. */
static gboolean copy_first(sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) script = rts_database_prepare(
        database, error,
        "SELECT group_concat(printf('DELETE FROM main.\"%w\";', name), '') ||"
        " group_concat(printf('INSERT INTO main.\"%w\" SELECT * FROM shard.\"%w\";', name, name), '')"
        " FROM shard.sqlite_schema WHERE type = 'table' AND name IN (SELECT name FROM main.sqlite_schema)",
        "");
    if (script == NULL)
        return FALSE;
    g_autofree char *sql = g_strdup(rts_database_next(script) ? rts_database_text(script, 0) : "");
    return rts_database_done(script, error) &&
           rts_database_execute(database, "PRAGMA defer_foreign_keys = ON", error) &&
           rts_database_execute(database, sql, error) && rts_setting_put(database, "state", "unfinished", error) &&
           rts_setting_put(database, "shard", RTS_WHOLE, error);
}

/* Trials of another build are not kept by a later run, which knows of one build only. */
static const char add_further[] = "INSERT OR IGNORE INTO main.failure SELECT * FROM shard.failure;"
                                  "DELETE FROM main.setting WHERE name = 'build' AND"
                                  " value != (SELECT value FROM shard.setting WHERE name = 'build')";

gboolean rts_results_add_shard(sqlite3 *database, sqlite3 *shard, gboolean is_first, RtsMerge merge, GError **error)
{
    if (!rts_database_execute(database, "ATTACH '' AS shard", error) || !copy_pages(shard, database, "shard", error) ||
        !rts_database_execute(database, "BEGIN", error))
        return FALSE;
    const gboolean added =
        is_first ? copy_first(database, error)
                 : rts_database_execute(database, add_further, error) && (merge == NULL || merge(database, error));
    return added && rts_database_execute(database, "COMMIT; DETACH shard", error);
}
