#include "plots/selection/report.h"

#include "plots/selection/figures.h"
#include "results/selection/analyses.h"
#include "results/selection/tables.h"

/* The report is a list of steps, each with one member. */
typedef struct {
    const char *section;
    const char *paragraph;
    const RtsNamedTable *table;
    gboolean (*figures)(sqlite3 *database, GPtrArray *figures, GError **error);
    gboolean (*add)(sqlite3 *database, RtsPage *page, GError **error);
    const char *only_if; /* beside that member: a query that must yield a row */
} Step;

static gboolean add_warnings(sqlite3 *database, RtsPage *page, GError **error)
{
    g_auto(GStrv) warnings = rts_selection_warnings(database, error);
    for (guint i = 0; warnings != NULL && warnings[i] != NULL; i++)
        rts_page_add_warning(page, warnings[i]);
    return warnings != NULL;
}

static gboolean add_subjects(sqlite3 *database, RtsPage *page, GError **error)
{
    g_autoptr(sqlite3_stmt) subjects = rts_database_prepare(
        database, error,
        "SELECT subject, note, printf('%,d lines in %,d functions, with a pool of %,d tests%s. Some test reveals %d of "
        "its"
        " %d versions. Suites: %s. Measured with %s, on %s.', s.lines, s.functions, s.pool_size,"
        " iif(groups, printf(' in %d groups', groups), ''),"
        " (SELECT count(*) FROM version_detail WHERE subject = s.subject AND revealing), versions,"
        " (SELECT coalesce(group_concat(printf('%d %s (%s)', suites, suite_kind, iif(given, 'given', 'generated')), ', "
        "'),"
        " 'none') FROM suite_set WHERE subject = s.subject), trim(compiler || ' ' || flags), machine)"
        " FROM subject" RTS_JOIN_SUBJECT " ORDER BY place",
        "");
    while (subjects != NULL && rts_database_next(subjects)) {
        RtsTable *table = rts_subject_table_make(database, rts_database_text(subjects, 0), error);
        if (table == NULL)
            return FALSE;
        rts_page_add_subsection(page, rts_database_text(subjects, 0));
        if (*rts_database_text(subjects, 1) != '\0')
            rts_page_add_paragraph(page, "%s", rts_database_text(subjects, 1));
        rts_page_add_paragraph(page, "%s", rts_database_text(subjects, 2));
        rts_page_add_table(page, table);
    }
    return subjects != NULL && rts_database_done(subjects, error);
}

#define OF_PAPER "SELECT 1 FROM paper"

static const Step steps[] = {
    {.paragraph =
         "Size is the share of a suite that a technique selects. Effectiveness is 1 less the share of all suites "
         "in which the suite reveals the fault and the selection does not. Medians are over versions, and "
         "brackets hold 95% intervals."},
    {.add = add_warnings},
    {.figures = rts_tradeoff_figure_add},

    {.section = "Beside the paper", .only_if = OF_PAPER},
    {.paragraph =
         "T. L. Graves, M. J. Harrold, J.-M. Kim, A. Porter and G. Rothermel, “An Empirical Study of Regression "
         "Test Selection Techniques”, ACM TOSEM 10(2), 2001. Its ninth subject, player, was never published, so "
         "its Table 2 has no counterpart here and its pooled figures rest on other versions than ours.",
     .only_if = OF_PAPER},
    {.table = &rts_table_conclusions, .only_if = OF_PAPER},
    {.table = &rts_table_paper, .only_if = OF_PAPER},

    {.section = "Subjects"},
    {.table = &rts_table_1},
    {.table = &rts_table_2},
    {.figures = rts_revealing_figure_add},

    {.section = "Size and effectiveness"},
    {.table = &rts_table_summary},
    {.figures = rts_trellis_figures_add},
    {.figures = rts_scatter_figure_add},
    {.table = &rts_table_other_techniques},
    {.table = &rts_table_outcomes},
    {.table = &rts_table_faults, .only_if = "SELECT 1 FROM cell WHERE faults_found NOTNULL"},

    {.section = "Break-even"},
    {.paragraph =
         "Random selection needs no analysis, so it can spend a technique's analysis cost on k more tests. The "
         "mixture rule reaches a given mean size by mixing the two neighbouring levels of no tests, random25, "
         "random50, random75 and retest-all. The exact rule takes that share of every suite, and its chance of "
         "missing all revealing tests is hypergeometric. A technique is worth its analysis while that costs less "
         "than k tests; where k is negative, random selection does as well with fewer tests than the technique."},
    {.table = &rts_table_3},
    {.table = &rts_table_4},
    {.figures = rts_wins_figure_add},
    {.table = &rts_table_break_even},
    {.table = &rts_table_break_even_levels},
    {.table = &rts_table_shortfall},
    {.table = &rts_table_retest_all},

    {.section = "Cost"},
    {.table = &rts_table_cost},
    {.table = &rts_table_profiling},

    {.section = "Prediction"},
    {.table = &rts_table_prediction},

    {.section = "What matters most"},
    {.paragraph = "The suites of one version share its fault, so they are not independent samples: each version counts "
                  "once, with its mean. Versions of one subject share its code and its pool, so intervals and tests "
                  "speak of further versions of these subjects, not of other programs."},
    {.table = &rts_table_variation},
    {.table = &rts_table_comparisons},

    {.section = "Each subject"},
    {.add = add_subjects},
    {.table = &rts_table_break_even_subjects},
    {.table = &rts_table_origins},
};

static gboolean add_figures(const Step *step, sqlite3 *database, RtsPage *page, GError **error)
{
    g_autoptr(GPtrArray) figures = g_ptr_array_new();
    const gboolean made = step->figures(database, figures, error);
    for (guint i = 0; i < figures->len; i++)
        rts_page_add_figure(page, figures->pdata[i]);
    return made;
}

static gboolean add_table(const RtsNamedTable *named, sqlite3 *database, RtsPage *page, GError **error)
{
    g_autoptr(RtsTable) table = rts_named_table_make(named, database, error);
    if (table == NULL)
        return FALSE;
    if (rts_table_row_count(table) > 0)
        rts_page_add_table(page, g_steal_pointer(&table));
    return TRUE;
}

static gboolean take_step(const Step *step, sqlite3 *database, RtsPage *page, GError **error)
{
    if (step->only_if != NULL) {
        g_autoptr(sqlite3_stmt) condition = rts_database_prepare(database, error, step->only_if, "");
        if (condition == NULL || !rts_database_next(condition))
            return condition != NULL && rts_database_done(condition, error);
    }
    if (step->section != NULL)
        rts_page_add_section(page, step->section);
    if (step->paragraph != NULL)
        rts_page_add_paragraph(page, "%s", step->paragraph);
    return (step->table == NULL || add_table(step->table, database, page, error)) &&
           (step->figures == NULL || add_figures(step, database, page, error)) &&
           (step->add == NULL || step->add(database, page, error));
}

gboolean rts_selection_describe(sqlite3 *database, RtsPage *page, GError **error)
{
    for (guint i = 0; i < G_N_ELEMENTS(steps); i++)
        if (!take_step(&steps[i], database, page, error))
            return FALSE;
    return TRUE;
}
