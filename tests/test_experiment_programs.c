/* Users' programs as techniques and orderings, and what a user takes into a paper. */
#include <glib/gstdio.h>

#include "core/files.h"
#include "tests/support/experiment.h"

#define KEYS "subjects = a\nsuites = 6\n"

static void program_write(const char *folder, const char *name, const char *script)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = g_strconcat("#!/bin/sh\n", script, NULL);
    write_file(folder, name, text);
    g_chmod(path, 0755);
}

static int set_up(void **state)
{
    *state = scratch_new();
    sample_write(*state, "a");
    return !rts_tree_copy("docs/techniques", *state, NULL);
}

static int remove_folder(void **state)
{
    rts_scratch_free(*state);
    return 0;
}

#define DIFFERING(one, other)                                                                                 \
    "SELECT count(*) FROM trial AS a JOIN trial AS b USING (version, suite_kind, suite) WHERE (a.technique, " \
    "b.technique) = ('" one "', '" other                                                                      \
    "') AND (a.selected, a.selected_revealing) != (b.selected, b.selected_revealing)"

static void the_examples_select_and_order(void **state)
{
    experiment_write(*state, KEYS "techniques = safe, ./changed.py, ./rare.sh, changed100, retest-all\n"
                                  "orderings = ./changed.py\nsafe-techniques = changed, rare\n");
    g_autoptr(Ran) ran = run_in(*state, RTS_WORDS("rtslab", "run"));
    assert_int_equal(ran->status, 0);
    assert_contains(ran->err, "rare claims to be safe");
    assert_null(strstr(ran->err, "changed claims"));
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database, DIFFERING("safe", "changed") ";" DIFFERING("retest-all", "changed100"), "0\n0");
    assert_query(
        database,
        "SELECT count(*), sum(first_revealing > selected) FROM ordering JOIN trial USING (version, suite_kind, suite)"
        " WHERE technique = 'safe'",
        "60|0");
}

static void a_program_sees_no_verdicts_and_runs_again_when_it_changes(void **state)
{
    experiment_write(*state, KEYS "suite-kinds = pool\ntechniques = ./mine.sh\n");
    program_write(*state, "mine.sh", "ls \"$1\" > listed; echo run >> runs; echo version,test; echo v1,1");
    rtslab_in(*state, "run");
    rtslab_in(*state, "run");
    g_autofree char *listed = read_file(*state, "listed"), *runs = read_file(*state, "runs");
    assert_contains(listed, "suites.csv");
    assert_null(strstr(listed, "verdicts"));
    assert_string_equal(runs, "run\n");
    program_write(*state, "mine.sh", "printf 'test,suite,suite_kind,version\\r\\n1,1,pool,v2\\r\\n2.0,1,pool,v2'");
    rtslab_in(*state, "run");
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database, "SELECT version, selected FROM trial WHERE selected > 0", "v2|2");
}

static void any_common_form_of_csv_gives_the_same_selection(void **state)
{
    static const char *const forms[] = {
        "version,test\nv1,3\nv2,11\nv2,40\n",
        "Version\tTest\r\nv1\t3\r\n\r\nv2\t11\r\nv2\t40",
        "\"\";\"version\";\"test\";\"score\"\n\"1\";\"v1\";3;0,5\n\"2\";\"v2\";11;1\n\"3\";\"v2\";4e+01;2,5\n",
        "\"version\" \"test\"\n\"1\" \"v1\" 3\n\"2\" \"v2\" 11\n\"3\" \"v2\" 40\n",
        "\xef\xbb\xbfThe version, and the test; by me\n\nversion, test\nv1, 3, why\n# next\nv2, 11\nv2, 40\n",
    };
    experiment_write(*state, KEYS "suite-kinds = pool\ntechniques = ./f0.sh, ./f1.sh, ./f2.sh, ./f3.sh, ./f4.sh\n");
    for (guint i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *name = g_strdup_printf("f%u.sh", i), *script = g_strdup_printf("printf %%s '%s'", forms[i]);
        program_write(*state, name, script);
    }
    rtslab_in(*state, "run");
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database, "SELECT version, selected, count(*) FROM trial WHERE selected > 0 GROUP BY 1, 2",
                 "v1|1|5\nv2|2|5");
}

