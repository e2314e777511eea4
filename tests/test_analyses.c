/* The analyses on trials that are made up here, so that each figure can be worked out on paper. */
#include <math.h>

#include "results/selection/analyses.h"
#include "results/selection/tables.h"
#include "results/selection/trials.h"
#include "results/store.h"
#include "results/table_format.h"
#include "tests/support/experiment.h"

enum { SUITES = 10, SIZE = 40 };

static sqlite3 *database_new(void)
{
    sqlite3 *database = rts_results_temporary(RTS_SELECTION_STUDY, NULL);
    assert_query(database, "INSERT INTO level VALUES (0.5), (0.9)", "");
    return database;
}

/* Each suite has 40 tests of a second each, one of which reveals if `reveals`. The first `kept` selections have it. */
static void add_cell(sqlite3 *database, const char *subject, const char *version, const char *kind,
                     const char *technique, guint selected, gboolean reveals, guint kept)
{
    g_autofree char *sql = g_strdup_printf(
        "INSERT OR IGNORE INTO technique(technique, position, analyses, safe, minimizes)"
        " SELECT '%4$s', count(*), '%4$s' NOT LIKE 'r%%', '%4$s' = 'safe', '%4$s' = 'minimization' FROM technique;"
        "INSERT OR IGNORE INTO suite_kind SELECT '%3$s', count(*) FROM suite_kind;"
        "INSERT OR IGNORE INTO subject_detail(subject, position, lines, pool_size, machine, note, profile_seconds, "
        "test_seconds)"
        " SELECT '%1$s', count(*), 9, 1608, 'm', '', 90, 1 FROM subject_detail;"
        "INSERT OR IGNORE INTO version_detail(subject, version, revealing, machine) VALUES ('%1$s', '%2$s', %5$d, 'm');"
        "INSERT OR IGNORE INTO suite_set(subject, suite_kind, suites) VALUES ('%1$s', '%3$s', 10);"
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 10)"
        " INSERT OR IGNORE INTO suite SELECT '%1$s', '%3$s', i, 40, x'' FROM n;"
        "SELECT count(*) + 1 FROM cell",
        subject, version, kind, technique, reveals);
    RtsTrial trials[SUITES];
    for (guint i = 0; i < SUITES; i++)
        trials[i] = (RtsTrial){SIZE, selected, (guint)reveals, reveals && i < kept};
    const RtsTrialCell cell = {.id = (gint64)query_number(database, sql),
                               .subject = subject,
                               .version = version,
                               .kind = kind,
                               .technique = technique,
                               .analysis_seconds = 12,
                               .suite_seconds = SIZE,
                               .selected_seconds = selected,
                               .faults_found = NAN,
                               .trials = trials,
                               .count = SUITES};
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsTrialWriter) writer = rts_trial_writer_new(database, &error);
    assert_true(rts_trial_writer_add(writer, &cell, &error) && rts_trial_writer_commit(writer, &error));
}

/* random25 keeps the fault in 5 of the 10 suites, random50 in 8, random75 in 9. */
static void add_version(sqlite3 *database, const char *subject, const char *version, guint minimization_keeps,
                        guint safe_selects)
{
    const gboolean reveals = safe_selects > 0;
    add_cell(database, subject, version, "coverage", "minimization", 1, reveals, minimization_keeps);
    add_cell(database, subject, version, "coverage", "safe", safe_selects, reveals, 10);
    add_cell(database, subject, version, "coverage", "random25", 10, reveals, 5);
    add_cell(database, subject, version, "coverage", "random50", 20, reveals, 8);
    add_cell(database, subject, version, "coverage", "random75", 30, reveals, 9);
    add_cell(database, subject, version, "coverage", "retest-all", 40, reveals, 10);
}

static void analyse(sqlite3 *database)
{
    g_autoptr(GError) error = NULL;
    rts_analyses_run(database, 2, &error);
    assert_no_error(error);
    for (const RtsNamedTable *const *named = rts_selection_tables; *named != NULL; named++) {
        g_autoptr(RtsTable) table = rts_named_table_make(*named, database, &error);
        assert_no_error(error);
        assert_int_equal(table->cells->len % table->columns->len, 0);
    }
}

static void assert_table_says(sqlite3 *database, const RtsNamedTable *named, RtsFormat format, const char *part)
{
    g_autoptr(RtsTable) table = rts_named_table_make(named, database, NULL);
    g_autofree char *text = rts_table_format(table, format);
    assert_contains(text, part);
}

