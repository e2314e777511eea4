/* SQLite with errors in a GError, and a format version in every file. */
#pragma once

#include <glib.h>
#include <sqlite3.h>

typedef struct {
    const char *name; /* for messages: "record" */
    int application_id;
    int version;
    const char *schema;
} RtsDatabaseFormat;

/* Opened for writing, a missing or empty file gets the schema. Another format or version is refused. */
sqlite3 *rts_database_open(const char *path, const RtsDatabaseFormat *format, gboolean writable, GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close_v2)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Sets error to the database's last one, with its path, and returns FALSE. */
gboolean rts_database_fail(sqlite3 *database, GError **error);

/* Runs statements that have no parameters. */
gboolean rts_database_execute(sqlite3 *database, const char *sql, GError **error);

/* types has a letter for each parameter (u guint, l gint64, s text or NULL); the values follow, and are copied. */
sqlite3_stmt *rts_database_prepare(sqlite3 *database, GError **error, const char *sql, const char *types, ...);

/* Prepares one statement and runs it to its end. */
gboolean rts_database_run(sqlite3 *database, GError **error, const char *sql, const char *types, ...);

/* A value for a named column. Text may be NULL, and a real NaN, for SQL's NULL. */
typedef struct {
    const char *column;
    int type; /* SQLITE_INTEGER and so on */
    gint64 integer;
    double real;
    const void *bytes;
    gsize size;
} RtsValue;

#define RTS_INTEGER(name, value) ((RtsValue){(name), SQLITE_INTEGER, .integer = (gint64)(value)})
#define RTS_REAL(name, value) ((RtsValue){(name), SQLITE_FLOAT, .real = (value)})
#define RTS_TEXT(name, value) ((RtsValue){(name), SQLITE_TEXT, .bytes = (value)})
#define RTS_BLOB(name, data, length) ((RtsValue){(name), SQLITE_BLOB, .bytes = (data), .size = (length)})
#define RTS_NULL(name) ((RtsValue){(name), .type = SQLITE_NULL})
#define RTS_ROW(...) ((const RtsValue[]){__VA_ARGS__, {0}})

/* Adds an RTS_ROW to the table, in place of one with the same key. */
gboolean rts_database_insert(sqlite3 *database, const char *table, const RtsValue *row, GError **error);

/*
 * The same, but a row with that key stays, and sqlite3_changes is then 0. For many rows with the same columns, `kept`
 * holds the statement from call to call: it starts as NULL, and the caller finalizes it. It may itself be NULL.
 */
gboolean rts_database_add(sqlite3 *database, sqlite3_stmt **kept, const char *table, const RtsValue *row,
                          GError **error);

/* The number of a statement's column, for sqlite3_column_int and its kin; -1, which reads as NULL, if it has none. */
int rts_database_column(sqlite3_stmt *statement, const char *name);

/* Moves to the next row, if any. After the loop, rts_database_done tells the end from a failure. */
gboolean rts_database_next(sqlite3_stmt *statement);
gboolean rts_database_done(sqlite3_stmt *statement, GError **error);

/* A column of the current row; NULL reads as "". */
const char *rts_database_text(sqlite3_stmt *statement, int column);
