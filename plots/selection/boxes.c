/* Figures 1 to 3: boxplots as Graves et al. define them, laid on their side so that no name has to be turned. */
#include "plots/selection/figures.h"

#define BOX_NOTE                                                                                                    \
    "A box spans the middle half of the versions, its mark is the median, and its whiskers end at the 10% and 90% " \
    "quantiles."

enum { LONGEST_NAME = 22 };

/* One series of boxes, each at a height of its own. */
typedef struct {
    GString *boxes, *outliers;
} Series;

static void series_add(Series *series, const GArray *values, double y)
{
    if (values->len == 0)
        return;
    g_string_append_printf(series->boxes, "%.3f", y);
    for (const double *share = (const double[]){0.1, 0.25, 0.5, 0.75, 0.9, 0}; *share > 0; share++)
        g_string_append_printf(series->boxes, " %.2f", 100 * rts_data_quantile(values, *share));
    g_string_append_c(series->boxes, '\n');
    const double low = rts_data_quantile(values, 0.1) - 1e-9, high = rts_data_quantile(values, 0.9) + 1e-9;
    for (guint i = 0; i < values->len; i++) {
        const double value = g_array_index(values, double, i);
        if (value < low || value > high)
            g_string_append_printf(series->outliers, "%.2f %.3f\n", 100 * value, y);
    }
}

/* Writes the series' data blocks, adds what draws them to `plot`, and frees the series. */
static void series_finish(Series *series, RtsFigure *figure, guint kind, double half_height, GString *plot)
{
    g_autoptr(GString) boxes = series->boxes, outliers = series->outliers;
    g_autofree char *median = rts_kind_point(kind, 1), *outlier = rts_kind_point(kind, 0.4);
    if (boxes->len == 0)
        return;
    rts_figure_add(figure, "$boxes%u << END\n%sEND\n", kind, boxes->str);
    g_string_append_printf(
        plot,
        "%1$s$boxes%2$u using 2:1:($6 - $2):(0) with vectors nohead linecolor rgb '%3$s', \\\n"
        "    for [end = 2:6:4] $boxes%2$u using end:($1 - 0.7 * %4$g):(0):(1.4 * %4$g) with vectors nohead "
        "linecolor rgb '%3$s', \\\n"
        "    $boxes%2$u using 4:1:3:5:($1 - %4$g):($1 + %4$g) with boxxyerror linecolor rgb '%3$s' "
        "fillstyle solid %5$g border, \\\n"
        "    $boxes%2$u using 4:1 with points %6$s",
        plot->len > 0 ? ", \\\n    " : "plot ", kind, rts_kind_colour(kind), half_height, kind % 2 == 0 ? 0.35 : 0.02,
        median);
    if (outliers->len > 0) {
        rts_figure_add(figure, "$outliers%u << END\n%sEND\n", kind, outliers->str);
        g_string_append_printf(plot, ", \\\n    $outliers%u with points %s", kind, outlier);
    }
}

static void add_row_names(RtsFigure *figure, const GPtrArray *names, gboolean shown)
{
    rts_figure_add(figure, "set yrange [%u.55:0.45]\nset ytics scale 0 (", names->len);
    for (guint i = 0; i < names->len; i++) {
        rts_figure_quote_tic(figure, shown ? names->pdata[i] : "", LONGEST_NAME);
        rts_figure_add(figure, " %u%s", i + 1, i + 1 < names->len ? ", " : ")\n");
    }
}

RtsFigure *rts_revealing_figure(const RtsTable *data, gboolean one_column)
{
    g_autoptr(GPtrArray) subjects = rts_data_distinct(data, 0);
    const RtsPanels panels =
        rts_panels_fit((RtsPanels){.count = 1,
                                   .columns = 1,
                                   .panel_height = 0.2 + 0.22 * subjects->len,
                                   .label_width = rts_panels_text_width(MIN(rts_data_longest(subjects), LONGEST_NAME)),
                                   .x_label = "Revealing tests (% of the pool)"},
                       one_column);
    RtsFigure *figure =
        rts_panels_begin(&panels, "figure1", "Figure 1. The share of tests that reveal each version. " BOX_NOTE);
    Series series = {g_string_new(NULL), g_string_new(NULL)};
    for (guint i = 0; i < subjects->len; i++) {
        g_autoptr(GArray) values = rts_data_values(data, (const char *const[]){subjects->pdata[i]}, 1, 2);
        series_add(&series, values, i + 1);
    }
    g_autoptr(GArray) all = rts_data_values(data, NULL, 0, 2);
    const double most = MAX(100 * rts_data_quantile(all, 1), 1);
    g_autoptr(GString) plot = g_string_new(NULL);
    rts_panels_enter(&panels, figure, 0, "Fault-revealing tests");
    add_row_names(figure, subjects, TRUE);
    series_finish(&series, figure, 0, 0.27, plot);
    rts_figure_add(figure, "set xrange [%g:%g]\nset grid noytics\n%s\n", -0.02 * most, 1.04 * most, plot->str);
    return figure;
}

