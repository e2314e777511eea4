/* The outline of a selection experiment's report. */
#include "plots/report.h"

#include "plots/selection/figures.h"

/* Adds the subject's rows of the table, without their first column. They start at *row. */
static void add_own_rows(RtsPage *page, const char *subject, const RtsTable *all, guint *row)
{
    g_autofree char *title = g_strconcat("Size and effectiveness on ", subject, NULL);
    RtsTable *table = rts_table_new(NULL, title, NULL, rts_table_subject_summary.columns + 1);
    for (; *row < rts_table_row_count(all) && g_str_equal(rts_table_cell(all, *row, 0)->text, subject); ++*row)
        for (const RtsCell *cell = rts_table_cell(all, *row, 1); cell < rts_table_cell(all, *row + 1, 0); cell++)
            rts_table_add_cell(table, cell->text, cell->value, cell->low, cell->high);
    rts_page_add_table(page, table);
}

static gboolean add_subjects(sqlite3 *database, RtsPage *page, GError **error)
{
    g_auto(GStrv) descriptions = rts_sentences_say(database, RTS_SENTENCES(&rts_subject_descriptions), error);
    g_autoptr(RtsTable) origins =
        descriptions != NULL ? rts_named_table_make(&rts_table_origins, database, error) : NULL;
    g_autoptr(RtsTable) all =
        origins != NULL ? rts_named_table_make(&rts_table_subject_summary, database, error) : NULL;
    for (guint i = 0, row = 0; all != NULL && i < rts_table_row_count(origins) && descriptions[i] != NULL; i++) {
        rts_page_add_subsection(page, rts_table_cell(origins, i, 0)->text);
        rts_page_add_paragraph(page, descriptions[i]);
        add_own_rows(page, rts_table_cell(origins, i, 0)->text, all, &row);
    }
    return all != NULL;
}

static const RtsReportPiece pieces[] = {
    {.table = &rts_table_techniques, .only_if = RTS_HAS_FIXED_BASE},
    {.table = &rts_data_tradeoff, .draw = rts_tradeoff_figure, .only_if = RTS_HAS_FIXED_BASE},
    {.table = &rts_table_commits},
    {.table = &rts_data_commit_shares, .draw = rts_commit_shares_figure},

    {.section = "Cost along the history", .only_if = RTS_HAS_CHAINS},
    {.table = &rts_table_commit_costs},
    {.table = &rts_data_commit_times, .draw = rts_commit_times_figure},

    {.section = "Orderings", .only_if = RTS_HAS_ORDERINGS},
    {.table = &rts_table_orderings},
    {.table = &rts_data_order_curves, .draw = rts_order_curves_figure},
    {.sentences = RTS_SENTENCES(&rts_matches)},
    {.table = &rts_table_matching},

    {.section = "Beside the paper", .only_if = RTS_HAS_PAPER},
    {.paragraph =
         "T. L. Graves, M. J. Harrold, J.-M. Kim, A. Porter and G. Rothermel, “An Empirical Study of Regression "
         "Test Selection Techniques”, ACM TOSEM 10(2), 2001. Its ninth subject, player, was never published, so "
         "its Table 2 has no counterpart here and its pooled figures rest on other versions than ours."},
    {.table = &rts_table_conclusions},
    {.table = &rts_table_paper},

    {.section = "Subjects"},
    {.table = &rts_table_1},
    {.table = &rts_table_2},
    {.table = &rts_data_revealing, .draw = rts_revealing_figure, .only_if = RTS_HAS_FIXED_BASE},

    {.section = "Size and effectiveness", .only_if = RTS_HAS_FIXED_BASE},
    {.paragraph =
         "Size is the share of a suite that a technique selects. Effectiveness is 1 less the share of all suites "
         "in which the suite reveals the fault and the selection does not. Medians are over versions, and "
         "brackets hold 95% intervals."},
    {.sentences = rts_size_findings},
    {.table = &rts_table_summary},
    {.table = &rts_data_sizes, .draw = rts_sizes_figure},
    {.table = &rts_data_effectiveness, .draw = rts_effectiveness_figure},
    {.table = &rts_data_other_sizes, .draw = rts_other_sizes_figure},
    {.table = &rts_data_other_effectiveness, .draw = rts_other_effectiveness_figure},
    {.table = &rts_data_scatter, .draw = rts_scatter_figure},
    {.table = &rts_table_other_techniques},
    {.table = &rts_table_operators},
    {.table = &rts_table_outcomes},
    {.table = &rts_table_faults, .only_if = RTS_HAS_FAULTS},

    {.section = "Break-even", .only_if = RTS_HAS_FIXED_BASE},
    {.paragraph =
         "Random selection needs no analysis, so it can spend a technique's analysis cost on k more tests. The "
         "mixture rule reaches a given mean size by mixing the two neighbouring levels of no tests, random25, "
         "random50, random75 and retest-all. The exact rule takes that share of every suite, and its chance of "
         "missing all revealing tests is hypergeometric. A technique is worth its analysis while that costs less "
         "than k tests; where k is negative, random selection does as well with fewer tests than the technique."},
    {.sentences = rts_break_even_findings},
    {.table = &rts_table_3},
    {.table = &rts_table_4},
    {.table = &rts_data_wins, .draw = rts_wins_figure},
    {.table = &rts_table_break_even},
    {.table = &rts_table_break_even_levels},
    {.table = &rts_table_shortfall},
    {.table = &rts_table_retest_all},

    {.section = "Cost", .only_if = RTS_HAS_COSTS},
    {.table = &rts_table_cost},
    {.table = &rts_table_profiling},

    {.section = "Prediction", .only_if = RTS_HAS_FIXED_BASE},
    {.sentences = rts_prediction_findings},
    {.table = &rts_table_prediction},

    {.section = "What matters most", .only_if = RTS_HAS_FIXED_BASE},
    {.paragraph = "The suites of one version share its fault, so they are not independent samples: each version counts "
                  "once, with its mean. Versions of one subject share its code and its pool, so these tests "
                  "speak of further versions of these subjects, not of other programs."},
    {.sentences = rts_variation_findings},
    {.table = &rts_table_variation},
    {.table = &rts_table_comparisons},

    {.section = "Each subject"},
    {.add = add_subjects, .only_if = RTS_HAS_FIXED_BASE},
    {.table = &rts_table_subject_orderings},
    {.table = &rts_table_break_even_subjects, .only_if = RTS_HAS_FIXED_BASE},
    {.table = &rts_table_origins},
};

const RtsOutline rts_selection_outline = {rts_selection_tables, rts_selection_findings, rts_selection_warnings, pieces,
                                          G_N_ELEMENTS(pieces)};
