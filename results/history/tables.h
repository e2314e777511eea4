/* The tables of a history: what it holds, and how the techniques did on it. */
#pragma once

#include "results/table.h"

extern const RtsNamedTable rts_history_summary, rts_history_spread, rts_history_failing, rts_history_flipping,
    rts_history_tests, rts_history_sessions;
extern const RtsNamedTable rts_history_table3, rts_history_metrics, rts_history_sliding, rts_history_curve,
    rts_history_reach;

/* All of them; ends with NULL. */
extern const RtsNamedTable *const rts_history_tables[];

extern const RtsSentence *const rts_history_findings[]; /* ends with NULL */
extern const RtsSentence rts_history_synthetic, rts_history_patching, rts_history_method, rts_history_scenarios,
    rts_history_share;

/* The notes on what any figure rests on, and on how the techniques' figures were found. */
#define RTS_HISTORY_BASIS &rts_history_synthetic, &rts_history_patching
#define RTS_HISTORY_METHOD &rts_history_synthetic, &rts_history_method, &rts_history_patching

/* Queries for rts_results_have. */
#define RTS_HAS_TECHNIQUES "SELECT 1 FROM history_technique"
#define RTS_HAS_CURVE "SELECT 1 FROM history_mean WHERE measure = 'curve' AND mean NOTNULL"

/* For each session, a text with the symbol of each test that was ever alive. The caller frees them. */
GPtrArray *rts_history_symbols_read(sqlite3 *database, GError **error);
