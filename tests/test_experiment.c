/* Whole experiments on the sample subject, through the commands. */
#include <math.h>

#include "results/selection/tables.h"
#include "results/store.h"
#include "tests/support/experiment.h"

static int run_sample(void **state)
{
    RtsScratch *folder = scratch_new();
    sample_write(folder, "a");
    write_file(folder, "a/subject.conf", "[subject]\ndescription = a stand-in\n");
    experiment_write(folder, "subjects = a\nsuites = 133");
    rtslab_in(folder, "run");
    *state = folder;
    return 0;
}

static int remove_sample(void **state)
{
    rts_scratch_free(*state);
    return 0;
}

static guint count_members(const guint8 *members, guint version, gboolean (*counts)(guint version, guint n))
{
    guint count = 0;
    for (guint n = 0; n < SAMPLE_POOL; n++)
        count += (members[n / 8] >> n % 8 & 1) && (counts == NULL || counts(version, n));
    return count;
}

static void check_trial(sqlite3_stmt *row)
{
    const char *technique = rts_database_text(row, 1);
    const guint version = (guint)sqlite3_column_int(row, 0), size = (guint)sqlite3_column_int(row, 2),
                selected = (guint)sqlite3_column_int(row, 3), revealing = (guint)sqlite3_column_int(row, 4),
                found = (guint)sqlite3_column_int(row, 5);
    const guint8 *members = sqlite3_column_blob(row, 6);
    assert_int_equal(sqlite3_column_bytes(row, 6), 9);
    assert_int_equal(size, count_members(members, version, NULL));
    assert_int_equal(revealing, count_members(members, version, sample_reveals));
    assert_true(found <= MIN(selected, revealing) && selected - found <= size - revealing);
    if (g_str_equal(technique, "safe")) {
        assert_int_equal(selected, count_members(members, version, sample_reaches));
        assert_int_equal(found, revealing);
    } else if (g_str_equal(technique, "minimization")) {
        guint changes_reached = 0;
        for (guint branch = 1; branch <= 3; branch++)
            changes_reached += (version == branch || (version == 5 && branch < 3)) &&
                               count_members(members, branch, sample_reaches) > 0;
        assert_int_equal(selected, changes_reached);
    } else if (!g_str_equal(technique, "dataflow")) {
        const double percentage = g_str_equal(technique, "retest-all") ? 100 : g_ascii_strtod(technique + 6, NULL);
        assert_int_equal(selected, (guint)floor(size * percentage / 100 + 0.5));
    }
}

static void every_trial_follows_from_its_suite(void **state)
{
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(
        database, NULL,
        "SELECT substr(version, 2), technique, suite_size, selected, suite_revealing, selected_revealing, members"
        " FROM trial JOIN suite USING (subject, suite_kind, suite)",
        "");
    guint count = 0;
    for (; rts_database_next(rows); count++)
        check_trial(rows);
    assert_int_equal(count, 5 * 2 * 133 * 7);
    assert_query(database, "SELECT * FROM subject", "a|1|13|5|70");
    assert_query(database, "SELECT group_concat(test) FROM revealing WHERE version = 'v3'", "61,62,63,64,65,66");
    assert_query(database, "SELECT functions_modified FROM version", "1\n1\n1\n0\n1");
    assert_query(database, "SELECT DISTINCT origin, outcome FROM version JOIN revealing USING (subject, version)",
                 "patch|output");
    assert_query(database, "SELECT count(seconds), min(test), max(test) FROM test", "70|1|70");
}

static void summaries_follow_from_the_trials(void **state)
{
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database,
                 "SELECT scope, count(*), max(abs(size - s) + abs(effectiveness - e)) < 1e-12 FROM summary_detail JOIN"
                 " (SELECT column1 AS scope, version, suite_kind, technique, avg(1.0 * selected / suite_size) AS s,"
                 " 1 - avg(suite_revealing > 0 AND selected_revealing = 0) AS e"
                 " FROM trial, (VALUES ('all', 133), ('first 100', 100)) WHERE suite <= column2 GROUP BY 1, 2, 3, 4)"
                 " USING (scope, version, suite_kind, technique) GROUP BY scope",
                 "all|70|1\nfirst 100|70|1");
    const double surplus =
        query_number(database, "SELECT avg(selected_revealing - 1.0 * suite_revealing * selected / suite_size)"
                               " FROM trial WHERE technique LIKE 'random%'");
    assert_true(fabs(surplus) < 0.06);
}

