/* The tables of Augustsson (2012). */
#include "results/history/tables.h"

#include "core/error.h"

/* The data analysis of section IV.C. Unless a row says so, nothing here is patched. */
static const struct {
    const char *key, *meaning;
    RtsStyle style;
    const char *sql; /* over history and history_total */
} facts[] = {
    {"tests", "Tests", RTS_COUNT, "tests"},
    {"sessions", "Sessions", RTS_COUNT, "sessions"},
    {"dropped_tests", "Tests dropped by filtering", RTS_COUNT, "tests_read - tests"},
    {"dropped_sessions", "Sessions dropped by filtering", RTS_COUNT, "sessions_read - sessions"},
    {"alive_cells", "Cells in which a test is alive", RTS_COUNT, "cells"},
    {"failed_cells", "Cells in which it failed", RTS_COUNT, "fails"},
    {"fail_density", "Failed cells, of the alive ones", RTS_PERCENT, "1.0 * fails / cells"},
    {"null_density", "Null cells, of the alive ones", RTS_PERCENT, "1.0 * nulls / cells"},
    {"patched_fail_density", "Failed cells after patching", RTS_PERCENT, "1.0 * (fails + patched_fails) / cells"},
    {"patched_share", "Of those, the fails that were patched in", RTS_PERCENT, "coalesce(patched, 'no test failed')"},
    {"failing_sessions", "Sessions with a fail", RTS_COUNT, "(SELECT count(*) FROM history_session WHERE fails > 0)"},
    {"patched_failing_sessions", "The same after patching", RTS_COUNT,
     "(SELECT count(*) FROM history_session WHERE fails + patched_fails > 0)"},
    {"least_run", "Tests run in a session: least", RTS_COUNT, "(SELECT min(alive - nulls) FROM history_session)"},
    {"median_run", "Tests run in a session: median", RTS_TENTHS,
     "(SELECT avg(run) FROM (SELECT alive - nulls AS run, row_number() OVER (ORDER BY alive - nulls) AS rank"
     " FROM history_session) WHERE rank IN ((sessions + 1) / 2, sessions / 2 + 1))"},
    {"most_run", "Tests run in a session: most", RTS_COUNT, "(SELECT max(alive - nulls) FROM history_session)"},
    {"failing_tests", "Tests that ever failed", RTS_COUNT, "(SELECT count(*) FROM history_test WHERE fails > 0)"},
    {"flipping_tests", "Tests whose verdict flipped 4 times or more, and in a tenth of their runs", RTS_COUNT,
     "(SELECT count(*) FROM history_test WHERE flips >= 4 AND 10 * flips >= runs - 1)"},
};

static gboolean fill_summary(RtsTable *table, sqlite3 *database, GError **error)
{
    for (guint i = 0; i < G_N_ELEMENTS(facts); i++) {
        g_autofree char *sql =
            g_strdup_printf("SELECT '%s', %s FROM history, history_total", facts[i].key, facts[i].sql);
        if (!rts_table_add_rows(table, database, sql, error))
            return FALSE;
        rts_table_restyle(table, facts[i].style);
        rts_table_add_text(table, facts[i].meaning);
    }
    return TRUE;
}

const RtsNamedTable rts_history_summary = {
    .name = "summary",
    .title = "The history in figures",
    .columns = RTS_COLUMNS({"figure", "Figure", .style = RTS_TEXT}, {"value", "Value", .style = RTS_COUNT},
                           {"meaning", "Meaning", .style = RTS_TEXT}),
    .fill = fill_summary,
    .more_notes = RTS_SENTENCES(RTS_HISTORY_BASIS),
};

const RtsNamedTable rts_history_spread = {
    .name = "spread",
    .title = "How the fails are spread over the tests",
    .note = "Each row takes that share of the tests, rounded up, beginning with those that failed most often.",
    .columns = RTS_COLUMNS({"share_of_tests", "Share of the tests", .style = RTS_PERCENT},
                           {"tests", "Tests", .style = RTS_COUNT}, {"fails", "Their fails", .style = RTS_COUNT},
                           {"share_of_fails", "Share of the fails", .style = RTS_PERCENT}),
    .sql = "WITH ranked AS MATERIALIZED (SELECT row_number() OVER by_fails AS rank, sum(fails) OVER by_fails AS sum"
           "  FROM history_test WINDOW by_fails AS (ORDER BY fails DESC, position))"
           " SELECT column1 / 100.0, rank, sum, coalesce(1.0 * sum / fails, 'no test failed')"
           " FROM (VALUES (1), (2), (5), (10), (20), (50), (100)), history_total"
           " JOIN ranked ON rank = (column1 * tests + 99) / 100 ORDER BY 1",
};

static const RtsColumn test_columns[] = {{"test", "Test", .style = RTS_TEXT},
                                         {"runs", "Runs", .style = RTS_COUNT},
                                         {"fails", "Fails", .style = RTS_COUNT},
                                         {"flips", "Flips", .style = RTS_COUNT},
                                         {"flip_rate", "Flips for each run but the first", .style = RTS_PERCENT},
                                         {0}};

