/* The figures that are lines: one for each technique, or for each count of a session. */
#include "plots/history/figures.h"

#include <math.h>

enum { LONGEST_LABEL = 28, LINE_STYLES = 8 };

static const char *technique_at(const RtsTable *points, guint row)
{
    return rts_table_cell(points, row, 0)->text;
}

/* The rows are a technique, a share, and a figure with its interval. Each technique becomes a block of data. */
static GPtrArray *add_blocks(RtsFigure *figure, const RtsTable *points)
{
    GPtrArray *techniques = g_ptr_array_new();
    rts_figure_add(figure, "$points << END\n");
    for (guint row = 0; row < rts_table_row_count(points); row++) {
        if (row == 0 || !g_str_equal(technique_at(points, row), technique_at(points, row - 1))) {
            rts_figure_add(figure, "%s", row > 0 ? "\n\n" : "");
            g_ptr_array_add(techniques, rts_table_cell(points, row, 0)->text);
        }
        const RtsCell *cell = rts_table_cell(points, row, 2);
        rts_figure_add(figure, "%g %g %g %g\n", 100 * rts_table_cell(points, row, 1)->value, cell->value,
                       isnan(cell->low) ? cell->value : cell->low, isnan(cell->high) ? cell->value : cell->high);
    }
    rts_figure_add(figure, "END\n");
    return techniques;
}

static RtsFigure *draw_techniques(const RtsTable *data, gboolean one_column, const char *name, const char *opening,
                                  const char *x_label, const char *y_label)
{
    g_autofree char *caption =
        g_strjoin(" ", opening, "of Augustsson (2012). Bands are the intervals.", data->note, NULL);
    RtsFigure *figure = rts_figure_new(name, caption, one_column ? RTS_COLUMN_WIDTH : 6, 3.4);
    g_autoptr(GPtrArray) techniques = add_blocks(figure, data);
    rts_figure_add(figure,
                   "set xrange [0:100]; set yrange [-0.02:1.02]; set xtics 20; set ytics 0.2; set format x '%%g%%%%'\n"
                   "set xlabel '%s'; set ylabel '%s'; set key %s Left reverse samplen 3\nplot ",
                   x_label, y_label, one_column ? "above" : "outside right center");
    for (guint i = 0; i < techniques->len; i++) {
        const guint style = i % LINE_STYLES + 1;
        rts_figure_add(figure,
                       "%s$points index %u using 1:3:4 with filledcurves linestyle %u"
                       " fillstyle transparent solid 0.2 noborder notitle, \\\n"
                       "    $points index %u using 1:2 with linespoints linestyle %u title ",
                       i > 0 ? ", \\\n    " : "", i, style, i, style);
        rts_figure_quote(figure, techniques->pdata[i], LONGEST_LABEL);
    }
    rts_figure_add(figure, "\n");
    return figure;
}

RtsFigure *rts_curve_figure(const RtsTable *data, gboolean one_column)
{
    return draw_techniques(data, one_column, "figure6",
                           "The mean fail detection ratio by the size of the selection, as in Figure 6",
                           "Share of the suite that runs", "Mean fail detection ratio");
}

RtsFigure *rts_reach_figure(const RtsTable *data, gboolean one_column)
{
    return draw_techniques(
        data, one_column, "figure7",
        "The probability of detecting at least a given share of the fails in a session, as in Figure 7",
        "Share of the fails detected, at least", "Probability");
}

RtsFigure *rts_sessions_figure(const RtsTable *data, gboolean one_column)
{
    RtsFigure *figure =
        rts_figure_new("sessions", "The tests that were alive, ran and failed in each session, before patching.",
                       one_column ? RTS_COLUMN_WIDTH : 6, 3.2);
    const guint count = rts_table_row_count(data);
    rts_figure_add(figure, "$counts << END\n");
    for (guint row = 0; row < count; row++)
        rts_figure_add(figure, "%u %.0f %.0f %.0f\n", row + 1, rts_table_cell(data, row, 1)->value,
                       rts_table_cell(data, row, 2)->value, rts_table_cell(data, row, 4)->value);
    rts_figure_add(figure,
                   "END\nstats $counts using 2:4 nooutput; set xrange [0.5:%u.5]; set xtics 0, whole_step(%u)\n"
                   "set multiplot layout 2,1 margins %s,0.2,0.9 spacing 0,0.06\n"
                   "set key at screen 0.97,0.99 right top horizontal samplen 2; set format x ''; set ylabel 'Tests'\n"
                   "set yrange [0:1.05 * STATS_max_x]; set ytics 0, whole_step(STATS_max_x)\n"
                   "plot $counts using 1:3 with histeps linestyle 1 linewidth 0.8 title 'ran', \\\n"
                   "    $counts using 1:2 with histeps linestyle 4 dashtype 1 title 'alive'\n"
                   "unset key; set format x; set xlabel 'Session'; set ylabel 'Fails'\n"
                   "set yrange [0:1.05 * STATS_max_y + 0.1]; set ytics 0, whole_step(STATS_max_y)\n"
                   "plot $counts using 1:4:(1) with boxes linestyle 2 fillstyle solid noborder\n",
                   count, count, one_column ? "0.24,0.95" : "0.15,0.97");
    g_string_prepend(figure->script, RTS_WHOLE_STEP);
    return figure;
}
