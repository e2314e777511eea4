/* The versions that each side wins as k grows. The two curves of a rule cross at its break-even k. */
#include <math.h>

#include "plots/selection/figures.h"

enum { PANEL, RULE, SUBJECT, VERSION, OWN_K };

static const char *const line_styles[][2] = {
    {"linecolor rgb '#0072b2' linewidth 1.8", "linecolor rgb '#0072b2' linewidth 1.8 dashtype 2"},
    {"linecolor rgb '#e69f00' linewidth 1.1", "linecolor rgb '#e69f00' linewidth 1.1 dashtype 2"},
};
static const char *const point_styles[] = {"linecolor rgb 'black' pointtype 7 pointsize point * 1.2",
                                           "linecolor rgb 'black' pointtype 4 pointsize point * 1.3"};

static guint style_of(const char *rule)
{
    return g_str_equal(rule, "exact") ? 0 : 1;
}

/* Shows the middle of the versions, where the crossings are, in steps of 1, 2 or 5 times a power of ten.
 * The panels of one technique, whose titles agree up to the colon, share a scale. */
static void set_range(RtsFigure *figure, const RtsTable *data, const char *panel, const GPtrArray *rules,
                      double range[2])
{
    range[0] = INFINITY;
    range[1] = -INFINITY;
    g_autoptr(GPtrArray) titles = rts_data_distinct(data, PANEL);
    for (guint i = 0; i < titles->len * rules->len; i++) {
        const char *const texts[] = {titles->pdata[i / rules->len], rules->pdata[i % rules->len]};
        g_autoptr(GArray) own = rts_data_values(data, texts, 2, OWN_K);
        if (strncmp(texts[0], panel, strcspn(panel, ":") + 1) != 0)
            continue;
        range[0] = MIN(range[0], rts_data_quantile(own, 0.35));
        range[1] = MAX(range[1], rts_data_quantile(own, 0.65));
    }
    const double margin = MAX((range[1] - range[0]) / 4, 0.5);
    range[0] -= margin;
    range[1] += margin;
    const double rough = (range[1] - range[0]) / 5, power = pow(10, floor(log10(rough)));
    const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    rts_figure_add(figure, "set xrange [%g:%g]; set xtics %g, %g, %g\n", range[0], range[1],
                   ceil((range[0] + margin / 5) / step) * step + 0.0, step, range[1] - margin / 5);
}

static void add_panel(RtsFigure *figure, const RtsTable *data, const char *panel, const GPtrArray *rules)
{
    double range[2];
    set_range(figure, data, panel, rules, range);
    g_autoptr(GString) lines = g_string_new(NULL), marks = g_string_new(NULL);
    for (guint i = 0; i < rules->len; i++) {
        g_autoptr(GArray) own = rts_data_values(data, (const char *const[]){panel, rules->pdata[i]}, 2, OWN_K);
        rts_figure_add(figure, "$wins%u << END\n%g 0\n", i, MIN(range[0], rts_data_quantile(own, 0)));
        for (guint won = 0; won < own->len; won++)
            rts_figure_add(figure, "%1$g %2$.2f\n%1$g %3$.2f\n", g_array_index(own, double, won),
                           100.0 * won / own->len, 100.0 * (won + 1) / own->len);
        rts_figure_add(figure, "%g 100\nEND\n$crossing%u << END\n%g 50\nEND\n",
                       MAX(range[1], rts_data_quantile(own, 1)), i, rts_data_quantile(own, 0.5));
        const guint style = style_of(rules->pdata[i]);
        g_string_append_printf(lines,
                               "$wins%u with lines %s, \\\n    $wins%u using 1:(100 - $2) with lines %s, \\\n    ", i,
                               line_styles[style][0], i, line_styles[style][1]);
        g_string_append_printf(marks, "%s$crossing%u with points %s", i > 0 ? ", " : "", i, point_styles[style]);
    }
    rts_figure_add(figure, "plot %s%s\n", lines->str, marks->str);
}

RtsFigure *rts_wins_figure(const RtsTable *data, gboolean one_column)
{
    g_autoptr(GPtrArray) titles = rts_data_distinct(data, PANEL), rules = rts_data_distinct(data, RULE);
    const RtsPanels panels = rts_panels_fit((RtsPanels){.count = titles->len,
                                                        .columns = MIN(titles->len, 2),
                                                        .panel_height = 1.45,
                                                        .label_width = rts_panels_text_width(3),
                                                        .own_x = TRUE,
                                                        .x_label = "k: further tests for random selection",
                                                        .y_label = "Versions won (%)",
                                                        .legend_count = 3 * rules->len,
                                                        .legend_columns = 3},
                                            one_column);
    RtsFigure *figure =
        rts_panels_begin(&panels, "wins",
                         "Versions won by random selection and by the technique as k grows, among those "
                         "that some suite reveals. The mark at the crossing is the break-even k.");
    for (guint i = 0; i < rules->len; i++) {
        const guint style = style_of(rules->pdata[i]), first = one_column ? i : 3 * i,
                    step = one_column ? rules->len : 1;
        g_autofree char *random = g_strconcat(rules->pdata[i], " rule wins", NULL);
        rts_panels_add_legend(&panels, figure, first, random, NULL, line_styles[style][0]);
        rts_panels_add_legend(&panels, figure, first + step, "technique wins", NULL, line_styles[style][1]);
        rts_panels_add_legend(&panels, figure, first + 2 * step, "break-even", point_styles[style], NULL);
    }
    rts_figure_add(figure, "set yrange [-4:104]; set ytics 0, 25, 100; set clip two\n");
    for (guint i = 0; i < titles->len; i++) {
        rts_panels_enter(&panels, figure, i, titles->pdata[i]);
        add_panel(figure, data, titles->pdata[i], rules);
    }
    return figure;
}
