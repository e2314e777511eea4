/* A trellis: panels in rows, each under a strip with its title, with axis labels and a legend around them all. */
#pragma once

#include "plots/figure.h"

typedef struct {
    guint count, columns;
    double width;                  /* of the whole figure; all lengths are in inches */
    double panel_height;           /* without its strip */
    double label_width;            /* what the tic labels left of the panels need */
    gboolean own_x, own_y;         /* each panel has its own scale, so its own tic labels */
    const char *x_label, *y_label; /* or NULL */
    guint legend_count, legend_columns;
} RtsPanels;

/* The panels with their width: that of a journal's page, or of one column of two, which may take fewer in a row. */
RtsPanels rts_panels_fit(RtsPanels panels, gboolean one_column);

/* A figure of the right height. */
RtsFigure *rts_panels_begin(const RtsPanels *panels, const char *name, const char *caption);

/* Comes before the first panel. `point` and `line` are gnuplot's styles of the entry's sample, or NULL. */
void rts_panels_add_legend(const RtsPanels *panels, RtsFigure *figure, guint entry, const char *text, const char *point,
                           const char *line);

/* Makes the next `plot` draw this panel. */
void rts_panels_enter(const RtsPanels *panels, RtsFigure *figure, guint index, const char *title);

/* Whether the panel shows the labels of its y tics. */
gboolean rts_panels_label_y(const RtsPanels *panels, guint index);

/* The width in inches of so many characters. */
double rts_panels_text_width(glong characters);