/* In one order for all, v5's first revealing test would be the earlier of v1's and v2's, with every seed. */
static void with_one_suite_each_version_draws_afresh(void **state)
{
    double orders = 0, selections = 0;
    for (guint seed = 1; seed <= 3; seed++) {
        g_autofree char *keys = g_strdup_printf(
            KEYS "seed = %u\nsuite-kinds = pool\ntechniques = random50, total50, greedy-reduction\norderings = random",
            seed);
        experiment_write(*state, keys);
        rtslab_in(*state, "run");
        g_autoptr(sqlite3) database = results_open(*state, "out/x");
        assert_query(database, "SELECT DISTINCT technique, selected FROM trial ORDER BY 1",
                     "greedy-reduction|3\nrandom50|35\ntotal50|35");
        orders += query_number(
            database, "SELECT min(first_revealing) != max(first_revealing * (version = 'v5'))"
                      " OR count(DISTINCT first_revealing) = 3 FROM ordering WHERE version IN ('v1', 'v2', 'v5')");
        selections +=
            query_number(database, "SELECT sum(iif(version = 'v5', -1, 1) * selected_revealing) != 0 FROM trial"
                                   " WHERE technique = 'random50' AND version IN ('v1', 'v2', 'v5')");
    }
    assert_true(orders > 0 && selections > 0);
}

static void a_failing_program_is_named_and_the_rest_is_kept(void **state)
{
    static const char *const cases[][2] = {
        {"echo why >&2; exit 3", "status 3; its standard error:\nwhy"},
        {"kill -SEGV $$", "signal"},
        {"echo version,test; echo v1,1; echo v1,71", "its output:3: '71' is no test"},
        {"echo version,test; echo v9,1", "no version 'v9'"},
        {"echo v1,1", "header"},
        {"true", "printed nothing"},
    };
    experiment_write(*state, KEYS "techniques = safe, ./bad.sh\n");
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        program_write(*state, "bad.sh", cases[i][0]);
        assert_refused(*state, 1, cases[i][1], "run");
    }
    experiment_write(*state, KEYS "techniques = safe, ./bad.sh\nprogram-time-limit = 1\n");
    program_write(*state, "bad.sh", "sleep 1000");
    assert_refused(*state, 1, "did not end", "run");
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database, "SELECT technique, count(*) FROM trial GROUP BY 1", "safe|60");
}

/* The program runs the pool from its last test to its first. */
static void apfd_and_budgets_follow_from_the_order(void **state)
{
    program_write(*state, "back.sh", "echo version,test; for v in 1 2 3 4 5; do seq -f v$v,%g 70 -1 1; done");
    experiment_write(*state, KEYS "suite-kinds = pool\ntechniques = back50\norderings = ./back.sh, optimal\n");
    rtslab_in(*state, "run");
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
#define FIRSTS "WITH own AS (SELECT version, 71 - max(test) AS first FROM revealing GROUP BY 1) "
    assert_query(
        database,
        FIRSTS
        "SELECT count(*), sum(first = first_revealing) FROM own JOIN ordering USING (version) WHERE ordering = "
        "'back';" FIRSTS "SELECT abs(apfd - (1 - sum(first) / (70.0 * count(*)) + 1 / 140.0)) < 1e-9 FROM own, apfd "
        "WHERE ordering = 'back';" FIRSTS
        "SELECT abs(apfdc - avg((SELECT sum(seconds * iif(test = 71 - first, 0.5, test < 71 - first)) / sum(seconds) "
        "FROM test))) < 1e-5"
        " FROM own, apfd WHERE ordering = 'back';" FIRSTS
        "SELECT found = avg(first <= 35) FROM own, order_curve WHERE ordering = 'back' AND share = 0.5;" FIRSTS
        "SELECT min(selected = 35 AND (selected_revealing > 0) = (first <= 35)) FROM own JOIN trial USING (version);"
        "SELECT DISTINCT position FROM first_revealing WHERE ordering = 'optimal'",
        "4|4\n1\n1\n1\n1\n1.0");
    experiment_write(*state, KEYS "suite-kinds = pool\ntechniques = back50\norderings = ./back.sh\nbudget = time\n");
    rtslab_in(*state, "run");
    assert_query(database,
                 "SELECT DISTINCT selected = (SELECT count(*) FROM (SELECT sum(seconds) OVER (ORDER BY test DESC) /"
                 " sum(seconds) OVER () AS used FROM test) WHERE used <= 0.5) FROM trial",
                 "1");
}

