/* The tables of a history: what it holds, and how the techniques did on it. */
#pragma once

#include "results/table.h"

extern const RtsNamedTable rts_history_summary, rts_history_spread, rts_history_failing, rts_history_flipping,
    rts_history_tests, rts_history_sessions;
extern const RtsNamedTable rts_history_table3, rts_history_metrics, rts_history_sliding, rts_history_curve,
    rts_history_reach;

/* All of them; ends with NULL. */
extern const RtsNamedTable *const rts_history_tables[];
