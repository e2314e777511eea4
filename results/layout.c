#include "results/layout.h"

#include <math.h>

static char *describe_undefined(const char *reason, GPtrArray *reasons)
{
    guint index = 0;
    if (!g_ptr_array_find_with_equal_func(reasons, reason, g_str_equal, &index)) {
        index = reasons->len;
        g_ptr_array_add(reasons, g_strdup(reason));
    }
    return g_strdup_printf("not defined (%u)", index + 1);
}

static char *describe(const RtsCell *cell, GPtrArray *reasons)
{
    if (rts_style_is_text(cell->style))
        return g_strdup(cell->text != NULL ? cell->text : "");
    if (cell->text != NULL)
        return describe_undefined(cell->text, reasons);
    if (isnan(cell->value))
        return g_strdup("");
    g_autofree char *value = rts_number_format(cell->value, cell->style);
    if (!(cell->high - cell->low > 1e-12)) /* it has no width, or no bounds */
        return g_steal_pointer(&value);
    g_autofree char *low = rts_number_format(cell->low, cell->style);
    g_autofree char *high = rts_number_format(cell->high, cell->style);
    return g_strdup_printf("%s [%s, %s]", value, g_strchomp(g_strdelimit(low, "%", ' ')),
                           g_strchomp(g_strdelimit(high, "%", ' ')));
}

RtsLayout *rts_layout_new(const RtsTable *table)
{
    RtsLayout *layout = g_new0(RtsLayout, 1);
    *layout = (RtsLayout){.table = table,
                          .rows = rts_table_row_count(table),
                          .columns = table->columns->len,
                          .cells = g_ptr_array_new_with_free_func(g_free),
                          .notes = g_ptr_array_new_with_free_func(g_free)};
    for (guint column = 0; column < layout->columns; column++)
        layout->has_groups |= rts_table_column(table, column)->group != NULL;
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < table->cells->len; i++)
        g_ptr_array_add(layout->cells, describe(&g_array_index(table->cells, RtsCell, i), reasons));
    if (table->note != NULL)
        g_ptr_array_add(layout->notes, g_strdup(table->note));
    for (guint i = 0; i < reasons->len; i++)
        g_ptr_array_add(layout->notes, g_strdup_printf("(%u) Not defined: %s.", i + 1, (char *)reasons->pdata[i]));
    return layout;
}

void rts_layout_free(RtsLayout *layout)
{
    g_ptr_array_unref(layout->cells);
    g_ptr_array_unref(layout->notes);
    g_free(layout);
}

const char *rts_layout_text(const RtsLayout *layout, guint row, guint column)
{
    return layout->cells->pdata[row * layout->columns + column];
}

gboolean rts_layout_is_text(const RtsLayout *layout, guint column)
{
    return rts_style_is_text(rts_table_column(layout->table, column)->style);
}

gboolean rts_layout_repeats(const RtsLayout *layout, guint row, guint column)
{
    return row > 0 && rts_table_column(layout->table, column)->row_group &&
           g_str_equal(rts_layout_text(layout, row, column), rts_layout_text(layout, row - 1, column)) &&
           (column == 0 || rts_layout_repeats(layout, row, column - 1));
}

gboolean rts_layout_starts_group(const RtsLayout *layout, guint row)
{
    return row > 0 && rts_table_column(layout->table, 0)->row_group && !rts_layout_repeats(layout, row, 0);
}

const char *rts_layout_group(const RtsLayout *layout, guint column, guint *span)
{
    const char *group = rts_table_column(layout->table, column)->group;
    *span = 1;
    while (column + *span < layout->columns &&
           g_strcmp0(rts_table_column(layout->table, column + *span)->group, group) == 0)
        ++*span;
    return group != NULL ? group : "";
}
