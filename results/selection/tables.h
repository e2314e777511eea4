/* What is read from the results of a selection experiment: tables, sentences and the data of figures. */
#pragma once

#include "results/table.h"

extern const RtsNamedTable *const rts_selection_tables[]; /* ends with NULL */

/* tables_paper.c: the paper's own tables, and its figures and conclusions beside ours. */
extern const RtsNamedTable rts_table_1, rts_table_2, rts_table_3, rts_table_4, rts_table_paper, rts_table_conclusions;

/* tables_break_even.c */
extern const RtsNamedTable rts_table_break_even, rts_table_break_even_levels, rts_table_break_even_subjects,
    rts_table_shortfall, rts_table_retest_all, rts_table_cost, rts_table_profiling;
extern const RtsSentence rts_cost_machines;

/* tables.c */
extern const RtsNamedTable rts_table_techniques, rts_table_operators, rts_table_summary, rts_table_subject_summary,
    rts_table_other_techniques, rts_table_outcomes, rts_table_faults, rts_table_prediction, rts_table_variation,
    rts_table_comparisons, rts_table_origins;

/* tables_chains.c, with the data of their figures and what is said of them */
extern const RtsNamedTable rts_table_commits, rts_table_commit_costs, rts_table_each_commit, rts_data_commit_shares,
    rts_data_commit_times;
extern const RtsSentence rts_chain_shares, rts_chain_costs;

/* tables_orderings.c, likewise */
extern const RtsNamedTable rts_table_orderings, rts_table_subject_orderings, rts_table_matching, rts_data_order_curves;
extern const RtsSentence rts_first_revealing, rts_matches;

/* sentences.c; the lists end with NULL. The descriptions are one for each row of rts_table_origins. */
extern const RtsSentence *const rts_selection_findings[], *const rts_selection_warnings[];
extern const RtsSentence rts_subject_notes, rts_subject_descriptions, rts_general_intervals, rts_skipped_tests;
extern const RtsSentence *const rts_size_findings[],
    *const rts_break_even_findings[], *const rts_prediction_findings[], *const rts_variation_findings[];

/* figure_data.c */
extern const RtsNamedTable rts_data_revealing, rts_data_scatter, rts_data_tradeoff, rts_data_wins, rts_data_sizes,
    rts_data_effectiveness, rts_data_other_sizes, rts_data_other_effectiveness;

/* Queries for rts_results_have. */
#define RTS_HAS_PAPER "SELECT 1 FROM paper"
#define RTS_HAS_CHAINS "SELECT 1 FROM commit_detail"
#define RTS_HAS_ORDERINGS "SELECT 1 FROM first_revealing"
#define RTS_HAS_FIXED_BASE "SELECT 1 FROM subject_detail WHERE is_chain IS NOT 1" /* a subject that is no chain */
#define RTS_HAS_COSTS "SELECT 1 FROM cost"
#define RTS_HAS_FAULTS "SELECT 1 FROM cell WHERE faults_found NOTNULL"

/* What the definitions share. */
#define RTS_INTERVAL_NOTE                                                                                           \
    "In brackets: 95% bootstrap intervals from resampling versions. One that has no width is left out, and with a " \
    "single version it is not defined."
#define RTS_PAYS_PROFILED "analysis_seconds + selected_seconds + profile_seconds / versions < suite_seconds"
/* clang-format off */
#define RTS_KIND_COLUMN {"suite_kind", "Suites", .style = RTS_ROW_GROUP}
#define RTS_SUBJECT_COLUMN(its_style) {"subject", "Subject", .style = (its_style)}
#define RTS_TECHNIQUE_COLUMN(its_style) {"technique", "Technique", .style = (its_style)}
/* clang-format on */

/* These give a query s.position, k.position and t.position to order by. */
#define RTS_JOIN_SUBJECT " LEFT JOIN subject_detail AS s USING (subject)"
#define RTS_JOIN_KIND " JOIN suite_kind AS k USING (suite_kind)"
#define RTS_JOIN_TECHNIQUE " JOIN technique AS t USING (technique)"
