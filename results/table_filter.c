#include "results/table_filter.h"

#include "core/error.h"
#include "core/text.h"

static gboolean refuse(const RtsTable *table, const char *what, const char *name, GPtrArray *known, GError **error)
{
    g_ptr_array_add(known, NULL);
    g_autofree char *hint = known->len > 1 ? rts_text_suggest(name, (const char *const *)known->pdata) : g_strdup("");
    return rts_fail(error, RTS_ERROR_USAGE, "the table %s has no %s '%s'%s", table->name, what, name, hint);
}

static void replace(GArray **old, GArray *new)
{
    g_array_unref(*old);
    *old = new;
}

gboolean rts_table_keep_rows(RtsTable *table, const char *const *keys, const char *const *values, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(RtsCell));
    for (guint row = 0; row < rts_table_row_count(table); row++) {
        gboolean kept = TRUE;
        for (guint column = 0; column < table->columns->len; column++) {
            char *text = rts_table_cell(table, row, column)->text;
            if (text == NULL || !g_strv_contains(keys, rts_table_column(table, column)->key))
                continue;
            kept &= g_strv_contains(values, text);
            if (!g_ptr_array_find(known, text, NULL))
                g_ptr_array_add(known, text);
        }
        if (kept)
            g_array_append_vals(cells, rts_table_cell(table, row, 0), table->columns->len);
    }
    for (; *values != NULL; values++)
        if (!g_ptr_array_find_with_equal_func(known, *values, g_str_equal, NULL))
            return refuse(table, *keys, *values, known, error);
    replace(&table->cells, g_steal_pointer(&cells));
    return TRUE;
}

gboolean rts_table_keep_columns(RtsTable *table, const char *const *keys, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint column = 0; column < table->columns->len; column++)
        g_ptr_array_add(known, g_string_chunk_insert_const(table->texts, rts_table_column(table, column)->key));
    g_autoptr(GArray) indexes = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint index = 0; *keys != NULL; keys++) {
        if (!g_ptr_array_find_with_equal_func(known, *keys, g_str_equal, &index))
            return refuse(table, "column", *keys, known, error);
        g_array_append_val(indexes, index);
    }
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(RtsColumn)), *cells = g_array_new(FALSE, FALSE, sizeof(RtsCell));
    for (guint i = 0; i < indexes->len; i++)
        g_array_append_vals(columns, rts_table_column(table, g_array_index(indexes, guint, i)), 1);
    for (guint row = 0; row < rts_table_row_count(table); row++)
        for (guint i = 0; i < indexes->len; i++)
            g_array_append_vals(cells, rts_table_cell(table, row, g_array_index(indexes, guint, i)), 1);
    replace(&table->columns, columns);
    replace(&table->cells, cells);
    return TRUE;
}
