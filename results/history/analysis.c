/* The data analysis of Augustsson (2012), section IV.C. Unless a row says so, nothing here is patched. */
#include "results/history/tables.h"

#include "core/error.h"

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
        g_autofree char *sql = g_strdup_printf("SELECT ?, %s FROM history, history_total", facts[i].sql);
        g_autoptr(sqlite3_stmt) row = rts_database_prepare(database, error, sql, "s", facts[i].key);
        if (!rts_table_add_rows(table, row, error))
            return FALSE;
        rts_table_restyle(table, facts[i].style);
        rts_table_add_text(table, facts[i].meaning);
    }
    return TRUE;
}

const RtsNamedTable rts_history_summary = {
    .name = "summary",
    .title = "The history in figures",
    .columns = (const RtsColumn[]){{"figure", "Figure", .style = RTS_TEXT},
                                   {"value", "Value", .style = RTS_COUNT},
                                   {"meaning", "Meaning", .style = RTS_TEXT},
                                   {0}},
    .fill = fill_summary,
    .more_notes = RTS_SENTENCES(RTS_HISTORY_BASIS),
};

const RtsNamedTable rts_history_spread = {
    .name = "spread",
    .title = "How the fails are spread over the tests",
    .note = "Each row takes that share of the tests, rounded up, beginning with those that failed most often.",
    .columns = (const RtsColumn[]){{"share_of_tests", "Share of the tests", .style = RTS_PERCENT},
                                   {"tests", "Tests", .style = RTS_COUNT},
                                   {"fails", "Their fails", .style = RTS_COUNT},
                                   {"share_of_fails", "Share of the fails", .style = RTS_PERCENT},
                                   {0}},
    .sql = "WITH ranked AS MATERIALIZED (SELECT row_number() OVER by_fails AS rank, sum(fails) OVER by_fails AS sum"
           "  FROM history_test WINDOW by_fails AS (ORDER BY fails DESC, position))"
           " SELECT column1 / 100.0, rank, sum, coalesce(1.0 * sum / fails, 'no test failed')"
           " FROM (VALUES (1), (2), (5), (10), (20), (50), (100)), history_total"
           " JOIN ranked ON rank = (column1 * tests + 99) / 100 ORDER BY 1",
};

static const RtsColumn test_columns[] = {
    {"test", "Test", .style = RTS_TEXT},
    {"runs", "Runs", .style = RTS_COUNT},
    {"fails", "Fails", .style = RTS_COUNT},
    {"flips", "Flips", .style = RTS_COUNT},
    {"flip_rate", "Flips for each run but the first", .style = RTS_PERCENT},
    {0},
};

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
    .columns = (const RtsColumn[]){{"session", "Session", .style = RTS_TEXT},
                                   {"alive", "Alive", .style = RTS_COUNT},
                                   {"run", "Run", .style = RTS_COUNT},
                                   {"nulls", "Nulls", .style = RTS_COUNT},
                                   {"fails", "Fails", .style = RTS_COUNT},
                                   {"patched_fails", "Fails patched in", .style = RTS_COUNT},
                                   {0}},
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