#define SELECT_TESTS "SELECT test, runs, fails, flips, 1.0 * flips / (runs - 1) FROM history_test"

const RtsNamedTable rts_history_failing = {
    .name = "failing",
    .title = "The ten tests that failed most often",
    .columns = test_columns,
    .sql = SELECT_TESTS " WHERE fails > 0 ORDER BY fails DESC, position LIMIT 10",
};

const RtsNamedTable rts_history_flipping = {
    .name = "flipping",
    .title = "The ten tests that flipped most often",
    .note = "A flip is a verdict that differs from the test's previous one. A test that flips often may be flaky.",
    .columns = test_columns,
    .sql = SELECT_TESTS " WHERE flips > 0 ORDER BY flips DESC, runs, position LIMIT 10",
};

const RtsNamedTable rts_history_tests = {
    .name = "tests",
    .title = "Each test",
    .columns = test_columns,
    .sql = SELECT_TESTS " ORDER BY position",
};

const RtsNamedTable rts_history_sessions = {
    .name = "sessions",
    .title = "Each session",
    .columns =
        RTS_COLUMNS({"session", "Session", .style = RTS_TEXT}, {"alive", "Alive", .style = RTS_COUNT},
                    {"run", "Run", .style = RTS_COUNT}, {"nulls", "Nulls", .style = RTS_COUNT},
                    {"fails", "Fails", .style = RTS_COUNT}, {"patched_fails", "Fails patched in", .style = RTS_COUNT}),
    .sql = "SELECT session, alive, alive - nulls, nulls, fails, patched_fails FROM history_session ORDER BY position",
};

GPtrArray *rts_history_symbols_read(sqlite3 *database, GError **error)
{
    g_autoptr(GArray) alive = g_array_new(FALSE, FALSE, sizeof(gsize));
    g_autoptr(sqlite3_stmt) tests =
        rts_database_prepare(database, error, "SELECT position - 1 FROM history_test ORDER BY 1", "");
    while (tests != NULL && rts_database_next(tests))
        g_array_append_vals(alive, &(gsize){(gsize)sqlite3_column_int64(tests, 0)}, 1);
    if (tests == NULL || !rts_database_done(tests, error))
        return NULL;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(sqlite3_stmt) sessions =
        rts_database_prepare(database, error, "SELECT statuses FROM history_session ORDER BY position", "");
    while (sessions != NULL && rts_database_next(sessions)) {
        const char *all = rts_database_text(sessions, 0);
        char *symbols = g_strnfill(alive->len, 'X');
        for (gsize i = 0, length = strlen(all); i < alive->len && g_array_index(alive, gsize, i) < length; i++)
            symbols[i] = all[g_array_index(alive, gsize, i)];
        g_ptr_array_add(texts, symbols);
    }
    if (sessions == NULL || !rts_database_done(sessions, error))
        return NULL;
    if (alive->len > 0 && texts->len > 0)
        return g_steal_pointer(&texts);
    rts_fail(error, RTS_ERROR_STORE, "these results are damaged: they have no test or no session");
    return NULL;
}

/* How the techniques did: Table III, each metric, and the data of Figures 6 and 7. */
#define NO_FAIL "'no session, or run of sessions, has both a fail and what this figure divides by'"

/* Adds to the query the mean of each measure that a column is named for, with the bounds of an interval. */
static void select_means(GString *sql, const RtsTable *table, guint first)
{
    for (guint i = first; i < table->columns->len; i++) {
        char filter[128];
        sqlite3_snprintf(sizeof filter, filter, "FILTER (WHERE measure = %Q)", rts_table_column(table, i)->key);
        g_string_append_printf(sql, ", max(coalesce(mean, " NO_FAIL ")) %s", filter);
        if (rts_table_column(table, i)->interval)
            g_string_append_printf(sql, ", max(low) %s, max(high) %s", filter, filter);
    }
}

static gboolean fill_table3(RtsTable *table, sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) scenarios =
        rts_database_prepare(database, error, "SELECT scenario, heading FROM history_scenario ORDER BY position", "");
    while (scenarios != NULL && rts_database_next(scenarios))
        rts_table_add_column(table, &(RtsColumn){rts_database_text(scenarios, 0), rts_database_text(scenarios, 1),
                                                 .style = RTS_THOUSANDTHS, .interval = TRUE});
    g_autoptr(GString) sql = g_string_new("SELECT technique");
    select_means(sql, table, 1);
    g_string_append(sql, ", iif(oracle, 'yes', 'no'), patched FROM history_total, history_technique"
                         " LEFT JOIN history_mean USING (technique) GROUP BY position ORDER BY position");
    rts_table_add_column(table, &(RtsColumn){"oracle", "Oracle", .style = RTS_TEXT});
    rts_table_add_column(table, &(RtsColumn){"patched", "Patched", .style = RTS_PERCENT});
    return scenarios != NULL && rts_database_done(scenarios, error) &&
           rts_table_add_rows(table, database, sql->str, error);
}

