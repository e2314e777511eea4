/* A figure is a gnuplot script that holds its data. style.gp, which comes first, gives all figures one look. */
#pragma once

#include "results/table.h"

typedef struct {
    char *name; /* the stem of its files */
    char *caption;
    double width, height; /* in inches; text is 9 points */
    GString *script;      /* without terminal and output; enhanced text is off */
    RtsTable *data;       /* optional: what is drawn, offered as CSV; the figure owns it */
} RtsFigure;

#define RTS_COLUMN_WIDTH 3.3

/* Makes a figure of a table that has rows, for a whole page or for one column of two. */
typedef RtsFigure *RtsDraw(const RtsTable *data, gboolean one_column);

RtsFigure *rts_figure_new(const char *name, const char *caption, double width, double height);
void rts_figure_free(RtsFigure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsFigure, rts_figure_free)

/* Appends to the script. A user's text goes in only through rts_figure_quote. */
void rts_figure_add(RtsFigure *figure, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * Appends the text as a gnuplot string, its middle left out if it is wider than `longest` characters (0: no limit).
 * rts_figure_quote_tic is for the labels in `set xtics (...)`, which gnuplot reads as formats.
 */
void rts_figure_quote(RtsFigure *figure, const char *text, guint longest);
void rts_figure_quote_tic(RtsFigure *figure, const char *text, guint longest);

/* About how wide the UTF-8 text is drawn, in characters of average width. */
double rts_figure_measure(const char *text);

/* The whole script, which writes NAME.svg and NAME.pdf into the current folder. The caller frees it. */
char *rts_figure_script(const RtsFigure *figure);

/* Leaves NAME.gp, NAME.svg and NAME.pdf of each figure in the folder, drawing `jobs` figures at once. */
gboolean rts_figures_draw(const GPtrArray *figures, const char *folder, guint jobs, GError **error);
