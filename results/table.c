#include "results/table.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/text.h"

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

void rts_table_add_note(RtsTable *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *note = table->note != NULL ? g_strjoin(" ", table->note, sentence, NULL) : g_strdup(sentence);
    table->note = keep(table, note);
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

static void add_cell(RtsTable *table, const char *text, double value, double low, double high)
{
    const RtsCell cell = {next_column(table)->style, keep(table, text), value, low, high};
    g_array_append_val(table->cells, cell);
}

void rts_table_add_text(RtsTable *table, const char *text)
{
    add_cell(table, text, NAN, NAN, NAN);
}

void rts_table_add_number(RtsTable *table, double value)
{
    add_cell(table, NULL, value, NAN, NAN);
}

void rts_table_add_interval(RtsTable *table, double value, double low, double high)
{
    add_cell(table, NULL, value, low, high);
}

void rts_table_restyle(RtsTable *table, RtsStyle style)
{
    g_array_index(table->cells, RtsCell, table->cells->len - 1).style = style;
}

static double number_at(sqlite3_stmt *statement, int place)
{
    return sqlite3_column_type(statement, place) != SQLITE_NULL ? sqlite3_column_double(statement, place) : (double)NAN;
}

gboolean rts_table_add_rows(RtsTable *table, sqlite3_stmt *statement, GError **error)
{
    if (statement == NULL)
        return FALSE;
    while (rts_database_next(statement)) {
        for (int place = 0; place < sqlite3_column_count(statement);) {
            const RtsColumn *column = next_column(table);
            if (rts_style_is_text(column->style) || sqlite3_column_type(statement, place) == SQLITE_TEXT)
                rts_table_add_text(table, rts_database_text(statement, place));
            else if (column->interval)
                rts_table_add_interval(table, number_at(statement, place), number_at(statement, place + 1),
                                       number_at(statement, place + 2));
            else
                rts_table_add_number(table, number_at(statement, place));
            place += column->interval ? 3 : 1;
        }
    }
    return rts_database_done(statement, error);
}

static char *format_decimals(double value, int decimals, const char *unit)
{
    const gboolean shows_as_zero = fabs(value) < 0.5 * pow(10, -decimals);
    return g_strdup_printf("%.*f%s", decimals, shows_as_zero ? 0 : value, unit);
}

char *rts_number_format(double value, RtsStyle style)
{
    if (style == RTS_PERCENT) {
        /* A technique that loses a fault must never look as if it lost none. */
        const gboolean nearly_all = value < 1 - 1e-12 && value > 0.999;
        return format_decimals(nearly_all ? 99.9 : value * 100, 1, "%");
    }
    if (style == RTS_FINE_PERCENT)
        return format_decimals(value * 100, 2, "%");
    if (style == RTS_SIGNIFICANT)
        return fabs(value) >= 999.5 ? format_decimals(value, 0, "") : g_strdup_printf("%.3g", value);
    return format_decimals(value, rts_style_is_text(style) ? 0 : (int)(style - RTS_COUNT), "");
}

RtsTable *rts_named_table_make(const RtsNamedTable *named, sqlite3 *database, GError **error)
{
    g_autoptr(RtsTable) table = rts_table_new(named->name, named->title, named->note, named->columns);
    g_autoptr(sqlite3_stmt) rows = named->sql != NULL ? rts_database_prepare(database, error, named->sql, "") : NULL;
    const gboolean filled =
        named->sql != NULL ? rts_table_add_rows(table, rows, error) : named->fill(table, database, error);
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