/* Coverage suites reach both faults of v5. Safe finds all that the suite finds, and minimization fewer. */
static void faults_and_times_are_shares_of_the_suites(void **state)
{
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database, "SELECT DISTINCT version FROM cell WHERE faults_found NOTNULL", "v5");
    const double found = query_number(database, "SELECT faults_found FROM cell WHERE version = 'v5' AND"
                                                " technique = 'minimization' AND suite_kind = 'coverage'");
    assert_true(found > 0.55 && found < 0.85);
    assert_query(database, "SELECT DISTINCT faults_found FROM cell WHERE version = 'v5' AND technique = 'safe'", "1.0");
    assert_query(database,
                 "SELECT abs(sum(selected_seconds) / avg(suite_seconds) - 1) < 1e-9 FROM cell WHERE technique = 'safe'"
                 " AND version IN ('v1', 'v2', 'v3') GROUP BY suite_kind UNION SELECT"
                 " abs(selected_seconds / suite_seconds - 1) < 1e-9 FROM cell WHERE technique = 'retest-all'",
                 "1");
}

static void the_report_needs_the_database_alone(void **state)
{
    g_autoptr(RtsScratch) copy = scratch_new();
    g_free(output_in(*state, RTS_WORDS("cp", "out/x/results.db", copy)));
    rtslab_in(copy, "report", ".");
    g_autofree char *page = read_file(copy, "report.html"), *first = read_file(*state, "out/x/report.html");
    assert_true(g_str_equal(page, first));
    assert_contains(page, "a: a stand-in.");
    assert_contains(page, "suites = 133");
    assert_true(strstr(page, "Graves") == NULL && strstr(page, "src=") == NULL);
    for (guint number = 1; number <= 4; number++) {
        g_autofree char *name = g_strdup_printf("%u", number), *file = g_strdup_printf("tables/table%u.tex", number);
        g_autofree char *printed = output_in(copy, RTS_WORDS("rtslab", "table", ".", name, "--format", "latex"));
        g_autofree char *written = read_file(copy, file);
        assert_string_equal(printed, written);
        g_autofree char *figure = g_strdup_printf("figures/figure%u.pdf", number), *pdf = read_file(copy, figure);
        assert_true(g_str_has_prefix(pdf, "%PDF"));
    }
    assert_refused(copy, 2, "did you mean 'break-even'?", "table", ".", "breakeven");
    assert_refused(copy, 2, "did you mean 'latex'?", "table", ".", "1", "--format", "latx");
}

static void jobs_and_other_subjects_change_no_trial(void **state)
{
    sample_write(*state, "0 other");
    write_file(*state, "more.conf", "[x]\nsubjects = 0*, a\nsuites = 133\ntechniques = minimization, Random50");
    rtslab_in(*state, "run", "--jobs", "1", "--out", "one");
    rtslab_in(*state, "run", "--jobs", "5", "--out", "more", "--config", "more.conf");
    assert_same_results(*state, "out/x", "one/x");
    const char *sql =
        "SELECT * FROM trial WHERE subject = 'a' AND technique IN ('minimization', 'random50') ORDER BY 2, 3, 4, 5";
    g_autoptr(sqlite3) alone = results_open(*state, "out/x"), among = results_open(*state, "more/x");
    g_autofree char *rows = query(alone, sql);
    assert_query(among, sql, rows);
}

