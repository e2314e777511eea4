/* How the techniques did: Table III of Augustsson (2012), each metric, and the data of its Figures 6 and 7. */
#include "results/history/tables.h"

#define NO_FAIL "'no session, or run of sessions, has both a fail and what this figure divides by'"

static gboolean add_query(RtsTable *table, sqlite3 *database, const char *sql, GError **error)
{
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(database, error, sql, "");
    return rts_table_add_rows(table, rows, error);
}

static gboolean add_scenario_columns(RtsTable *table, sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) scenarios =
        rts_database_prepare(database, error, "SELECT scenario, heading FROM history_scenario ORDER BY position", "");
    while (scenarios != NULL && rts_database_next(scenarios))
        rts_table_add_column(table, &(RtsColumn){rts_database_text(scenarios, 0), rts_database_text(scenarios, 1),
                                                 .style = RTS_THOUSANDTHS, .interval = TRUE});
    return scenarios != NULL && rts_database_done(scenarios, error);
}

static gboolean fill_table3(RtsTable *table, sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) techniques =
        rts_database_prepare(database, error, "SELECT technique, oracle FROM history_technique ORDER BY position", "");
    if (techniques == NULL || !add_scenario_columns(table, database, error))
        return FALSE;
    rts_table_add_column(table, &(RtsColumn){"oracle", "Oracle", .style = RTS_TEXT});
    rts_table_add_column(table, &(RtsColumn){"patched", "Patched", .style = RTS_PERCENT});
    while (rts_database_next(techniques)) {
        const char *technique = rts_database_text(techniques, 0);
        g_autoptr(sqlite3_stmt) figures = rts_database_prepare(
            database, error,
            "SELECT coalesce(mean, iif(measure ISNULL, NULL, " NO_FAIL ")), low, high FROM history_scenario"
            " LEFT JOIN history_mean ON measure = scenario AND technique = ? ORDER BY position",
            "s", technique);
        rts_table_add_text(table, technique);
        if (!rts_table_add_rows(table, figures, error))
            return FALSE;
        rts_table_add_text(table, sqlite3_column_int(techniques, 1) ? "yes" : "no");
        if (!add_query(table, database, "SELECT patched FROM history_total", error))
            return FALSE;
    }
    return rts_database_done(techniques, error);
}

const RtsNamedTable rts_history_table3 = {
    .name = "table3",
    .title = "Comparison of the techniques, as in Table III of Augustsson (2012)",
    .note = "An oracle knows the verdicts beforehand, so it is a bound and cannot be used.",
    .columns = (const RtsColumn[]){{"technique", "Technique", .style = RTS_TEXT}, {0}},
    .fill = fill_table3,
    .more_notes = RTS_SENTENCES(&rts_history_scenarios, RTS_HISTORY_METHOD),
};

#define METRIC_COLUMNS(has_interval)                                                                                \
    {"fdr", "FDR", .style = RTS_THOUSANDTHS, .interval = (has_interval)}, {"fde", "FDE", .style = RTS_SIGNIFICANT}, \
        {"tcsr", "TCSR", .style = RTS_THOUSANDTHS}, {"foq", "FOQ", .style = RTS_SIGNIFICANT},                       \
        {"fdr_bin", "FDR-bin", .style = RTS_THOUSANDTHS, .interval = (has_interval)},                               \
    {                                                                                                               \
        "napfd", "NAPFD", .style = RTS_THOUSANDTHS, .interval = (has_interval)                                      \
    }

#define LABEL "technique || iif(oracle, ' (oracle)', '')"

static gboolean fill_metrics(RtsTable *table, sqlite3 *database, GError **error)
{
    g_autoptr(GString) figures = g_string_new(NULL);
    for (guint i = 2; i < table->columns->len; i++) {
        const RtsColumn *column = rts_table_column(table, i);
        g_string_append_printf(figures, ", coalesce(max(mean) FILTER (WHERE measure = '%s'), " NO_FAIL ")",
                               column->key);
        if (column->interval)
            g_string_append_printf(figures,
                                   ", max(low) FILTER (WHERE measure = '%s'), max(high) FILTER (WHERE measure = '%s')",
                                   column->key, column->key);
    }
    g_autofree char *sql =
        g_strdup_printf("SELECT at, " LABEL "%s FROM history_technique JOIN history_mean USING (technique)"
                        " WHERE measure NOT IN ('curve', 'reach') AND at >= 1"
                        " GROUP BY at, position ORDER BY at, position",
                        figures->str);
    return add_query(table, database, sql, error);
}

const RtsNamedTable rts_history_metrics = {
    .name = "metrics",
    .title = "The base metrics, sliding over single and multiple sessions",
    .note = "FDR is detected fails by fails, FDE detected fails by selected tests, TCSR selected by alive tests, FOQ "
            "missed fails by unselected tests, and FDR-bin detected by failing tests, each counted once in a window. "
            "divranN sets its own share.",
    .columns = (const RtsColumn[]){{"window", "Sessions", .style = RTS_COUNT},
                                   {"technique", "Technique", .style = RTS_TEXT},
                                   METRIC_COLUMNS(TRUE),
                                   {0}},
    .fill = fill_metrics,
    .more_notes = RTS_SENTENCES(&rts_history_share, RTS_HISTORY_METHOD),
};

const RtsNamedTable rts_history_sliding = {
    .name = "sliding",
    .title = "The base metrics in each window of sessions",
    .note = "Each is the mean over the seeds with which it is defined.",
    .columns = (const RtsColumn[]){{"window", "Sessions", .style = RTS_COUNT},
                                   {"technique", "Technique", .style = RTS_TEXT},
                                   {"session", "Last session", .style = RTS_TEXT},
                                   METRIC_COLUMNS(FALSE),
                                   {0}},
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
    .columns = (const RtsColumn[]){{"technique", "Technique", .style = RTS_ROW_GROUP},
                                   {"share", "Share", .style = RTS_PERCENT},
                                   {"fdr", "FDR", .style = RTS_THOUSANDTHS, .interval = TRUE},
                                   {0}},
    .sql = SELECT_POINTS("curve"),
    .more_notes = RTS_SENTENCES(RTS_HISTORY_METHOD),
};

const RtsNamedTable rts_history_reach = {
    .name = "reach",
    .title = "The probability of detecting at least a share of a session's fails, as in Figure 7 of Augustsson (2012)",
    .columns = (const RtsColumn[]){{"technique", "Technique", .style = RTS_ROW_GROUP},
                                   {"fdr", "FDR at least", .style = RTS_PERCENT},
                                   {"probability", "Probability", .style = RTS_THOUSANDTHS, .interval = TRUE},
                                   {0}},
    .sql = SELECT_POINTS("reach"),
    .more_notes = RTS_SENTENCES(&rts_history_share, RTS_HISTORY_METHOD),
};

const RtsNamedTable *const rts_history_tables[] = {
    &rts_history_table3,   &rts_history_metrics, &rts_history_sliding,  &rts_history_curve,
    &rts_history_reach,    &rts_history_summary, &rts_history_spread,   &rts_history_failing,
    &rts_history_flipping, &rts_history_tests,   &rts_history_sessions, NULL,
};
