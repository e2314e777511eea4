#include "core/database.h"

#include "core/error.h"

enum { BUSY_MILLISECONDS = 600 * 1000 };

gboolean rts_database_fail(sqlite3 *database, GError **error)
{
    const char *path = sqlite3_db_filename(database, "main");
    return rts_fail(error, RTS_ERROR_STORE, "%s: %s", path != NULL && *path != '\0' ? path : "a temporary database",
                    sqlite3_errmsg(database));
}

gboolean rts_database_execute(sqlite3 *database, const char *sql, GError **error)
{
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK || rts_database_fail(database, error);
}

static int bind_value(sqlite3_stmt *statement, int parameter, char type, va_list *values)
{
    switch (type) {
    case 'u':
        return sqlite3_bind_int64(statement, parameter, (gint64)va_arg(*values, guint));
    case 'l':
        return sqlite3_bind_int64(statement, parameter, va_arg(*values, gint64));
    case 's':
        return sqlite3_bind_text(statement, parameter, va_arg(*values, const char *), -1, SQLITE_TRANSIENT);
    default:
        g_assert_not_reached();
    }
}

static gboolean bind_values(sqlite3_stmt *statement, const char *types, va_list *values, GError **error)
{
    for (int i = 0; types[i] != '\0'; i++)
        if (bind_value(statement, i + 1, types[i], values) != SQLITE_OK)
            return rts_database_fail(sqlite3_db_handle(statement), error);
    return TRUE;
}

sqlite3_stmt *rts_database_prepare(sqlite3 *database, GError **error, const char *sql, const char *types, ...)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    if (sqlite3_prepare_v2(database, sql, -1, &statement, NULL) != SQLITE_OK) {
        rts_database_fail(database, error);
        return NULL;
    }
    va_list values;
    va_start(values, types);
    const gboolean bound = bind_values(statement, types, &values, error);
    va_end(values);
    return bound ? g_steal_pointer(&statement) : NULL;
}

static gboolean run_to_end(sqlite3_stmt *statement, GError **error)
{
    while (rts_database_next(statement))
        continue;
    return rts_database_done(statement, error);
}

gboolean rts_database_run(sqlite3 *database, GError **error, const char *sql, const char *types, ...)
{
    g_autoptr(sqlite3_stmt) statement = rts_database_prepare(database, error, sql, "");
    va_list values;
    va_start(values, types);
    const gboolean bound = statement != NULL && bind_values(statement, types, &values, error);
    va_end(values);
    return bound && run_to_end(statement, error);
}

static int bind_named(sqlite3_stmt *statement, int parameter, const RtsValue *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, parameter, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, parameter, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, parameter, value->bytes, -1, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, parameter, value->bytes != NULL ? value->bytes : "", value->size,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, parameter);
    }
}

static sqlite3_stmt *prepare_insert(sqlite3 *database, const char *table, const RtsValue *row, const char *on_conflict,
                                    GError **error)
{
    g_autoptr(GString) columns = g_string_new(NULL), marks = g_string_new(NULL);
    for (; row->column != NULL; row++) {
        g_string_append_printf(columns, ", %s", row->column);
        g_string_append(marks, ", ?");
    }
    g_autofree char *sql =
        g_strdup_printf("INSERT OR %s INTO %s (%s) VALUES (%s)", on_conflict, table, columns->str + 1, marks->str + 1);
    return rts_database_prepare(database, error, sql, "");
}

static gboolean run_insert(sqlite3_stmt *insert, const RtsValue *row, GError **error)
{
    for (int i = 0; row[i].column != NULL; i++)
        if (bind_named(insert, i + 1, &row[i]) != SQLITE_OK)
            return rts_database_fail(sqlite3_db_handle(insert), error);
    return run_to_end(insert, error);
}

gboolean rts_database_insert(sqlite3 *database, const char *table, const RtsValue *row, GError **error)
{
    g_autoptr(sqlite3_stmt) insert = prepare_insert(database, table, row, "REPLACE", error);
    return insert != NULL && run_insert(insert, row, error);
}

gboolean rts_database_add(sqlite3 *database, sqlite3_stmt **kept, const char *table, const RtsValue *row,
                          GError **error)
{
    g_autoptr(sqlite3_stmt) once = NULL;
    sqlite3_stmt **insert = kept != NULL ? kept : &once;
    if (*insert == NULL)
        *insert = prepare_insert(database, table, row, "IGNORE", error);
    return *insert != NULL && run_insert(*insert, row, error);
}

int rts_database_column(sqlite3_stmt *statement, const char *name)
{
    int column = sqlite3_column_count(statement) - 1;
    while (column >= 0 && !g_str_equal(sqlite3_column_name(statement, column), name))
        column--;
    return column;
}

gboolean rts_database_next(sqlite3_stmt *statement)
{
    return sqlite3_step(statement) == SQLITE_ROW;
}

gboolean rts_database_done(sqlite3_stmt *statement, GError **error)
{
    return sqlite3_reset(statement) == SQLITE_OK || rts_database_fail(sqlite3_db_handle(statement), error);
}

const char *rts_database_text(sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text != NULL ? text : "";
}

static gboolean check_or_create(sqlite3 *database, const RtsDatabaseFormat *format, gboolean writable, GError **error)
{
    g_autoptr(sqlite3_stmt) header = rts_database_prepare(
        database, error,
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version", "");
    if (header == NULL)
        return FALSE;
    if (!rts_database_next(header))
        return rts_database_fail(database, error);
    const int id = sqlite3_column_int(header, 0), version = sqlite3_column_int(header, 1);
    const gboolean empty = id == 0 && sqlite3_column_int(header, 2) == 0;
    sqlite3_reset(header);

    const char *path = sqlite3_db_filename(database, "main");
    if (empty && writable) {
        g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                                 format->application_id, format->version);
        return rts_database_execute(database, format->schema, error) && rts_database_execute(database, stamp, error);
    }
    if (id != format->application_id)
        return rts_fail(error, RTS_ERROR_STORE, "%s: not an rtslab %s", path, format->name);
    if (version != format->version)
        return rts_fail(error, RTS_ERROR_STORE,
                        "%s: this %s has format %d, but rtslab " RTS_VERSION " reads format %d%s", path, format->name,
                        version, format->version, version > format->version ? "; use a later rtslab" : "");
    return TRUE;
}

sqlite3 *rts_database_open(const char *path, const RtsDatabaseFormat *format, gboolean writable, GError **error)
{
    g_autoptr(sqlite3) database = NULL;
    /* A reader asks to write too, where it may: only so can it roll back what a killed writer left. */
    const int flags = SQLITE_OPEN_READWRITE | (writable ? SQLITE_OPEN_CREATE : 0);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL); /* so that "file:x" is no URI */
    if (sqlite3_open_v2(absolute, &database, flags, NULL) != SQLITE_OK) {
        rts_fail(error, RTS_ERROR_STORE, "%s: cannot open this %s: %s", path, format->name,
                 g_strerror(sqlite3_system_errno(database)));
        return NULL;
    }
    sqlite3_busy_timeout(database, BUSY_MILLISECONDS);
    const gboolean opened =
        rts_database_execute(database, writable ? "BEGIN IMMEDIATE" : "PRAGMA query_only = 1; BEGIN", error) &&
        check_or_create(database, format, writable, error) && rts_database_execute(database, "COMMIT", error);
    return opened ? g_steal_pointer(&database) : NULL;
}