static void given_suites_take_the_place_of_generated_ones(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    sample_write(folder, "a");
    sample_write(folder, "b");
    write_file(folder, "a/suites/mine/s1", "1\n2\n11\n");
    write_file(folder, "a/suites/mine/s2", "70\n");
    experiment_write(folder, "subjects = a, b\nsuite-kinds = mine\ntechniques = safe");
    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "run"));
    assert_int_equal(ran->status, 0);
    assert_contains(ran->err, "b has no mine suites");
    g_autoptr(sqlite3) database = results_open(folder, "out/x");
    assert_query(database, "SELECT * FROM trial WHERE version = 'v1'",
                 "a|v1|mine|1|safe|3|2|1|1\na|v1|mine|2|safe|1|0|0|0");
    write_file(folder, "a/suites/mine/s2", "4\n");
    rtslab_in(folder, "run");
    assert_query(database, "SELECT * FROM trial WHERE version = 'v1' AND suite = 2", "a|v1|mine|2|safe|1|1|1|1");
}

static void odd_names_stay_text(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) top = scratch_new();
    g_autofree char *folder = g_build_filename(top, "a [b]*'%s", NULL);
    const char *name = "=é <i>_'\"%d `touch ran`";
    sample_write(folder, name);
    sample_write_version(folder, name, "-v'6 & $x", "n * 2", "n * 3");
    write_file(folder, "experiments.conf", "[my 'x' <1>]\nsubjects = =*\nsuites = 5\n");
    rtslab_in(folder, "run", "--out", "file:o?ut");
    g_autofree char *results = g_build_filename(folder, "file:o?ut", "my 'x' <1>", NULL);
    g_autofree char *page = read_file(results, "report.html"), *csv = read_file(results, "tables/table2.csv");
    g_autofree char *svg = read_file(results, "figures/figure2.svg");
    assert_true(strstr(page, "<i>") == NULL && strstr(page, "<1>") == NULL);
    assert_contains(csv, "\"'=é <i>_'\"\"%d `touch ran`\",'-v'6 & $x,1,");
    assert_contains(svg, "%d `touch ran`");
}

static void mistakes_name_the_line_and_the_nearest_word(void **state)
{
    static const char *const cases[][2] = {
        {"[x]\nsubject = a", "bad.conf:2: unknown key 'subject'; did you mean 'subjects'?"},
        {"[x]\nsuites = 4", "bad.conf:1: [x] needs 'subjects"},
        {"[x]\n\nsubjects = a, aa", "bad.conf:3: subjects: no subject folder matches 'aa'"},
        {"[x]\nsubjects = a\ntechniques = safe, minimisation",
         "bad.conf:3: techniques: unknown technique 'minimisation'; did you mean"},
        {"[x]\nsubjects = a\nsuite-kinds = covrage",
         "bad.conf:3: suite-kinds: unknown suite kind 'covrage'; did you mean 'coverage'?"},
        {"[x]\nsubjects = a\nsuites = 100001", "bad.conf:3: suites: write a whole number from 1 to 100000"},
        {"[x]\nsubjects = a\nlevels = 0.9", "bad.conf:3: levels: write a whole number from 1 to 99"},
        {"[x]\nsubjects = a\ntechniques =", "bad.conf:3: techniques: the list is empty"},
        {"[x]\nsubjects = out/x, one/x", "bad.conf:2: subjects: two subjects are named 'x'"},
        {"[../x]\nsubjects = a", "bad.conf:1: an experiment names its folder"},
        {"# nothing", "no experiment"},
    };
    write_file(*state, "one/x/file", "");
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file(*state, "bad.conf", cases[i][0]);
        assert_refused(*state, 1, cases[i][1], "run", "--config", "bad.conf");
    }
    assert_refused(*state, 2, "has no experiment 'xx'; did you mean 'x'?", "run", "xx");
    assert_refused(*state, 2, "--shard takes I/N", "run", "--shard", "0/2");
}