static sqlite3 *worked_example(const char *first, const char *second)
{
    sqlite3 *database = database_new();
    add_version(database, first, "v1", 0, 10);
    add_version(database, first, "v2", 2, 20);
    add_version(database, second, "v3", 4, 25);
    add_version(database, second, "v4", 7, 40);
    add_version(database, second, "unrevealed", 0, 0);
    analyse(database);
    return database;
}

/*
 * The mixture finds the fault with chance size/20 up to 10 tests, then 0.03 more a test. To match minimization's 0,
 * 0.2, 0.4 and 0.7 it needs 0, 4, 8 and 16.67 tests. The exact rule finds it with chance size/40, so needs 0, 8, 16
 * and 28.
 */
static void minimization_breaks_even_as_worked_out(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = worked_example("a", "b");
    assert_query(database,
                 "SELECT version, round(k, 2) FROM own_k WHERE technique = 'minimization' AND scope = 'all' AND rule = "
                 "'mixture'",
                 "v1|-1.0\nv2|3.0\nv3|7.0\nv4|15.67");
    assert_query(database,
                 "SELECT rule, p, round(k, 6), round(k_low, 2), round(k_high, 2), random_wins, technique_wins, ties"
                 " FROM break_even WHERE technique = 'minimization'",
                 "mixture|0.0|5.0|-1.0|15.67|2|2|0\nexact|0.0|11.0|-1.0|27.0|2|2|0");
    assert_query(database,
                 "SELECT subject, level, round(k, 6) FROM break_even_detail WHERE technique = 'minimization' AND"
                 " rule = 'exact' AND scope = 'all'",
                 "|0.5|11.0\n|0.9|27.0\na|0.5|3.0\nb|0.5|21.0");
    assert_table_says(database, &rts_table_3, RTS_FORMAT_CSV,
                      "ties\ncoverage,5,a,2,0,0\ncoverage,5,b,0,2,0\ncoverage,5,all,2,2,0\n");
}

/* At safe's 10, 20, 25 and 40 tests the mixture is short by 0.5, 0.2, 0.15 and 0. It is within 0.05 from 35 tests on.
 */
static void safe_breaks_even_as_worked_out(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = worked_example("a", "b");
    assert_query(
        database, "SELECT rule, p, round(k, 6) FROM break_even WHERE technique = 'safe'",
        "mixture|0.0|17.5\nmixture|0.01|16.5\nmixture|0.05|12.5\nexact|0.0|17.5\nexact|0.01|17.1\nexact|0.05|15.5");
    assert_query(
        database,
        "SELECT rule, round(p, 6) FROM shortfall WHERE technique = 'safe' AND scope = 'all' AND subject IS NULL",
        "mixture|0.175\nexact|0.4375");
    assert_table_says(database, &rts_table_4, RTS_FORMAT_CSV, "coverage,0.175,a,0,2,0\ncoverage,0.175,b,2,0,0\n");
    assert_table_says(database, &rts_table_retest_all, RTS_FORMAT_CSV,
                      "safe,coverage,all,40,19,21\nsafe,coverage,a,40,15,25\n");
}

/* On a, safe saves 25 of 40 seconds for 12; the profile of 90 seconds is then repaid by the seventh version. */
static void cost_is_as_worked_out_and_keeps_to_one_machine(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = worked_example("a", "b");
    const char *sql =
        "SELECT subject, versions, analysis_tests, selected_seconds, versions_paid, round(pays_from, 3),"
        " round(pays_from_with_profile, 3), versions_to_repay_profile, reason FROM cost WHERE technique = 'safe'";
    assert_query(database, "UPDATE version_detail SET machine = 'other' WHERE subject = 'b' AND version != 'v4'", "");
    analyse(database);
    assert_query(database, sql, "a|2|12.0|15.0|2|0.48|2.28|7|\nb|1|12.0|40.0|0||||the technique leaves out no test");
    assert_table_says(database, &rts_table_cost, RTS_FORMAT_MARKDOWN, "All times in a row are from one machine.");
    assert_query(database, "UPDATE cell SET analysis_machine = 'a laptop' WHERE version = 'v1'", "");
    assert_table_says(database, &rts_table_cost, RTS_FORMAT_MARKDOWN, "The techniques were timed on a laptop. Tests");
}

