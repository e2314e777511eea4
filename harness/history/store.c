#include "harness/history/store.h"

#include <stdio.h>

#include "core/database.h"
#include "core/error.h"

static const RtsDatabaseFormat format = {
    .name = "history",
    .application_id = 0x52545368, /* "RTSh" */
    .version = 2,
    .schema = "CREATE TABLE test(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, program TEXT, filter TEXT);"
              "CREATE TABLE runner(id INTEGER PRIMARY KEY, name TEXT NOT NULL);"
              "CREATE TABLE session(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, position INTEGER NOT NULL);"
              "CREATE TABLE cell(session INTEGER NOT NULL, test INTEGER NOT NULL, status TEXT NOT NULL, duration REAL,"
              " PRIMARY KEY(session, test)) WITHOUT ROWID;",
};

/* Format 1 knew no runner and no cases. A reader leaves it as it is: what it lacks reads as NULL. */
static sqlite3 *open_store(const char *path, gboolean writable, GError **error)
{
    const RtsDatabaseFormat format_1 = {format.name, format.application_id, 1, NULL};
    g_autoptr(sqlite3) old = rts_database_open(path, &format_1, FALSE, NULL);
    if (old == NULL)
        return rts_database_open(path, &format, writable, error);
    return rts_database_execute(old, "PRAGMA query_only = 0", error) ? g_steal_pointer(&old) : NULL;
}

/* Within the transaction of an import, so that one that fails leaves the file as it was. */
static gboolean migrate(sqlite3 *database, GError **error)
{
    return sqlite3_table_column_metadata(database, "main", "runner", NULL, NULL, NULL, NULL, NULL, NULL) == SQLITE_OK ||
           rts_database_execute(
               database,
               "ALTER TABLE test ADD program TEXT; ALTER TABLE test ADD filter TEXT;"
               "CREATE TABLE runner(id INTEGER PRIMARY KEY, name TEXT NOT NULL); PRAGMA user_version = 2",
               error);
}

/* By RtsStatus. No cell is stored for an unknown one. */
static const char symbols[] = "?XN0SPF";

#define SELECT_CELLS "SELECT test, unicode(status), coalesce(duration, -1) FROM cell WHERE session = ?"

typedef struct {
    gint64 test_id;
    RtsStatus status; /* unknown if the cell is damaged */
    float duration;
} Cell;

static Cell current_cell(sqlite3_stmt *cells)
{
    const int symbol = sqlite3_column_int(cells, 1);
    const char *found = symbol > 0 && symbol < 128 ? strchr(symbols, symbol) : NULL;
    const double duration = sqlite3_column_double(cells, 2);
    return (Cell){sqlite3_column_int64(cells, 0),
                  found != NULL && duration <= G_MAXFLOAT ? (RtsStatus)(found - symbols) : RTS_STATUS_UNKNOWN,
                  (float)CLAMP(duration, -1, G_MAXFLOAT)};
}

/* Maps the ids of tests to their numbers in memory. */
static gboolean find_test(GHashTable *numbers, gint64 id, guint *test)
{
    gpointer number = NULL;
    const gboolean found = g_hash_table_lookup_extended(numbers, GSIZE_TO_POINTER(id), NULL, &number);
    *test = GPOINTER_TO_UINT(number);
    return found;
}

gboolean rts_is_history_store(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    const gboolean read = file != NULL && fread(start, sizeof start, 1, file) == 1;
    if (file != NULL)
        fclose(file);
    return read && memcmp(start, magic, sizeof magic) == 0;
}

static gboolean blame_store(const char *path, GError **error)
{
    g_prefix_error(error, "%s: ", path);
    return FALSE;
}

static gboolean read_cells(sqlite3_stmt *cells, GHashTable *numbers, RtsSession *session, const char *path,
                           GError **error)
{
    while (rts_database_next(cells)) {
        const Cell cell = current_cell(cells);
        guint test = 0;
        if (cell.status == RTS_STATUS_UNKNOWN || !find_test(numbers, cell.test_id, &test))
            return rts_fail(error, RTS_ERROR_STORE, "%s: this history is damaged: the session '%s' has a faulty cell",
                            path, session->name);
        rts_session_note(session, test, cell.status, cell.duration);
    }
    return rts_database_done(cells, error);
}