static void a_database_that_is_damaged_or_later_is_refused_and_kept(void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autofree char *config = g_build_filename(*state, "experiments.conf", NULL);
    write_file(folder, "out/x/results.db", "Somebody's own notes, which are no database of any kind.");
    assert_refused(folder, 1, "results.db: file is not a database", "run", "--config", config);
    g_autofree char *notes = read_file(folder, "out/x/results.db");
    assert_contains(notes, "own notes");

    g_free(output_in(*state, RTS_WORDS("cp", "out/x/results.db", folder)));
    g_autoptr(sqlite3) database = results_open(folder, ".");
    assert_query(database, "PRAGMA user_version = 3", "");
    assert_refused(folder, 1, "use a later rtslab", "report", ".");
    assert_query(database, "PRAGMA user_version = 2", "");
    g_free(output_in(folder, RTS_WORDS("truncate", "--size=20000", "results.db")));
    assert_refused(folder, 1, "malformed", "table", ".", "1");
    assert_refused(folder, 1, "has no results.db", "table", "out", "1");
}

#define LAYOUT                                                                                                       \
    "SELECT s.name, c.name, c.type, c.pk FROM sqlite_schema AS s LEFT JOIN pragma_table_info(s.name) AS c ORDER BY " \
    "1, cid"

/* The file is never written to by a reader, so it may as well be read-only. */
static void results_of_format_1_are_read_as_they_were(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    assert_true(rts_tree_copy("tests/data/results-1", folder, NULL));
    rtslab_in(folder, "report", ".");
    for (const RtsNamedTable *const *named = rts_selection_tables; *named != NULL; named++)
        rtslab_in(folder, "table", ".", (*named)->name);
    g_autofree char *table = read_file(folder, "tables/table3.csv"), *then = read_file(folder, "table3.csv");
    assert_string_equal(table, then);
    g_autofree char *copy = g_build_filename(folder, "results.db", NULL);
    g_free(output_in(NULL, RTS_WORDS("cmp", "tests/data/results-1/results.db", copy)));
}

static void a_writer_migrates_format_1_whole(void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    assert_true(rts_tree_copy("tests/data/results-1", folder, NULL));
    g_autoptr(sqlite3) database = results_open(folder, "."), fresh = results_open(*state, "out/x");
    g_free(query(database, "INSERT INTO varying SELECT min(subject), 2 FROM subject"));
    const char *sql = "SELECT * FROM subject; SELECT * FROM trial; SELECT * FROM break_even;"
                      "SELECT subject, version, suite_kind, technique, size, effectiveness FROM summary;"
                      "SELECT subject, version, test FROM revealing; SELECT * FROM accepted_shortfall";
    g_autofree char *before = query(database, sql), *layout = query(fresh, LAYOUT);
    rts_results_close(rts_results_open(folder, RTS_SELECTION_STUDY, NULL));
    assert_query(database, sql, before);
    assert_query(database, LAYOUT, layout);
    assert_query(database, "PRAGMA user_version; PRAGMA foreign_key_check; SELECT test FROM flaky", "2\n2");
    assert_query(database,
                 "SELECT count(*) = (SELECT sum(pool_size) FROM subject), count(name), count(seconds) FROM test;"
                 "SELECT count(origin) FROM version; SELECT count(outcome) FROM revealing",
                 "1|0|0\n0\n0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_trial_follows_from_its_suite),
        cmocka_unit_test(summaries_follow_from_the_trials),
        cmocka_unit_test(faults_and_times_are_shares_of_the_suites),
        cmocka_unit_test(the_report_needs_the_database_alone),
        cmocka_unit_test(jobs_and_other_subjects_change_no_trial),
        cmocka_unit_test(given_suites_take_the_place_of_generated_ones),
        cmocka_unit_test(odd_names_stay_text),
        cmocka_unit_test(mistakes_name_the_line_and_the_nearest_word),
        cmocka_unit_test(a_database_that_is_damaged_or_later_is_refused_and_kept),
        cmocka_unit_test(results_of_format_1_are_read_as_they_were),
        cmocka_unit_test(a_writer_migrates_format_1_whole),
    };
    return cmocka_run_group_tests(tests, run_sample, remove_sample);
}
