#include "results/selection/tables.h"

const RtsNamedTable rts_table_1 = {
    .name = "table1",
    .title = "Table 1. Subjects",
    .note = "The suite size is the mean over the suites of the first kind listed.",
    .columns =
        RTS_COLUMNS(RTS_SUBJECT_COLUMN(RTS_TEXT), {"functions", "Functions", .style = RTS_COUNT},
                    {"lines", "Lines of code", .style = RTS_COUNT}, {"versions", "Versions", .style = RTS_COUNT},
                    {"pool_size", "Pool size", .style = RTS_COUNT}, {"suite_size", "Suite size", .style = RTS_COUNT}),
    .sql = "SELECT *, (SELECT avg(size) FROM suite JOIN suite_kind USING (suite_kind)"
           " WHERE subject = s.subject GROUP BY position ORDER BY position LIMIT 1) FROM subject AS s",
    .more_notes = RTS_SENTENCES(&rts_subject_notes),
};

const RtsNamedTable rts_table_2 = {
    .name = "table2",
    .title = "Table 2. Modified versions",
    .columns = RTS_COLUMNS(RTS_SUBJECT_COLUMN(RTS_ROW_GROUP), {"version", "Version", .style = RTS_TEXT},
                           {"functions_modified", "Functions modified", .style = RTS_COUNT},
                           {"lines_changed", "Lines changed", .style = RTS_COUNT},
                           {"revealing", "Revealing tests", .style = RTS_COUNT}),
    .sql = "SELECT subject, version, functions_modified, lines_changed, revealing"
           " FROM version_detail AS v" RTS_JOIN_SUBJECT " ORDER BY s.position, v.position",
    .more_notes = RTS_SENTENCES(&rts_subject_notes),
};

/* `pooled` yields each kind's pooled value and the reason why there is none. */
#define WINS_SQL(technique, analysis, pooled)                                                                         \
    "WITH pooled(suite_kind, value, reason) AS (" pooled " AND technique = '" technique "' AND scope = 'all'"         \
    " AND subject IS NULL AND rule = 'mixture'),"                                                                     \
    " won AS (SELECT * FROM wins WHERE technique = '" technique "' AND analysis = '" analysis "' AND scope = 'all')," \
    " parts AS (SELECT suite_kind, subject, position, total(random_wins) AS r, total(technique_wins) AS t,"           \
    " total(ties) AS e FROM suite_set JOIN subject_detail USING (subject) LEFT JOIN won USING (subject, suite_kind)"  \
    " GROUP BY 1, 2 UNION ALL SELECT suite_kind, 'all', 1e9, total(random_wins), total(technique_wins), total(ties)"  \
    " FROM suite_kind LEFT JOIN won USING (suite_kind) GROUP BY 1)"                                                   \
    " SELECT suite_kind, coalesce(value, reason, 'the experiment lacks " technique "'), subject,"                     \
    " iif(value ISNULL, NULL, r), iif(value ISNULL, NULL, t), iif(value ISNULL, NULL, e)"                             \
    " FROM parts LEFT JOIN pooled USING (suite_kind)" RTS_JOIN_KIND " WHERE value NOTNULL OR parts.position = 1e9"    \
    " ORDER BY k.position, parts.position"

const RtsNamedTable rts_table_3 = {
    .name = "table3",
    .title = "Table 3. Versions on which random selection and minimization outperform each other",
    .note = "The mixture rule selects k more tests than minimization does. Versions that no suite reveals are left "
            "out. The wins over all subjects are even by construction, as k is chosen to make them so.",
    .columns =
        RTS_COLUMNS(RTS_KIND_COLUMN, {"k", "k", .style = RTS_HUNDREDTHS, .row_group = TRUE},
                    RTS_SUBJECT_COLUMN(RTS_TEXT), {"random_wins", "Random", .style = RTS_COUNT},
                    {"technique_wins", "Minimization", .style = RTS_COUNT}, {"ties", "Ties", .style = RTS_COUNT}),
    .sql = WINS_SQL("minimization", "k", "SELECT suite_kind, k, reason FROM break_even_detail WHERE level = 0.5"),
};

const RtsNamedTable rts_table_4 = {
    .name = "table4",
    .title = "Table 4. Versions on which random selection and safe outperform each other",
    .note = "The mixture rule selects as many tests as safe does (k = 0), and wins where its effectiveness falls short "
            "by less than p. Versions that no suite reveals are left out.",
    .columns = RTS_COLUMNS(RTS_KIND_COLUMN, {"p", "p", .style = RTS_THOUSANDTHS, .row_group = TRUE},
                           RTS_SUBJECT_COLUMN(RTS_TEXT), {"random_wins", "Random", .style = RTS_COUNT},
                           {"technique_wins", "Safe", .style = RTS_COUNT}, {"ties", "Ties", .style = RTS_COUNT}),
    .sql = WINS_SQL("safe", "p", "SELECT suite_kind, p, reason FROM shortfall WHERE TRUE"),
};

