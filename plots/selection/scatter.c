/* Size against effectiveness: version by version (Figure 4), and each technique's mean. */
#include <math.h>

#include "plots/selection/figures.h"

#define MEDIAN_MARK "linecolor rgb 'black' pointtype 2 pointsize point * 2 linewidth 2.2"
#define JOINING_LINE "linecolor rgb '#777777'"

enum { TECHNIQUE, KIND };

static void add_scatter_panel(RtsFigure *figure, const RtsTable *data, const char *technique, const GPtrArray *kinds)
{
    enum { SIZE = 4, EFFECTIVENESS };
    g_autoptr(GString) plot = g_string_new("plot ");
    for (guint kind = 0; kind < kinds->len; kind++) {
        rts_figure_add(figure, "$points%u << END\n", kind);
        for (guint row = 0; row < rts_table_row_count(data); row++)
            if (rts_data_matches(data, row, (const char *const[]){technique, kinds->pdata[kind]}, 2))
                rts_figure_add(figure, "%.2f %.2f\n", 100 * rts_table_cell(data, row, SIZE)->value,
                               100 * rts_table_cell(data, row, EFFECTIVENESS)->value);
        rts_figure_add(figure, "END\n");
        g_autofree char *point = rts_kind_point(kind, 0.55);
        g_string_append_printf(plot, "$points%u with points %s, \\\n    ", kind, point);
    }
    g_autoptr(GArray) sizes = rts_data_values(data, &technique, 1, SIZE);
    g_autoptr(GArray) effectiveness = rts_data_values(data, &technique, 1, EFFECTIVENESS);
    rts_figure_add(figure,
                   "$median << END\n%.2f %.2f\nEND\n%s$median with points linecolor rgb 'white' pointtype 2 "
                   "pointsize point * 2.3 linewidth 5, \\\n    $median with points " MEDIAN_MARK "\n",
                   100 * rts_data_quantile(sizes, 0.5), 100 * rts_data_quantile(effectiveness, 0.5), plot->str);
}

RtsFigure *rts_scatter_figure(const RtsTable *data, gboolean one_column)
{
    g_autoptr(GPtrArray) techniques = rts_data_distinct(data, TECHNIQUE), kinds = rts_data_distinct(data, KIND);
    const guint count = techniques->len;
    const RtsPanels panels = rts_panels_fit((RtsPanels){.count = count,
                                                        .columns = count > 6    ? 4
                                                                   : count == 4 ? 2
                                                                                : MIN(count, 3),
                                                        .panel_height = count > 3 ? 1.35 : 2.2,
                                                        .label_width = rts_panels_text_width(3),
                                                        .x_label = RTS_SIZE_LABEL,
                                                        .y_label = RTS_EFFECTIVENESS_LABEL,
                                                        .legend_count = kinds->len + 1,
                                                        .legend_columns = 3},
                                            one_column);
    RtsFigure *figure = rts_panels_begin(&panels, "figure4",
                                         "Figure 4. Fault detection effectiveness and size of the selection, leaving "
                                         "analysis cost aside. A point is one version with one kind of suite.");
    rts_figure_add(figure, "set xrange [-9:109]; set yrange [-7:109]; set xtics 0, 50, 100; set ytics 0, 25, 100\n");
    rts_kind_legend_add(&panels, figure, kinds);
    rts_panels_add_legend(&panels, figure, kinds->len, "median", MEDIAN_MARK, NULL);
    for (guint i = 0; i < count; i++) {
        rts_panels_enter(&panels, figure, i, techniques->pdata[i]);
        add_scatter_panel(figure, data, techniques->pdata[i], kinds);
    }
    return figure;
}

enum { SERIES = 0, MEAN_SIZE = 3, DETECTION, VERSIONS, STYLES = 8 };

static double or_value(double bound, const RtsCell *cell)
{
    return 100 * (isnan(bound) ? cell->value : bound);
}

/* The random techniques form one series, which is joined by a line. */
static char *series_style(const char *series, guint index)
{
    if (g_str_equal(series, "random"))
        return g_strdup(JOINING_LINE " pointtype 6 pointsize point * 0.9");
    /* Every second mark is large and hollow, so that two techniques in one place both show. */
    static const int types[STYLES] = {7, 4, 9, 12, 11, 6, 5, 8};
    return g_strdup_printf("linestyle %u pointtype %d pointsize point * %g", index % STYLES + 1,
                           types[(index + index / STYLES * 4) % STYLES], index % 2 == 0 ? 1.3 : 1.9);
}