/* Minimization keeps 13 of 40 revealing tests, and leaves out (4 * 38 + 1.3) / 39 + 39 / 40 of the others in 5
 * versions. */
static void outcomes_are_counted(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = worked_example("a", "b");
    g_autofree char *row =
        g_strdup_printf("coverage,minimization,10,13,27,0.675,0.325,%.12g\n", ((4 * 38 + 1.3) / 39 + 39.0 / 40) / 5);
    assert_table_says(database, &rts_table_outcomes, RTS_FORMAT_CSV, row);
    assert_query(database,
                 "SELECT measure, round(median, 6), round(mean, 6) FROM estimate WHERE technique = 'minimization' AND "
                 "subject IS NULL",
                 "detection|0.3|0.325\neffectiveness|0.4|0.46\nrevealed size|0.025|0.025\nsize|0.025|0.025");
}

/* Sizes are sums of orthogonal effects of known size, so each share is that size squared over the sum of the squares.
 */
static void variation_recovers_planted_effects(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = database_new();
    for (int i = 0; i < 16; i++) {
        const int t = i & 1 ? 1 : -1, s = i & 2 ? 1 : -1, v = i & 4 ? 1 : -1, k = i & 8 ? 1 : -1;
        const int selected = 20 + 6 * t + 4 * s + 3 * v + 2 * k + 1 * t * s + 2 * t * v * s + 1 * k * t;
        add_cell(database, s > 0 ? "a" : "b", v > 0 ? "v1" : "v2", k > 0 ? "coverage" : "random",
                 t > 0 ? "safe" : "file", (guint)selected, TRUE, 10);
    }
    add_cell(database, "lacks a kind", "v1", "coverage", "safe", 3, TRUE, 10);
    analyse(database);
    assert_query(database, "SELECT round(share * 71, 6) FROM variation WHERE measure = 'size' ORDER BY position",
                 "36.0\n16.0\n9.0\n4.0\n1.0\n4.0\n1.0");
    assert_query(database, "SELECT DISTINCT share, reason FROM variation WHERE measure = 'effectiveness'",
                 "|the measure does not vary");
}

/* Over six versions, "all one way" has p = 2/64, and with the smallest difference reversed 4/64. */
static void comparisons_are_corrected_by_holm(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = database_new();
    const guint sizes[][6] = {{20, 20, 20, 20, 20, 20}, {21, 18, 17, 16, 15, 14}, {19, 13, 11, 9, 7, 5}};
    for (guint v = 0; v < 6; v++)
        for (guint t = 0; t < 3; t++)
            add_cell(database, "a", (const char *[]){"1", "2", "3", "4", "5", "6"}[v], "coverage",
                     (const char *[]){"file", "function", "safe"}[t], sizes[t][v], TRUE, 10);
    analyse(database);
    assert_query(database,
                 "SELECT first, second, higher, lower, round(effect * 21), p_value * 64, p_holm * 64 FROM comparison"
                 " WHERE measure = 'size' ORDER BY 1, 2",
                 "file|function|5|1|19.0|4.0|6.0\nfile|safe|6|0|21.0|2.0|6.0\nfunction|safe|6|0|21.0|2.0|6.0");
    assert_query(database,
                 "SELECT DISTINCT p_value, p_holm, effect, reason FROM comparison WHERE measure = 'effectiveness'",
                 "|||the two are equal on every version");
}

static void assert_warns(sqlite3 *database, const char *wanted)
{
    g_autofree char *said = rts_paragraph_say(database, rts_selection_warnings, NULL);
    assert_string_equal(said, wanted);
}

static void a_miss_is_put_down_to_undefined_behaviour_only_with_evidence(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = database_new();
    add_cell(database, "a", "v1", "coverage", "safe", 5, TRUE, 10);
    assert_warns(database, "");
    add_cell(database, "a", "v2", "coverage", "safe", 5, TRUE, 9);
    assert_query(database,
                 "INSERT INTO miss VALUES (2, 1234, 0); INSERT INTO revealing(subject, version, test, outcome) VALUES "
                 "('a', 'v2', 1234, 'output')",
                 "");
#define MISSED "a: safe claims to be safe, yet leaves out tests that reveal v2 (such as test 1234); "
    assert_warns(database,
                 MISSED "'rtslab select --explain' shows what it found, and the fault may be the technique's");
    for (guint i = 0; i < 2; i++) {
        assert_query(database,
                     i == 0 ? "UPDATE revealing SET outcome = 'crash'"
                            : "UPDATE revealing SET outcome = NULL; UPDATE miss SET crashes_on_base = 1",
                     "");
        assert_warns(database, MISSED "one of them crashes, which points to undefined behaviour in the subject");
    }
}