static void restyle_row(RtsTable *table, guint row, const char *unit)
{
    const RtsStyle style = g_str_equal(unit, "share")         ? RTS_PERCENT
                           : g_str_equal(unit, "small share") ? RTS_FINE_PERCENT
                           : g_str_equal(unit, "count")       ? RTS_COUNT
                                                              : RTS_SIGNIFICANT;
    for (guint column = 0; column < table->columns->len; column++)
        if (!rts_style_is_text(rts_table_column(table, column)->style))
            g_array_index(table->cells, RtsCell, row * table->columns->len + column).style = style;
}

static gboolean fill_paper(RtsTable *table, sqlite3 *database, GError **error)
{
    if (!rts_table_add_rows(table, database,
                            "SELECT source, figure, subject, suite_kind, paper, coalesce(ours, reason),"
                            " ours_low, ours_high, first_100 FROM paper ORDER BY position",
                            error))
        return FALSE;
    g_autoptr(sqlite3_stmt) units =
        rts_database_prepare(database, error, "SELECT unit FROM paper ORDER BY position", "");
    for (guint row = 0; units != NULL && rts_database_next(units); row++)
        restyle_row(table, row, rts_database_text(units, 0));
    return units != NULL && rts_database_done(units, error);
}

static const RtsSentence paper_note = {
    "SELECT count(*) AS figures FROM paper",
    {"{!figures}Not defined: this experiment's subjects are not those of the paper.",
     "{?figures}The paper analysed 100 suites of each kind. Its 'all' is nine programs and its 'Siemens' seven; ours "
     "are those of this experiment. Where it gives one figure for both kinds of suite, that stands beside each of "
     "ours. k and p are by the mixture rule, and the paper's wins are at its k or p, and ours at "
     "ours. " RTS_INTERVAL_NOTE}};

const RtsNamedTable rts_table_paper = {
    .name = "paper",
    .title = "The figures of Graves et al. (2001) beside ours",
    .columns = RTS_COLUMNS({"source", "Source", .style = RTS_ROW_GROUP}, {"figure", "Figure", .style = RTS_ROW_GROUP},
                           {"subjects", "Subjects", .style = RTS_ROW_GROUP},
                           {"suite_kind", "Suites", .style = RTS_TEXT}, {"paper", "Paper", .style = RTS_SIGNIFICANT},
                           {"ours", "Ours, all suites", .style = RTS_SIGNIFICANT, .interval = TRUE},
                           {"first_100", "Ours, first 100", .style = RTS_SIGNIFICANT}),
    .fill = fill_paper,
    .more_notes = RTS_SENTENCES(&paper_note),
};

static gboolean fill_conclusions(RtsTable *table, sqlite3 *database, GError **error)
{
    static const char sql[] =
        "SELECT position AS topic, *, nullif(suite_kind, '') AS kind, count(holds) OVER claim AS judged,"
        " min(holds AND undecided IS NOT 1) FILTER (WHERE holds NOTNULL) OVER claim AS always,"
        " max(holds AND undecided IS NOT 1) OVER claim AS ever, max(undecided) OVER claim AS open,"
        " min(undecided) OVER claim AS all_open, max(NOT holds AND undecided IS NOT 1) OVER claim AS fails FROM "
        "conclusion"
        " WINDOW claim AS (PARTITION BY position) ORDER BY position, rowid";
    static const RtsSentence claims = {sql, {"{claim}"}}, rules = {sql, {"{rule}"}};
    static const RtsSentence verdicts = {
        sql,
        {"{!judged}not defined", "{?always}holds", "{?fails}{!ever}does not hold", "{?ever}{!always}holds for ",
         "{!always}{?holds}{!undecided}{suite_kind}|, ", "{?ever}{?fails} only", "{?all_open}undecided",
         "{?open}{!all_open}; undecided for ", "{!all_open}{?undecided}{suite_kind}|, "}};
    static const RtsSentence evidence = {
        sql, {"{!judged}{evidence}", "{?judged}{!kind}{evidence}", "{?judged}{kind}: {evidence}|; "}};
    g_auto(GStrv) cells = rts_sentences_say(database, RTS_SENTENCES(&claims, &verdicts, &rules, &evidence), error);
    const guint columns = table->columns->len, rows = cells != NULL ? g_strv_length(cells) / columns : 0;
    for (guint i = 0; i < rows * columns; i++)
        rts_table_add_text(table, cells[i % columns * rows + i / columns]);
    return cells != NULL;
}

const RtsNamedTable rts_table_conclusions = {
    .name = "conclusions",
    .title = "The conclusions of Graves et al. (2001), judged on this experiment",
    .note = "The wording and the rules are ours; the paper states no thresholds. Where an interval straddles the "
            "threshold, the verdict is undecided.",
    .columns = RTS_COLUMNS({"conclusion", "Conclusion", .style = RTS_TEXT}, {"verdict", "Verdict", .style = RTS_TEXT},
                           {"rule", "Rule", .style = RTS_TEXT}, {"evidence", "Evidence", .style = RTS_TEXT}),
    .fill = fill_conclusions,
};