static void add_tradeoff_panel(RtsFigure *figure, const RtsTable *data, const char *kind, const GPtrArray *all_series)
{
    g_autoptr(GString) lines = g_string_new(NULL), points = g_string_new(NULL);
    for (guint i = 0; i < all_series->len; i++) {
        rts_figure_add(figure, "$series%u << END\n", i);
        for (guint row = 0; row < rts_table_row_count(data); row++) {
            const RtsCell *x = rts_table_cell(data, row, MEAN_SIZE), *y = rts_table_cell(data, row, DETECTION);
            if (rts_data_matches(data, row, (const char *const[]){all_series->pdata[i], kind}, 2))
                rts_figure_add(figure, "%.3f %.3f %.3f %.3f %.3f %.3f\n", 100 * x->value, 100 * y->value,
                               or_value(x->low, x), or_value(x->high, x), or_value(y->low, y), or_value(y->high, y));
        }
        rts_figure_add(figure, "END\n");
        g_autofree char *style = series_style(all_series->pdata[i], i);
        if (g_str_equal(all_series->pdata[i], "random"))
            g_string_append_printf(lines, "$series%u with lines " JOINING_LINE ", \\\n    ", i);
        g_string_append_printf(
            lines,
            "$series%u using 3:2:($4 - $3):(0) with vectors nohead linecolor rgb '#999999', \\\n    "
            "$series%u using 1:5:(0):($6 - $5) with vectors nohead linecolor rgb '#999999', \\\n    ",
            i, i);
        g_string_append_printf(points, "%s$series%u with points %s", i > 0 ? ", \\\n    " : "", i, style);
    }
    rts_figure_add(figure, "plot %s%s\n", lines->str, points->str);
}

static void set_tradeoff_axes(RtsFigure *figure, const RtsTable *data)
{
    double least = 90;
    for (guint row = 0; row < rts_table_row_count(data); row++) {
        const RtsCell *y = rts_table_cell(data, row, DETECTION);
        least = MIN(least, or_value(y->low, y));
    }
    rts_figure_add(figure, "set xrange [-5:105]; set xtics 0, 25, 100; set yrange [%.1f:%.1f]\n",
                   least - (100 - least) / 20, 100 + (100 - least) / 20);
}

RtsFigure *rts_tradeoff_figure(const RtsTable *data, gboolean one_column)
{
    g_autoptr(GPtrArray) all_series = rts_data_distinct(data, SERIES), kinds = rts_data_distinct(data, KIND);
    const RtsPanels panels = rts_panels_fit((RtsPanels){.count = kinds->len,
                                                        .columns = MIN(kinds->len, 2),
                                                        .panel_height = one_column ? 1.7 : 2.5,
                                                        .label_width = rts_panels_text_width(3),
                                                        .x_label = RTS_SIZE_LABEL,
                                                        .y_label = "Detection (%)",
                                                        .legend_count = all_series->len,
                                                        .legend_columns = 3},
                                            one_column);
    RtsFigure *figure = rts_panels_begin(
        &panels, "size-detection",
        "Size against detection: each technique's mean over the n versions that a suite reveals, with the 95% "
        "intervals of "
        "the table 'techniques'. Up and to the left is better. The line joins the random techniques and retest-all.");
    for (guint i = 0; i < all_series->len; i++) {
        g_autofree char *style = series_style(all_series->pdata[i], i);
        const gboolean joined = g_str_equal(all_series->pdata[i], "random");
        rts_panels_add_legend(&panels, figure, i, joined ? "random, retest-all" : all_series->pdata[i], style,
                              joined ? JOINING_LINE : NULL);
    }
    set_tradeoff_axes(figure, data);
    for (guint i = 0; i < kinds->len; i++) {
        g_autofree char *title = rts_kind_title(data, kinds->pdata[i], KIND, VERSIONS);
        rts_panels_enter(&panels, figure, i, title);
        add_tradeoff_panel(figure, data, kinds->pdata[i], all_series);
    }
    return figure;
}