static void a_package_gives_the_same_trials(void **state)
{
    write_file(*state, "a/suites/own/1.txt", "1\n20\n");
    experiment_write(*state, KEYS "suite-kinds = random, own\nseed = 5\ntechniques = ./rare.sh, random25, safe-fine\n"
                                  "orderings = additional\n");
    rtslab_in(*state, "run");
    rtslab_in(*state, "pack", "x", "package");
    g_free(shell_in(*state, "! grep -r \"$PWD\" package && cd package && test ! -e subjects/a/src && rtslab run"));
    g_autoptr(sqlite3) database = results_open(*state, "out/x"), packed = results_open(*state, "package/out/x");
    const char *sql = "SELECT * FROM trial ORDER BY 2, 3, 4, 5; SELECT * FROM ordering ORDER BY 2, 3, 4";
    g_autofree char *rows = query(database, sql);
    assert_query(packed, sql, rows);
    assert_refused(*state, 1, "exists already", "pack", "x", "package");
}

static void tables_and_figures_fit_a_paper(void **state)
{
    experiment_write(*state, KEYS);
    rtslab_in(*state, "run");
    g_autofree char *kept =
        output_in(*state, RTS_WORDS("rtslab", "table", "out/x", "techniques", "-f", "csv", "--techniques",
                                    "retest-all, safe", "--suite-kinds", "random", "--columns", "versions,technique"));
    assert_string_equal(kept, "versions,technique\n5,safe\n5,retest-all\n");
    assert_refused(*state, 2, "did you mean 'safe'", "table", "out/x", "summary", "--techniques", "save");
    assert_refused(*state, 2, "no subject 'a'", "table", "out/x", "summary", "--subjects", "a");
    assert_refused(*state, 2, "no column", "table", "out/x", "summary", "--columns", "nothing");
    rtslab_in(*state, "report", "out/x", "--one-column");
    g_autofree char *table = read_file(*state, "out/x/tables/summary.tex"),
                    *figure = read_file(*state, "out/x/figures/figure4.gp");
    assert_contains(table, "\\label{tab:x:summary}");
    assert_contains(figure, "size 3.30in");
    assert_contains(table, "\\begin{table*}");
    g_autofree char *narrow = output_in(
        *state, RTS_WORDS("rtslab", "table", "out/x", "techniques", "-f", "latex", "--columns", "technique,detection"));
    assert_contains(narrow, "\\begin{table}");
    assert_contains(narrow, "With one subject they say nothing of other programs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_examples_select_and_order),
        cmocka_unit_test(a_program_sees_no_verdicts_and_runs_again_when_it_changes),
        cmocka_unit_test(any_common_form_of_csv_gives_the_same_selection),
        cmocka_unit_test(with_one_suite_each_version_draws_afresh),
        cmocka_unit_test(a_failing_program_is_named_and_the_rest_is_kept),
        cmocka_unit_test(apfd_and_budgets_follow_from_the_order),
        cmocka_unit_test(a_package_gives_the_same_trials),
        cmocka_unit_test(tables_and_figures_fit_a_paper),
    };
    return cmocka_run_group_tests(tests, set_up, remove_folder);
}
