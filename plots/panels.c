#include "plots/panels.h"

#include <math.h>

/* In inches. */
#define LINE 0.17
#define STRIP 0.18
#define GAP 0.11
#define EDGE 0.06
#define SAMPLE 0.28
#define PAGE_WIDTH 5.5

RtsPanels rts_panels_fit(RtsPanels panels, gboolean one_column)
{
    panels.width = one_column ? RTS_COLUMN_WIDTH : PAGE_WIDTH;
    if (one_column) {
        panels.columns = MIN(panels.columns, panels.count > 2 ? 2 : 1);
        panels.legend_columns = MIN(panels.legend_columns, 2);
    }
    return panels;
}

double rts_panels_text_width(glong characters)
{
    return 0.064 * (double)characters;
}

static guint row_count(const RtsPanels *panels)
{
    return (panels->count + panels->columns - 1) / panels->columns;
}

static double top_margin(const RtsPanels *panels)
{
    const guint columns = MAX(panels->legend_columns, 1), lines = (panels->legend_count + columns - 1) / columns;
    return EDGE + lines * LINE + (lines > 0 ? EDGE : 0);
}

static double left_margin(const RtsPanels *panels)
{
    return EDGE + (panels->y_label != NULL ? LINE + EDGE : 0) + panels->label_width + GAP;
}

static double row_pitch(const RtsPanels *panels)
{
    return STRIP + panels->panel_height + GAP + (panels->own_x ? LINE : 0);
}

gboolean rts_panels_label_y(const RtsPanels *panels, guint index)
{
    return panels->own_y || index % panels->columns == 0;
}

RtsFigure *rts_panels_begin(const RtsPanels *panels, const char *name, const char *caption)
{
    const double top = top_margin(panels), left = left_margin(panels);
    const double bottom = EDGE + LINE + EDGE + (panels->x_label != NULL ? LINE : 0);
    const double height = top + (row_count(panels) - 1) * row_pitch(panels) + STRIP + panels->panel_height + bottom;
    RtsFigure *figure = rts_figure_new(name, caption, panels->width, height);
    rts_figure_add(figure, "set multiplot\nset xtics offset 0, lift\nset ytics offset 0.4, 0\n");
    if (panels->x_label != NULL) {
        const double half = rts_panels_text_width((glong)rts_figure_measure(panels->x_label)) / 2;
        rts_figure_add(figure, "set label ");
        rts_figure_quote(figure, panels->x_label, 0);
        rts_figure_add(figure, " center at screen %.4f, %.4f\n",
                       MIN((left + panels->width) / 2, panels->width - half - EDGE) / panels->width,
                       (EDGE + LINE / 2) / height);
    }
    if (panels->y_label != NULL) {
        rts_figure_add(figure, "set label ");
        rts_figure_quote(figure, panels->y_label, 0);
        rts_figure_add(figure, " center rotate by 90 at screen %.4f, %.4f\n", (EDGE + LINE / 2) / panels->width,
                       (bottom + height - top - STRIP) / 2 / height);
    }
    return figure;
}

void rts_panels_enter(const RtsPanels *panels, RtsFigure *figure, guint index, const char *title)
{
    const double gap = GAP + (panels->own_y ? panels->label_width + EDGE : 0);
    const double width = (panels->width - left_margin(panels) - GAP + gap) / panels->columns - gap;
    const guint row = index / panels->columns;
    const double left = left_margin(panels) + index % panels->columns * (width + gap);
    const double top = figure->height - top_margin(panels) - row * row_pitch(panels) - STRIP;
    rts_figure_add(figure, "\nset margins screen %.4f, screen %.4f, screen %.4f, screen %.4f\n", left / figure->width,
                   (left + width) / figure->width, (top - panels->panel_height) / figure->height, top / figure->height);
    rts_figure_add(figure, "set format x '%s'; set format y '%s'\n",
                   panels->own_x || index + panels->columns >= panels->count ? "%g" : "",
                   rts_panels_label_y(panels, index) ? "%g" : "");
    if (index > 0)
        rts_figure_add(figure, "unset label; unset arrow\n");
    rts_figure_add(figure,
                   "set object 1 rectangle from graph 0, 1 to screen %.4f, %.4f noclip back fillcolor rgb '#eeeeee' "
                   "fillstyle solid border linecolor rgb '#555555'\nset label ",
                   (left + width) / figure->width, (top + STRIP) / figure->height);
    const double room = (width - EDGE) / rts_panels_text_width(1);
    const gboolean small = rts_figure_measure(title) > floor(room);
    rts_figure_quote(figure, title, (guint)MAX(small ? room * 9 / 7 : room, 4));
    rts_figure_add(figure, " center at graph 0.5, screen %.4f%s\n", (top + STRIP / 2) / figure->height,
                   small ? " font ',7'" : "");
}

void rts_panels_add_legend(const RtsPanels *panels, RtsFigure *figure, guint entry, const char *text, const char *point,
                           const char *line)
{
    const double left = MIN(left_margin(panels), panels->width > RTS_COLUMN_WIDTH ? 0.5 : EDGE),
                 pitch = (panels->width - left) / panels->legend_columns;
    const guint row = entry / panels->legend_columns;
    const double x = left + entry % panels->legend_columns * pitch,
                 y = 1 - (EDGE + (row + 0.5) * LINE) / figure->height;
    if (line != NULL)
        rts_figure_add(figure, "set arrow from screen %.4f, %.4f to screen %.4f, %.4f nohead %s\n", x / figure->width,
                       y, (x + SAMPLE) / figure->width, y, line);
    if (point != NULL)
        rts_figure_add(figure, "set label '' at screen %.4f, %.4f point %s\n", (x + SAMPLE / 2) / figure->width, y,
                       point);
    rts_figure_add(figure, "set label ");
    rts_figure_quote(figure, text, (guint)((pitch - SAMPLE) / rts_panels_text_width(1)));
    rts_figure_add(figure, " left at screen %.4f, %.4f\n", (x + SAMPLE + EDGE) / figure->width, y);
}