gboolean rts_history_store_read(RtsIntake *intake, const char *path, GError **error)
{
    g_autoptr(sqlite3) database = open_store(path, FALSE, error);
    g_autoptr(sqlite3_stmt) tests = NULL, sessions = NULL, cells = NULL;
    if (database == NULL || !rts_database_execute(database, "BEGIN", error) ||
        (tests = rts_database_prepare(database, error, "SELECT * FROM test", "")) == NULL ||
        (sessions = rts_database_prepare(database, error, "SELECT id, name FROM session ORDER BY position", "")) ==
            NULL ||
        (cells = rts_database_prepare(database, error, SELECT_CELLS, "")) == NULL)
        return FALSE;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint test = 0; rts_database_next(tests);) {
        if (!rts_intake_test(intake, rts_database_text(tests, 1), &test, error))
            return blame_store(path, error);
        g_hash_table_insert(numbers, GSIZE_TO_POINTER(sqlite3_column_int64(tests, 0)), GUINT_TO_POINTER(test));
        const char *program = rts_database_text(tests, rts_database_column(tests, "program"));
        if (*program != '\0')
            rts_intake_case(intake, test, program,
                            (const char *)sqlite3_column_text(tests, rts_database_column(tests, "filter")));
    }
    g_autoptr(sqlite3_stmt) runner = rts_database_prepare(database, NULL, "SELECT name FROM runner", "");
    if (runner != NULL && rts_database_next(runner))
        intake->runner = g_intern_string(rts_database_text(runner, 0));
    if (!rts_database_done(tests, error))
        return FALSE;
    while (rts_database_next(sessions)) {
        RtsSession *session = rts_intake_session(intake, rts_database_text(sessions, 1), error);
        if (session == NULL)
            return blame_store(path, error);
        sqlite3_bind_int64(cells, 1, sqlite3_column_int64(sessions, 0));
        if (!read_cells(cells, numbers, session, path, error))
            return FALSE;
    }
    return rts_database_done(sessions, error);
}

typedef struct {
    sqlite3 *database;
    const char *path;
    const RtsHistory *history;
    RtsImportOptions options;
    RtsImportCounts *counts;
    gint64 *test_ids;
    GHashTable *numbers;
} Import;

/* The one number that a query yields, or 0 if it yields no row. Frees the statement, which is NULL after an error. */
static gboolean query_number(sqlite3_stmt *statement, gint64 *number, GError **error)
{
    g_autoptr(sqlite3_stmt) owned = statement;
    *number = owned != NULL && rts_database_next(owned) ? sqlite3_column_int64(owned, 0) : 0;
    return owned != NULL && rts_database_done(owned, error);
}

static gboolean add_tests(const Import *import, GError **error)
{
    g_autoptr(sqlite3_stmt) find =
        rts_database_prepare(import->database, error, "SELECT id FROM test WHERE name = ?", "");
    for (guint test = 0; find != NULL && test < import->history->tests->len; test++) {
        const char *name = import->history->tests->pdata[test];
        sqlite3_bind_text(find, 1, name, -1, SQLITE_STATIC);
        gint64 id = rts_database_next(find) ? sqlite3_column_int64(find, 0) : 0;
        if (!rts_database_done(find, error) ||
            (id == 0 && !rts_database_insert(import->database, "test", RTS_ROW(RTS_TEXT("name", name)), error)))
            return FALSE;
        import->test_ids[test] = id = id != 0 ? id : sqlite3_last_insert_rowid(import->database);
        g_hash_table_insert(import->numbers, GSIZE_TO_POINTER(id), GUINT_TO_POINTER(test));
        const RtsCaseAddress *address = g_hash_table_lookup(import->history->cases, name);
        if (address != NULL &&
            !rts_database_insert(import->database, "test",
                                 RTS_ROW(RTS_INTEGER("id", id), RTS_TEXT("name", name),
                                         RTS_TEXT("program", address->program), RTS_TEXT("filter", address->filter)),
                                 error))
            return FALSE;
    }
    const char *runner = import->history->runner;
    return find != NULL &&
           (runner == NULL || rts_database_insert(import->database, "runner",
                                                  RTS_ROW(RTS_INTEGER("id", 1), RTS_TEXT("name", runner)), error));
}

static gboolean compare_cells(const Import *import, const RtsSession *session, gint64 id, gboolean *same,
                              GError **error)
{
    g_autoptr(sqlite3_stmt) cells = rts_database_prepare(import->database, error, SELECT_CELLS, "l", id);
    guint unmatched = 0;
    for (guint test = 0; test < session->length; test++)
        unmatched += session->statuses[test] != RTS_STATUS_UNKNOWN;
    *same = TRUE;
    while (cells != NULL && *same && rts_database_next(cells)) {
        const Cell cell = current_cell(cells);
        guint test = 0;
        *same = find_test(import->numbers, cell.test_id, &test) && cell.status == session->statuses[test] &&
                cell.duration == rts_session_duration(session, test);
        unmatched--;
    }
    *same &= unmatched == 0;
    return cells != NULL && rts_database_done(cells, error);
}

