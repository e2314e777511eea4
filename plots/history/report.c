/* The outline of a history experiment's report. */
#include "plots/report.h"

#include "plots/history/figures.h"

static const RtsReportPiece pieces[] = {
    {.table = &rts_history_table3},
    {.table = &rts_history_curve, .draw = rts_curve_figure, .only_if = RTS_HAS_CURVE},

    {.section = "The techniques", .only_if = RTS_HAS_TECHNIQUES},
    {.paragraph = "Each technique lived through the history session by session. But for the oracles, it saw only the "
                  "verdicts of the tests that it had selected."},
    {.table = &rts_history_reach, .draw = rts_reach_figure, .only_if = RTS_HAS_CURVE},
    {.table = &rts_history_metrics},

    {.section = "The history"},
    {.add = rts_heat_map_add},
    {.table = &rts_history_summary},
    {.table = &rts_history_sessions, .draw = rts_sessions_figure},
    {.table = &rts_history_spread},
    {.table = &rts_history_failing},
    {.table = &rts_history_flipping},
};

const RtsOutline rts_history_outline = {rts_history_tables, rts_history_findings, NULL, pieces, G_N_ELEMENTS(pieces)};
