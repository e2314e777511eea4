#include "results/table.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/text.h"
#include "results/store.h"

/* Every writer may take the result for one line of UTF-8. */
static char *keep(RtsTable *table, const char *text)
{
    if (text == NULL)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *c = valid; *c != '\0'; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    return g_string_chunk_insert_const(table->texts, valid);
}

RtsTable *rts_table_new(const char *name, const char *title, const char *note, const RtsColumn *columns)
{
    RtsTable *table = g_new0(RtsTable, 1);
    table->texts = g_string_chunk_new(1024);
    table->name = keep(table, name);
    table->title = keep(table, title);
    table->note = keep(table, note);
    table->columns = g_array_new(FALSE, FALSE, sizeof(RtsColumn));
    table->cells = g_array_new(FALSE, FALSE, sizeof(RtsCell));
    for (; columns != NULL && columns->key != NULL; columns++)
        rts_table_add_column(table, columns);
    return table;
}

void rts_table_free(RtsTable *table)
{
    g_free(table->experiment);
    g_string_chunk_free(table->texts);
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_free(table);
}

void rts_table_add_column(RtsTable *table, const RtsColumn *column)
{
    const RtsColumn copy = {
        keep(table, column->key), keep(table, column->heading), column->style,
        column->interval,         keep(table, column->group),   column->row_group || column->style == RTS_ROW_GROUP};
    g_array_append_val(table->columns, copy);
}

guint rts_table_row_count(const RtsTable *table)
{
    return table->columns->len > 0 ? table->cells->len / table->columns->len : 0;
}

const RtsColumn *rts_table_column(const RtsTable *table, guint column)
{
    return &g_array_index(table->columns, RtsColumn, column);
}

const RtsCell *rts_table_cell(const RtsTable *table, guint row, guint column)
{
    return &g_array_index(table->cells, RtsCell, row * table->columns->len + column);
}

static const RtsColumn *next_column(const RtsTable *table)
{
    return rts_table_column(table, table->cells->len % table->columns->len);
}

void rts_table_add_cell(RtsTable *table, const char *text, double value, double low, double high)
{
    const RtsCell cell = {next_column(table)->style, keep(table, text), value, low, high};
    g_array_append_val(table->cells, cell);
}

void rts_table_add_text(RtsTable *table, const char *text)
{
    rts_table_add_cell(table, text, NAN, NAN, NAN);
}

void rts_table_restyle(RtsTable *table, RtsStyle style)
{
    g_array_index(table->cells, RtsCell, table->cells->len - 1).style = style;
}

static double number_at(sqlite3_stmt *statement, int index)
{
    return sqlite3_column_type(statement, index) != SQLITE_NULL ? sqlite3_column_double(statement, index) : (double)NAN;
}

gboolean rts_table_add_rows(RtsTable *table, sqlite3 *database, const char *sql, GError **error)
{
    g_autoptr(sqlite3_stmt) statement = rts_database_prepare(database, error, sql, "");
    if (statement == NULL)
        return FALSE;
    while (rts_database_next(statement)) {
        for (int index = 0; index < sqlite3_column_count(statement);) {
            const RtsColumn *column = next_column(table);
            if (rts_style_is_text(column->style) || sqlite3_column_type(statement, index) == SQLITE_TEXT)
                rts_table_add_text(table, rts_database_text(statement, index));
            else if (column->interval)
                rts_table_add_cell(table, NULL, number_at(statement, index), number_at(statement, index + 1),
                                   number_at(statement, index + 2));
            else
                rts_table_add_cell(table, NULL, number_at(statement, index), NAN, NAN);
            index += column->interval ? 3 : 1;
        }
    }
    return rts_database_done(statement, error);
}

RtsTable *rts_named_table_make(const RtsNamedTable *named, sqlite3 *database, GError **error)
{
    g_autofree char *more = rts_paragraph_say(database, named->more_notes, error);
    if (more == NULL)
        return NULL;
    g_autofree char *note = g_strstrip(g_strjoin(" ", named->note != NULL ? named->note : "", more, NULL));
    g_autoptr(RtsTable) table = rts_table_new(named->name, named->title, *note != '\0' ? note : NULL, named->columns);
    table->experiment = rts_setting_get(database, "experiment");
    const gboolean filled = named->sql != NULL ? rts_table_add_rows(table, database, named->sql, error)
                                               : named->fill(table, database, error);
    return filled ? g_steal_pointer(&table) : NULL;
}

const RtsNamedTable *rts_named_table_find(const RtsNamedTable *const *tables, const char *name, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *tables != NULL; tables++) {
        const char *full = (*tables)->name, *brief = g_str_has_prefix(full, "table") ? full + strlen("table") : full;
        if (g_ascii_strcasecmp(name, full) == 0 || g_ascii_strcasecmp(name, brief) == 0)
            return *tables;
        g_strv_builder_add(builder, brief);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = rts_text_suggest(name, (const char *const *)names);
    rts_fail(error, RTS_ERROR_USAGE, "no table '%s'%s", name, hint);
    return NULL;
}