static gboolean write_cells(const Import *import, const RtsSession *session, gint64 id, GError **error)
{
    g_autoptr(sqlite3_stmt) insert = NULL;
    gboolean done = TRUE;
    for (guint test = 0; done && test < session->length; test++) {
        const RtsStatus status = session->statuses[test];
        const char symbol[] = {symbols[status], '\0'};
        const double duration = rts_session_duration(session, test);
        import->counts->cells[status]++;
        done = status == RTS_STATUS_UNKNOWN ||
               rts_database_add(import->database, &insert, "cell",
                                RTS_ROW(RTS_INTEGER("session", id), RTS_INTEGER("test", import->test_ids[test]),
                                        RTS_TEXT("status", symbol),
                                        duration >= 0 ? RTS_REAL("duration", duration) : RTS_NULL("duration")),
                                error);
    }
    return done;
}

static gboolean add_session(const Import *import, const RtsSession *session, GError **error)
{
    sqlite3 *database = import->database;
    gint64 id = 0;
    if (!query_number(
            rts_database_prepare(database, error, "SELECT id FROM session WHERE name = ?", "s", session->name), &id,
            error))
        return FALSE;
    if (id == 0) {
        import->counts->added++;
        /* No position is above the highest id, so this one comes last. */
        return rts_database_run(database, error,
                                "INSERT INTO session(name, position) SELECT ?, coalesce(max(id), 0) + 1 FROM session",
                                "s", session->name) &&
               write_cells(import, session, sqlite3_last_insert_rowid(database), error);
    }
    gboolean same = FALSE;
    if (!compare_cells(import, session, id, &same, error))
        return FALSE;
    ++*(same ? &import->counts->unchanged : &import->counts->replaced);
    if (!same && !import->options.replace)
        return rts_fail(error, RTS_ERROR_INPUT,
                        "%s already has a session '%s', with other results; name the new one with --session, or give "
                        "--replace",
                        import->path, session->name);
    return same || (rts_database_run(database, error, "DELETE FROM cell WHERE session = ?", "l", id) &&
                    write_cells(import, session, id, error));
}

static gboolean are_sorted(const GPtrArray *sessions, guint count)
{
    for (guint i = 1; i < count; i++)
        if (rts_sessions_compare(&sessions->pdata[i - 1], &sessions->pdata[i]) > 0)
            return FALSE;
    return TRUE;
}

/* A session that comes late takes its place by its name, unless the user has chosen another order before. */
static gboolean order_sessions(const Import *import, GError **error)
{
    g_autoptr(RtsIntake) all = rts_intake_new();
    g_autoptr(sqlite3_stmt) names =
        rts_database_prepare(import->database, error, "SELECT name FROM session ORDER BY position", "");
    while (names != NULL && rts_database_next(names))
        if (rts_intake_session(all, rts_database_text(names, 0), error) == NULL)
            return blame_store(import->path, error);
    if (names == NULL || !rts_database_done(names, error))
        return FALSE;
    const guint count = import->counts->sessions = all->sessions->len;
    const char *odd = NULL;
    if (import->options.keep_order || rts_sessions_order(all->sessions, &odd) != RTS_ORDER_NUMBERED ||
        !are_sorted(all->sessions, count - MIN(count, import->counts->added)) || are_sorted(all->sessions, count))
        return TRUE;
    g_ptr_array_sort(all->sessions, rts_sessions_compare);
    for (guint i = 0; i < count; i++)
        if (!rts_database_run(import->database, error, "UPDATE session SET position = ? WHERE name = ?", "us", i + 1,
                              ((const RtsSession *)all->sessions->pdata[i])->name))
            return FALSE;
    return TRUE;
}

/* A store that grew past the limits could no longer be read. */
static gboolean count_tests(const Import *import, GError **error)
{
    gint64 tests = 0;
    if (!query_number(rts_database_prepare(import->database, error, "SELECT count(*) FROM test", ""), &tests, error))
        return FALSE;
    import->counts->tests = (guint)tests;
    return rts_history_check_size((guint64)tests, import->counts->sessions, error) || blame_store(import->path, error);
}

gboolean rts_history_store_add(const char *path, const RtsHistory *history, RtsImportOptions options,
                               RtsImportCounts *counts, GError **error)
{
    g_autoptr(sqlite3) database = open_store(path, TRUE, error);
    g_autofree gint64 *test_ids = g_new(gint64, history->tests->len);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    const Import import = {database, path, history, options, counts, test_ids, numbers};
    *counts = (RtsImportCounts){0};
    if (database == NULL || !rts_database_execute(database, "BEGIN IMMEDIATE", error) || !migrate(database, error) ||
        !add_tests(&import, error))
        return FALSE;
    for (guint i = 0; i < history->sessions->len; i++)
        if (!add_session(&import, rts_history_session(history, i), error))
            return FALSE;
    return order_sessions(&import, error) &&
           (counts->replaced == 0 ||
            rts_database_execute(database, "DELETE FROM test WHERE id NOT IN (SELECT test FROM cell)", error)) &&
           count_tests(&import, error) && rts_database_execute(database, "COMMIT", error);
}