static void degenerate_data_is_not_defined_with_the_reason(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = database_new();
    analyse(database);
    add_version(database, "a", "unrevealed", 0, 0);
    analyse(database);
    assert_query(database, "SELECT DISTINCT k, k_low, random_wins, reason FROM break_even_detail",
                 "|||no suite reveals any version");
    assert_table_says(database, &rts_table_3, RTS_FORMAT_TEXT, "Not defined: no suite reveals any version.");
    assert_table_says(database, &rts_table_comparisons, RTS_FORMAT_TEXT, "Not defined: there is only one version.");
    assert_table_says(database, &rts_table_variation, RTS_FORMAT_TEXT, "Not defined: there is only one subject.");

    g_autoptr(sqlite3) lacking = database_new();
    add_cell(lacking, "a", "v1", "coverage", "minimization", 1, TRUE, 2);
    add_cell(lacking, "a", "v1", "coverage", "random25", 10, TRUE, 5);
    analyse(lacking);
    assert_query(lacking, "SELECT rule, round(k, 6), k_low, ties FROM break_even", "mixture|||\nexact|7.0||1");
    assert_table_says(lacking, &rts_table_3, RTS_FORMAT_TEXT,
                      "the mixture rule needs random25, random50, random75 and");
    assert_table_says(lacking, &rts_table_4, RTS_FORMAT_CSV, "not defined: the experiment lacks safe");
    assert_table_says(lacking, &rts_table_conclusions, RTS_FORMAT_CSV, "the suite finds.,not defined,");
}

static void the_paper_appears_only_beside_its_own_subjects(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) ours = worked_example("tcas", "tcas"), mixed = worked_example("tcas", "b"),
                       other_pool = worked_example("space", "space");
    assert_query(mixed, "SELECT count(*) FROM paper", "0");
    assert_query(other_pool, "SELECT count(*) FROM paper", "0");
    assert_query(ours, "SELECT paper, round(ours, 6), round(first_100, 6) FROM paper WHERE figure = 'Minimization: k'",
                 "2.7|5.0|5.0");
    assert_query(ours, "SELECT source, paper, ours FROM paper WHERE subject = 'tcas' AND figure LIKE '%by random'",
                 "Table 3|36.0|2.0\nTable 4|10.0|2.0");
    assert_query(ours, "SELECT reason FROM paper WHERE figure LIKE 'Dataflow%'", "the experiment lacks this technique");
    assert_query(ours, "SELECT position, holds FROM conclusion WHERE position IN (1, 2, 3, 4, 5, 8)",
                 "1|1\n2|1\n3|0\n4|1\n5|\n8|0");
}

static void assert_verdict_on_k(guint least_kept, guint most_kept, const char *verdict)
{
    g_autoptr(sqlite3) database = database_new();
    add_version(database, "a", "v1", least_kept, 10);
    add_version(database, "a", "v2", most_kept, 10);
    add_version(database, "a", "v3", most_kept, 10);
    analyse(database);
    g_autofree char *row = g_strconcat("as well as minimization.,", verdict, ",", NULL);
    assert_table_says(database, &rts_table_conclusions, RTS_FORMAT_CSV, row);
}

/* To keep 1, 2, 4 and 5 of ten faults the mixture needs 1, 3, 7 and 9 tests more. The threshold is 5. */
static void an_interval_across_the_threshold_is_undecided(G_GNUC_UNUSED void **state)
{
    assert_verdict_on_k(1, 2, "holds");
    assert_verdict_on_k(2, 4, "undecided");
    assert_verdict_on_k(4, 5, "does not hold");
}

static void operators_count_the_mutants_that_a_suite_reveals(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = worked_example("a", "b");
    assert_query(
        database,
        "UPDATE version_detail SET operator = iif(version = 'v2', 'deletion', 'relation') WHERE version != 'v4'", "");
    assert_table_says(database, &rts_table_operators, RTS_FORMAT_CSV,
                      "coverage,deletion,minimization,1,0.025,0.2\ncoverage,deletion,safe,1,0.5,1\n");
    assert_table_says(database, &rts_table_operators, RTS_FORMAT_CSV,
                      "coverage,relation,minimization,2,0.025,0.2\ncoverage,relation,safe,2,0.4375,1\n");
}

