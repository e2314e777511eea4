/* The figures of a history experiment. */
#pragma once

#include "plots/page.h"
#include "results/history/tables.h"

/* The status of each test in each session, as on the cover of Augustsson (2012). */
gboolean rts_heat_map_add(sqlite3 *database, RtsPage *page, GError **error);

/* The counts by session, and that thesis's Figures 6 and 7. */
RtsDraw rts_sessions_figure, rts_curve_figure, rts_reach_figure;

/* A gnuplot function: the distance between the tics of an axis that counts from 0 to n. */
#define RTS_WHOLE_STEP                                     \
    "decade(n) = 10 ** floor(log10(n < 2 ? 1 : n / 2.))\n" \
    "whole_step(n) = decade(n) * (n < 5 * decade(n) ? 1 : n < 10 * decade(n) ? 2 : 5)\n"
