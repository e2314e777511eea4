/* Figures in which each technique or ordering is a line, or a row of points. */
#include <math.h>

#include "plots/selection/figures.h"

enum { PANEL, SERIES, X, Y, VERSIONS };
enum { STYLES = 8 };

typedef struct {
    const char *name, *caption, *x_label, *y_label;
    gboolean by_kind; /* of suite; the panels are else of subjects */
    gboolean points, own_x, own_y;
} Curves;

static double drawn(const RtsTable *data, guint row, guint column)
{
    const RtsCell *cell = rts_table_cell(data, row, column);
    return cell->style == RTS_PERCENT ? 100 * cell->value : cell->value;
}

/* Later points are hollow and ever larger, so that several in one place all show. */
static char *series_style(const Curves *curves, guint index)
{
    return curves->points
               ? g_strdup_printf("linestyle %u linewidth 0.7 pointtype %d pointsize point * %g", index % STYLES + 1,
                                 index == 0 ? 7 : 4 + 2 * (int)(index % 4), 0.7 + 0.35 * MIN(index, 3))
               : g_strdup_printf("linestyle %u", index % STYLES + 1);
}

/* The distance of tics that part an axis into two to four. */
static double step_for(double most)
{
    const double power = pow(10, floor(log10(most / 4))), rough = most / 4 / power;
    return power * (rough > 5 ? 10 : rough > 2.5 ? 5 : rough > 2 && power > 1 ? 2.5 : rough > 2 ? 5 : 2);
}

static void add_panel(RtsFigure *figure, const Curves *curves, const RtsTable *data, const char *panel,
                      const GPtrArray *series)
{
    g_autoptr(GString) plot = g_string_new(NULL);
    double most = 1, highest = curves->own_y ? 1e-3 : 100;
    for (guint i = series->len; i-- > 0;) {
        rts_figure_add(figure, "$series%u << END\n", i);
        for (guint row = 0; row < rts_table_row_count(data); row++)
            if (rts_data_matches(data, row, (const char *const[]){panel, series->pdata[i]}, 2)) {
                rts_figure_add(figure, "%g %.4g\n", drawn(data, row, X), drawn(data, row, Y));
                most = MAX(most, drawn(data, row, X));
                highest = MAX(highest, drawn(data, row, Y));
            }
        g_autofree char *style = series_style(curves, i);
        g_string_append_printf(plot, "$series%u with %s %s%s", i, curves->points ? "points" : "lines", style,
                               i > 0 ? ", \\\n    " : "");
        rts_figure_add(figure, "END\n");
    }
    rts_figure_add(figure, "set xrange [%g:%g]; set xtics 0, %g\nset yrange [%g:%g]; set ytics 0, %g\nplot %s\n",
                   -0.04 * most, 1.04 * most, MAX(step_for(most), 1), -0.06 * highest, 1.06 * highest,
                   step_for(highest), plot->str);
}

static RtsFigure *draw(const Curves *curves, const RtsTable *data, gboolean one_column)
{
    g_autoptr(GPtrArray) titles = rts_data_distinct(data, PANEL), series = rts_data_distinct(data, SERIES);
    const RtsPanels panels = rts_panels_fit((RtsPanels){.count = titles->len,
                                                        .columns = MIN(titles->len, titles->len > 8 ? 3 : 2),
                                                        .panel_height = titles->len > 2 ? 1.1 : 2,
                                                        .label_width = rts_panels_text_width(curves->own_y ? 4 : 3),
                                                        .own_x = curves->own_x,
                                                        .own_y = curves->own_y,
                                                        .x_label = curves->x_label,
                                                        .y_label = curves->y_label,
                                                        .legend_count = series->len,
                                                        .legend_columns = 3},
                                            one_column);
    RtsFigure *figure = rts_panels_begin(&panels, curves->name, curves->caption);
    for (guint i = 0; i < series->len; i++) {
        g_autofree char *style = series_style(curves, i);
        rts_panels_add_legend(&panels, figure, i, series->pdata[i], curves->points ? style : NULL,
                              curves->points ? NULL : style);
    }
    for (guint i = 0; i < titles->len; i++) {
        g_autofree char *title =
            curves->by_kind ? rts_kind_title(data, titles->pdata[i], PANEL, VERSIONS) : g_strdup(titles->pdata[i]);
        rts_panels_enter(&panels, figure, i, title);
        add_panel(figure, curves, data, titles->pdata[i], series);
    }
    return figure;
}

RtsFigure *rts_commit_shares_figure(const RtsTable *data, gboolean one_column)
{
    return draw(&(Curves){"commit-shares", "The share of each commit's tests that is selected.", "Commit",
                          "Selected tests (%)", .points = TRUE, .own_x = TRUE},
                data, one_column);
}

RtsFigure *rts_commit_times_figure(const RtsTable *data, gboolean one_column)
{
    return draw(
        &(Curves){"commit-times",
                  "Time spent up to each commit, with building and profiling. A technique starts at the cost of its "
                  "first profile, and pays where it is below retest-all.",
                  "Commit", "Seconds so far", .own_x = TRUE, .own_y = TRUE},
        data, one_column);
}

RtsFigure *rts_order_curves_figure(const RtsTable *data, gboolean one_column)
{
    return draw(
        &(Curves){"order-curves",
                  "Faults found as a suite runs in each order: the mean over the n versions that a suite reveals.",
                  "Tests run (% of the suite)", "Faults found (%)", .by_kind = TRUE},
        data, one_column);
}
