#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>

#include "plots/selection/figures.h"

GPtrArray *rts_data_distinct(const RtsTable *data, guint column)
{
    GPtrArray *texts = g_ptr_array_new();
    for (guint row = 0; row < rts_table_row_count(data); row++)
        if (!g_ptr_array_find(texts, rts_table_cell(data, row, column)->text, NULL))
            g_ptr_array_add(texts, rts_table_cell(data, row, column)->text);
    return texts;
}

gboolean rts_data_matches(const RtsTable *data, guint row, const char *const *texts, guint text_count)
{
    const RtsCell *cells = rts_table_cell(data, row, 0);
    for (guint i = 0; i < text_count; i++)
        if (cells[i].text != texts[i])
            return FALSE;
    return TRUE;
}

GArray *rts_data_values(const RtsTable *data, const char *const *texts, guint text_count, guint column)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint row = 0, rows = rts_table_row_count(data); row < rows; row++)
        if (rts_data_matches(data, row, texts, text_count))
            g_array_append_vals(values, &rts_table_cell(data, row, column)->value, 1);
    gsl_sort((double *)(gpointer)values->data, 1, values->len);
    return values;
}

double rts_data_quantile(const GArray *sorted, double share)
{
    return gsl_stats_quantile_from_sorted_data((const double *)(gconstpointer)sorted->data, 1, sorted->len, share);
}

glong rts_data_longest(const GPtrArray *texts)
{
    glong longest = 0;
    for (guint i = 0; i < texts->len; i++)
        longest = MAX(longest, (glong)rts_figure_measure(texts->pdata[i]) + 1);
    return longest;
}

const char *rts_kind_colour(guint kind)
{
    static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7"};
    return colours[kind % G_N_ELEMENTS(colours)];
}

char *rts_kind_point(guint kind, double size)
{
    static const int types[] = {7, 9, 5, 13, 11, 15};
    return g_strdup_printf("linecolor rgb '%s' pointtype %d pointsize point * %g", rts_kind_colour(kind),
                           types[kind % G_N_ELEMENTS(types)], size);
}

void rts_kind_legend_add(const RtsPanels *panels, RtsFigure *figure, const GPtrArray *kinds)
{
    for (guint kind = 0; kind < kinds->len; kind++) {
        g_autofree char *text = g_strconcat(kinds->pdata[kind], " suites", NULL), *point = rts_kind_point(kind, 1);
        rts_panels_add_legend(panels, figure, kind, text, point, NULL);
    }
}

char *rts_kind_title(const RtsTable *data, const char *kind, guint kind_column, guint versions_column)
{
    guint row = 0;
    while (rts_table_cell(data, row, kind_column)->text != kind)
        row++;
    return g_strdup_printf("%s suites, n = %.0f", kind, rts_table_cell(data, row, versions_column)->value);
}
