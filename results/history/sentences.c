#include "results/history/sentences.h"

/* Each query yields sentences, one a row. */
static const char *const synthetic =
    "SELECT 'This history is synthetic: its figures show how the method works, and say "
    "nothing of any real project.' FROM history WHERE synthetic";

static const char *const patching =
    "SELECT CASE WHEN nulls = 0 THEN 'No cell is null, so no fail was patched in.'"
    " ELSE printf('%.1f%% of the alive cells are null; after %s patching, %.1f%% of the fails are patched ones.',"
    " 100.0 * nulls / cells, patching, 100 * patched) END FROM history, history_total WHERE fails > 0";

static const char *const method =
    "SELECT printf('Missed fails are %sforwarded. Shares are of the suite''s %s. Figures are means over the sessions"
    " with a fail%s.', iif(forwarding, '', 'not '), iif(budget = 'time', 'expected time', 'tests'),"
    " iif(seeds > 1, ', then over ' || seeds || ' seeds, with 95% intervals over the seeds alone', ', with one seed'))"
    " FROM history";

static const char *const scenarios = "SELECT printf('%s is %s%s.', heading, meaning,"
                                     " iif(lower_is_better, ', so lower is better', '')) FROM history_scenario";

static const char *const share = "SELECT printf('Each session runs %g%% of the suite.', 100 * share) FROM history";

static const char *const size =
    "SELECT printf('%d test%s in %d session%s; %s.', tests, iif(tests = 1, '', 's'), sessions,"
    " iif(sessions = 1, '', 's'), iif(fails = 0, 'none failed, so nothing can be"
    " detected', printf('%.3g%% of the alive cells failed', 100.0 * fails / cells))) FROM history_total";

/* The best technique that is no oracle, and whether the seeds set it apart from the next. */
static const char *const leaders =
    "WITH ranked AS (SELECT s.position, heading, meaning, technique, mean, low, high, row_number() OVER"
    "  (PARTITION BY scenario ORDER BY iif(lower_is_better, mean, -mean), t.position) AS place"
    "  FROM history_scenario s JOIN history_mean ON measure = scenario JOIN history_technique t USING (technique)"
    "  WHERE NOT oracle AND mean NOTNULL)"
    " SELECT printf('%s, %s: %s has %.1f%%%s.', a.heading, a.meaning, a.technique, 100 * a.mean,"
    "  iif(b.technique ISNULL, '', printf(', %s %s with %.1f%%',"
    "  CASE WHEN a.low ISNULL THEN 'followed by' WHEN a.low > b.high OR a.high < b.low THEN 'ahead of'"
    "  ELSE 'not clearly apart from' END, b.technique, 100 * b.mean)))"
    " FROM ranked a LEFT JOIN ranked b ON b.position = a.position AND b.place = 2 WHERE a.place = 1 ORDER BY "
    "a.position";

static const char *const spread =
    "SELECT printf('The tenth of the tests that fail most have %.1f%% of the fails.', 100.0 * (SELECT sum(fails) FROM"
    " (SELECT fails FROM history_test ORDER BY fails DESC LIMIT (SELECT (tests + 9) / 10 FROM history_total))) / fails)"
    " FROM history_total WHERE fails > 0";

static GStrv gather(sqlite3 *database, const char *const *queries, GError **error)
{
    g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
    for (; *queries != NULL; queries++) {
        g_autoptr(sqlite3_stmt) rows = rts_database_prepare(database, error, *queries, "");
        while (rows != NULL && rts_database_next(rows))
            g_strv_builder_add(sentences, rts_database_text(rows, 0));
        if (rows == NULL || !rts_database_done(rows, error))
            return NULL;
    }
    return g_strv_builder_end(sentences);
}

char *rts_history_note(sqlite3 *database, RtsHistoryNote note, GError **error)
{
    const char *const queries[][4] = {
        [RTS_HISTORY_BASIS] = {synthetic, patching},
        [RTS_HISTORY_METHOD] = {synthetic, method, patching},
        [RTS_HISTORY_SCENARIOS] = {scenarios},
        [RTS_HISTORY_SHARE] = {share},
    };
    g_auto(GStrv) sentences = gather(database, queries[note], error);
    return sentences != NULL ? g_strjoinv(" ", sentences) : NULL;
}

gboolean rts_history_add_note(RtsTable *table, sqlite3 *database, RtsHistoryNote note, GError **error)
{
    g_autofree char *text = rts_history_note(database, note, error);
    if (text != NULL && *text != '\0')
        rts_table_add_note(table, "%s", text);
    return text != NULL;
}

GStrv rts_history_findings(sqlite3 *database, GError **error)
{
    return gather(database, (const char *const[]){synthetic, patching, leaders, size, spread, NULL}, error);
}