enum { SUBJECT, TECHNIQUE, KIND, VERSION, VALUE };

static void add_subject_panel(RtsFigure *figure, const RtsTable *data, const char *subject, const GPtrArray *techniques,
                              const GPtrArray *kinds)
{
    g_autoptr(GString) plot = g_string_new(NULL);
    const double pitch = 0.76 / kinds->len;
    for (guint kind = 0; kind < kinds->len; kind++) {
        Series series = {g_string_new(NULL), g_string_new(NULL)};
        for (guint i = 0; i < techniques->len; i++) {
            const char *const texts[] = {subject, techniques->pdata[i], kinds->pdata[kind]};
            g_autoptr(GArray) values = rts_data_values(data, texts, G_N_ELEMENTS(texts), VALUE);
            series_add(&series, values, i + 1 + pitch * (kind - (kinds->len - 1) / 2.0));
        }
        series_finish(&series, figure, kind, 0.4 * pitch, plot);
    }
    rts_figure_add(figure, "%s\n", plot->str);
}

static RtsFigure *draw_trellis(const RtsTable *data, gboolean one_column, const char *name, const char *caption,
                               const char *x_label)
{
    g_autoptr(GPtrArray) subjects = rts_data_distinct(data, SUBJECT), techniques = rts_data_distinct(data, TECHNIQUE),
                         kinds = rts_data_distinct(data, KIND);
    const guint count = subjects->len, most_columns = count > 9 ? 4 : count == 4 ? 2 : 3;
    const RtsPanels panels = rts_panels_fit(
        (RtsPanels){.count = count,
                    .columns = MIN(count, most_columns),
                    .panel_height = 0.05 + techniques->len * MAX(0.15, (count > 9 ? 0.085 : 0.11) * kinds->len),
                    .label_width = rts_panels_text_width(MIN(rts_data_longest(techniques), LONGEST_NAME)),
                    .x_label = x_label,
                    .legend_count = kinds->len,
                    .legend_columns = 3},
        one_column);
    RtsFigure *figure = rts_panels_begin(&panels, name, caption);
    rts_kind_legend_add(&panels, figure, kinds);
    rts_figure_add(figure, "set xrange [-%1$d:100 + %1$d]\nset xtics 0, %2$d, 100\nset grid noytics\n",
                   3 * (int)panels.columns, panels.columns > 2 || one_column ? 50 : 25);
    for (guint i = 0; i < count; i++) {
        rts_panels_enter(&panels, figure, i, subjects->pdata[i]);
        add_row_names(figure, techniques, rts_panels_label_y(&panels, i));
        add_subject_panel(figure, data, subjects->pdata[i], techniques, kinds);
    }
    return figure;
}

RtsFigure *rts_sizes_figure(const RtsTable *data, gboolean one_column)
{
    return draw_trellis(data, one_column, "figure2",
                        "Figure 2. Size of the selection by technique, for each subject. " BOX_NOTE, RTS_SIZE_LABEL);
}

RtsFigure *rts_effectiveness_figure(const RtsTable *data, gboolean one_column)
{
    return draw_trellis(data, one_column, "figure3",
                        "Figure 3. Fault detection effectiveness by technique, for each subject. " BOX_NOTE,
                        RTS_EFFECTIVENESS_LABEL);
}

RtsFigure *rts_other_sizes_figure(const RtsTable *data, gboolean one_column)
{
    return draw_trellis(data, one_column, "other-sizes", "Size of the selection for the further techniques. " BOX_NOTE,
                        RTS_SIZE_LABEL);
}

RtsFigure *rts_other_effectiveness_figure(const RtsTable *data, gboolean one_column)
{
    return draw_trellis(data, one_column, "other-effectiveness", "Effectiveness of the further techniques. " BOX_NOTE,
                        RTS_EFFECTIVENESS_LABEL);
}