/* Ten versions of each subject agree, so resampling versions gives 0.39 to 0.61. Resampling subjects gives both ends.
 */
static void a_general_interval_resamples_subjects(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = database_new();
    for (char i = 0; i < 20; i++)
        add_cell(database, i < 10 ? "a" : "b", (const char[]){(char)('a' + i), '\0'}, "coverage", "safe",
                 i < 10 ? 10 : 30, TRUE, 10);
    analyse(database);
    assert_table_says(database, &rts_table_techniques, RTS_FORMAT_CSV,
                      "coverage,safe,20,0.5,0.25,0.75,20,0.5,0.25,0.75,1,1,1\n");
    assert_query(database,
                 "SELECT mean_low > 0.35 AND mean_high < 0.65 FROM estimate WHERE subject IS NULL AND measure = 'size'",
                 "1");
}

/* The ordering finds the version with its test number `step` in the last suite, 2 * step in the one before, and so on.
 */
static void add_order(sqlite3 *database, const char *subject, const char *version, guint step)
{
    RtsFirstRevealing firsts[SUITES];
    for (guint i = 0; i < SUITES; i++)
        firsts[i] = (RtsFirstRevealing){step * (SUITES - i), 0.25F};
    const double id = query_number(database, "INSERT OR IGNORE INTO ordering_detail VALUES ('mine', 0, 0, 0, '');"
                                             "SELECT 1000 + count(*) FROM order_cell");
    const RtsTrialCell cell = {(gint64)id,      subject,         version,
                               "coverage",      "mine",          .trials = (RtsTrial[SUITES]){{0}},
                               .count = SUITES, .firsts = firsts};
    g_autoptr(RtsTrialWriter) writer = rts_trial_writer_new(database, NULL);
    assert_true(rts_trial_writer_add(writer, &cell, NULL) && rts_trial_writer_commit(writer, NULL));
}

/*
 * Minimization detects v1 in no suite, v2 in 2 and v3 in 4, which takes the ordering 2 * 2 and 4 * 3 tests. To match
 * safe it needs all ten: 10, 20 and 30 tests, against safe's 12, 20 and 25. On average it finds them after 5.5, 11
 * and 16.5.
 */
static void an_ordering_matches_a_technique_as_worked_out(G_GNUC_UNUSED void **state)
{
    g_autoptr(sqlite3) database = database_new();
    add_version(database, "a", "v1", 0, 12);
    add_version(database, "a", "v2", 2, 20);
    add_version(database, "b", "v3", 4, 25);
    assert_query(database, "UPDATE technique SET by_chance = NOT analyses", "");
    add_order(database, "a", "v1", 1);
    add_order(database, "a", "v2", 2);
    add_order(database, "b", "v3", 3);
    analyse(database);
    assert_table_says(database, &rts_table_matching, RTS_FORMAT_CSV,
                      "coverage,minimization,mine,2,1,8,0\ncoverage,safe,mine,3,19,20,1\n");
    assert_table_says(database, &rts_table_subject_orderings, RTS_FORMAT_CSV, "a,coverage,mine,2,0.20625,0.80625,0.7");
    assert_table_says(database, &rts_table_orderings, RTS_FORMAT_CSV, "coverage,mine,3,0.275,0.1375,0.4125,0.7375,0.7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(minimization_breaks_even_as_worked_out),
        cmocka_unit_test(safe_breaks_even_as_worked_out),
        cmocka_unit_test(cost_is_as_worked_out_and_keeps_to_one_machine),
        cmocka_unit_test(outcomes_are_counted),
        cmocka_unit_test(variation_recovers_planted_effects),
        cmocka_unit_test(comparisons_are_corrected_by_holm),
        cmocka_unit_test(a_miss_is_put_down_to_undefined_behaviour_only_with_evidence),
        cmocka_unit_test(degenerate_data_is_not_defined_with_the_reason),
        cmocka_unit_test(the_paper_appears_only_beside_its_own_subjects),
        cmocka_unit_test(an_interval_across_the_threshold_is_undecided),
        cmocka_unit_test(operators_count_the_mutants_that_a_suite_reveals),
        cmocka_unit_test(a_general_interval_resamples_subjects),
        cmocka_unit_test(an_ordering_matches_a_technique_as_worked_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