const RtsNamedTable rts_history_table3 = {
    .name = "table3",
    .title = "Comparison of the techniques, as in Table III of Augustsson (2012)",
    .note = "An oracle knows the verdicts beforehand, so it is a bound and cannot be used.",
    .columns = RTS_COLUMNS({"technique", "Technique", .style = RTS_TEXT}),
    .fill = fill_table3,
    .more_notes = RTS_SENTENCES(&rts_history_scenarios, RTS_HISTORY_METHOD),
};

/* clang-format off */
#define METRIC_COLUMNS(has_interval) \
    {"fdr", "FDR", RTS_THOUSANDTHS, .interval = (has_interval)}, {"fde", "FDE", .style = RTS_SIGNIFICANT}, \
    {"tcsr", "TCSR", .style = RTS_THOUSANDTHS}, {"foq", "FOQ", .style = RTS_SIGNIFICANT}, \
    {"fdr_bin", "FDR-bin", RTS_THOUSANDTHS, .interval = (has_interval)}, \
    {"napfd", "NAPFD", RTS_THOUSANDTHS, .interval = (has_interval)}
/* clang-format on */

#define LABEL "technique || iif(oracle, ' (oracle)', '')"

static gboolean fill_metrics(RtsTable *table, sqlite3 *database, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT at, " LABEL);
    select_means(sql, table, 2);
    g_string_append(sql, " FROM history_technique JOIN history_mean USING (technique) WHERE at >= 1"
                         " AND measure NOT IN ('curve', 'reach') GROUP BY at, position ORDER BY at, position");
    return rts_table_add_rows(table, database, sql->str, error);
}

const RtsNamedTable rts_history_metrics = {
    .name = "metrics",
    .title = "The base metrics, sliding over single and multiple sessions",
    .note = "FDR is detected fails by fails, FDE detected fails by selected tests, TCSR selected by alive tests, FOQ "
            "missed fails by unselected tests, and FDR-bin detected by failing tests, each counted once in a window. "
            "divranN sets its own share.",
    .columns = RTS_COLUMNS({"window", "Sessions", .style = RTS_COUNT}, {"technique", "Technique", .style = RTS_TEXT},
                           METRIC_COLUMNS(TRUE)),
    .fill = fill_metrics,
    .more_notes = RTS_SENTENCES(&rts_history_share, RTS_HISTORY_METHOD),
};

const RtsNamedTable rts_history_sliding = {
    .name = "sliding",
    .title = "The base metrics in each window of sessions",
    .note = "Each is the mean over the seeds with which it is defined.",
    .columns = RTS_COLUMNS({"window", "Sessions", .style = RTS_COUNT}, {"technique", "Technique", .style = RTS_TEXT},
                           {"session", "Last session", .style = RTS_TEXT}, METRIC_COLUMNS(FALSE)),
    .sql = "SELECT width, " LABEL ", session, fdr, fde, tcsr, foq, fdr_bin, napfd FROM history_window"
           " JOIN history_technique t USING (technique) JOIN history_session s ON s.position = last"
           " ORDER BY width, t.position, last",
    .more_notes = RTS_SENTENCES(&rts_history_share, RTS_HISTORY_BASIS),
};

#define SELECT_POINTS(measure)                                                                                     \
    "SELECT " LABEL ", at, coalesce(mean, " NO_FAIL "), low, high FROM history_technique JOIN history_mean USING " \
    "(technique) WHERE measure = '" measure "' ORDER BY position, at"

const RtsNamedTable rts_history_curve = {
    .name = "curve",
    .title = "The mean FDR by the share of the suite that runs, as in Figure 6 of Augustsson (2012)",
    .columns = RTS_COLUMNS({"technique", "Technique", .style = RTS_ROW_GROUP}, {"share", "Share", .style = RTS_PERCENT},
                           {"fdr", "FDR", .style = RTS_THOUSANDTHS, .interval = TRUE}),
    .sql = SELECT_POINTS("curve"),
    .more_notes = RTS_SENTENCES(RTS_HISTORY_METHOD),
};

const RtsNamedTable rts_history_reach = {
    .name = "reach",
    .title = "The probability of detecting at least a share of a session's fails, as in Figure 7 of Augustsson (2012)",
    .columns =
        RTS_COLUMNS({"technique", "Technique", .style = RTS_ROW_GROUP}, {"fdr", "FDR at least", .style = RTS_PERCENT},
                    {"probability", "Probability", .style = RTS_THOUSANDTHS, .interval = TRUE}),
    .sql = SELECT_POINTS("reach"),
    .more_notes = RTS_SENTENCES(&rts_history_share, RTS_HISTORY_METHOD),
};

const RtsNamedTable *const rts_history_tables[] = {
    &rts_history_table3,   &rts_history_metrics, &rts_history_sliding,  &rts_history_curve,
    &rts_history_reach,    &rts_history_summary, &rts_history_spread,   &rts_history_failing,
    &rts_history_flipping, &rts_history_tests,   &rts_history_sessions, NULL,
};
