#include "harness/history/analyse.h"

typedef struct {
    guint alive, runs, fails, flips;
    RtsStatus last; /* verdict */
} Test;

/* Writes the stage's symbols, and returns its number of fails before patching. */
static guint count_stage(const RtsStage *stage, Test *tests, guint test_count, char *symbols)
{
    guint fails = 0;
    for (guint i = 0; i < test_count; i++) {
        const RtsStatus status = stage->statuses[i];
        symbols[i] = rts_status_symbol(status);
        tests[i].alive += (guint)rts_status_is_alive(status);
        if (!rts_status_is_verdict(status))
            continue;
        fails += status == RTS_STATUS_FAILED;
        tests[i].fails += status == RTS_STATUS_FAILED;
        tests[i].flips += tests[i].runs > 0 && status != tests[i].last;
        tests[i].runs++;
        tests[i].last = status;
    }
    return fails;
}

static gboolean write_sessions(const RtsTimeline *timeline, Test *tests, sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) insert =
        rts_database_prepare(database, error, "INSERT INTO history_session VALUES (?, ?, ?, ?, ?, ?, ?)", "");
    g_autofree char *symbols = g_malloc0(timeline->test_count + 1);
    for (guint i = 0; insert != NULL && i < timeline->stage_count; i++) {
        const RtsStage *stage = &timeline->stages[i];
        const guint fails = count_stage(stage, tests, timeline->test_count, symbols);
        if (!rts_database_rerun(insert, error, "usuuuus", i + 1, stage->session->name, stage->alive_count,
                                stage->null_count, fails, stage->patched_fails, symbols))
            return FALSE;
    }
    return insert != NULL;
}

static gboolean write_tests(const RtsTimeline *timeline, const Test *tests, sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) insert =
        rts_database_prepare(database, error, "INSERT INTO history_test VALUES (?, ?, ?, ?, ?, ?)", "");
    for (guint i = 0; insert != NULL && i < timeline->test_count; i++)
        if (tests[i].alive > 0 &&
            !rts_database_rerun(insert, error, "usuuuu", i + 1, timeline->history->tests->pdata[i], tests[i].alive,
                                tests[i].runs, tests[i].fails, tests[i].flips))
            return FALSE;
    return insert != NULL;
}

/* `history generate` names its tests so. */
static gboolean is_synthetic(const RtsHistory *history)
{
    return g_str_equal(history->tests->pdata[0], "synthetic1.test1");
}

gboolean rts_history_analyse(const RtsTimeline *timeline, const RtsHistorySettings *settings, sqlite3 *database,
                             GError **error)
{
    g_autofree Test *tests = g_new0(Test, timeline->test_count);
    return rts_database_run(database, error, "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "uuususdu",
                            (guint)is_synthetic(timeline->history), timeline->history->tests->len,
                            timeline->history->sessions->len,
                            settings->preparation.patching == RTS_PATCH_MOST_RECENT ? "most-recent" : "non-faulty",
                            (guint)settings->forwarding, settings->budget.kind == RTS_BUDGET_TESTS ? "tests" : "time",
                            settings->budget.amount, settings->seed_count) &&
           write_sessions(timeline, tests, database, error) && write_tests(timeline, tests, database, error);
}
