/* The figures of a history experiment. The caller frees each; NULL means that error is set. */
#pragma once

#include "plots/figure.h"

/* The status of each test in each session, as on the cover of Augustsson (2012). */
RtsFigure *rts_heat_map_figure(sqlite3 *database, GError **error);

RtsFigure *rts_sessions_figure(sqlite3 *database, GError **error);

/* That thesis's Figures 6 and 7. */
RtsFigure *rts_curve_figure(sqlite3 *database, GError **error);
RtsFigure *rts_reach_figure(sqlite3 *database, GError **error);

/* A gnuplot function: the distance between the tics of an axis that counts from 0 to n. */
#define RTS_WHOLE_STEP                                     \
    "decade(n) = 10 ** floor(log10(n < 2 ? 1 : n / 2.))\n" \
    "whole_step(n) = decade(n) * (n < 5 * decade(n) ? 1 : n < 10 * decade(n) ? 2 : 5)\n"
