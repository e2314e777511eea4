/* Experiments on a chain of commits, in a small repository whose answers are known. */
#include "results/selection/analyses.h"
#include "tests/support/experiment.h"
#include "tests/support/subjects.h"

#define TECHNIQUES "techniques = safe, file, retest-all\norderings = additional, optimal\n"

static int run_chain(void **state)
{
    *state = scratch_with(words_project);
    g_free(shell_in(*state, "cd p; git init -q; save() { git add -A; git -c user.name=t -c user.email=t@example.org "
                            "commit -qm \"$1\"; git tag \"$1\"; }; save start\n"
                            "sed -i s/1/10/ lib.c; save a\n"
                            "echo text > README; save readme\n"
                            "printf 'c\\nb\\na\\n' > words; save new-test\n"
                            "sed -i s/3/+/ lib.c; save broken\n"
                            "sed -i s/+/30/ lib.c; save c\n"
                            "cd ..; rtslab subject new p s --commits start..c --list-tests 'cat words'"));
    experiment_write(*state, "subjects = s\n" TECHNIQUES);
    g_autoptr(Ran) ran = run_in(*state, RTS_WORDS("rtslab", "run"));
    assert_contains(ran->err, "stepped over");
    assert_contains(ran->out, "3 techniques on 4 commits of s, each set against its parent; with 2 of them");
    return ran->status;
}

static int remove_folder(void **state)
{
    rts_scratch_free(*state);
    return 0;
}

#define ROWS "SELECT position, tests, new_tests, selected, revealing, missed FROM chain WHERE technique = "

static void each_commit_has_its_own_tests(void **state)
{
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database, ROWS "'safe' ORDER BY 1", "1|2|0|1|1|0\n2|2|0|0|0|0\n3|3|1|1|0|0\n5|3|0|1|1|0");
    assert_query(database, ROWS "'file' ORDER BY 1", "1|2|0|2|1|0\n2|2|0|0|0|0\n3|3|1|1|0|0\n5|3|0|3|1|0");
    assert_query(database, "SELECT changes_code FROM chain_detail WHERE technique = 'safe' ORDER BY position",
                 "1\n0\n0\n1");
    assert_query(database, "SELECT name FROM revealing JOIN test USING (subject, test, name) ORDER BY 1", "a\nc");
    assert_query(database, "SELECT suite_size, first_revealing FROM ordering WHERE ordering = 'optimal' ORDER BY 1, 2",
                 "2|\n2|1\n3|\n3|1");
    assert_query(database, "SELECT count(*) FROM chain WHERE technique = 'retest-all' AND selected < tests", "0");
}

static void shards_and_records_give_the_same_rows(void **state)
{
    g_free(shell_in(*state, "rtslab run --shard 1/2 --out one; rtslab run --shard 2/2 --out two\n"
                            "rtslab merge merged one/x two/x; rtslab subject record s kept/s\n"
                            "cd kept; cp ../experiments.conf .; rtslab run"));
    g_autoptr(sqlite3) whole = results_open(*state, "out/x"), merged = results_open(*state, "merged"),
                       kept = results_open(*state, "kept/out/x");
    const char *sql = ROWS "'safe' ORDER BY 1; SELECT * FROM trial ORDER BY 2, 5; SELECT * FROM ordering ORDER BY 2, 5;"
                           "SELECT version, name FROM revealing ORDER BY 1";
    g_autofree char *rows = query(whole, sql);
    assert_query(merged, sql, rows);
    assert_query(kept, sql, rows);
}

/* Four commits save 3 s each, and cost 0.5 s of analysis and 1 s of upkeep, of which 0.5 s are traced tests. */
static void assert_cost(sqlite3 *database, const char *first_profile, const char *wanted)
{
    g_autofree char *sql = g_strdup_printf(
        "UPDATE commit_detail SET build_seconds = 2, test_seconds = 4, traced_seconds = 0.5, profile_seconds = 1.25,"
        " facts_seconds = 0.25; UPDATE cell SET analysis_seconds = 0.5, selected_seconds = 1;"
        "UPDATE subject_detail SET test_seconds = 1, facts_seconds = 0, profile_seconds = %s",
        first_profile);
    assert_query(database, sql, "");
    assert_true(rts_analyses_run(database, 1, NULL));
    assert_query(database,
                 "SELECT build, analysis, tests, upkeep, retest, repaid_at, round(pays_from, 3) FROM chain_cost"
                 " WHERE technique = 'safe'",
                 wanted);
}

static void costs_are_as_worked_out(void **state)
{
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database, "BEGIN", "");
    assert_cost(database, "2", "8.0|2.0|4.0|4.0|24.0|2|");
    assert_cost(database, "5", "8.0|2.0|4.0|4.0|24.0|5|");
    /* With tests f times as long, 12 f s are saved for 10 + 4 f s. Ten tests ran in 16 s. */
    assert_cost(database, "8", "8.0|2.0|4.0|4.0|24.0||2.0");
    assert_query(database, "SELECT DISTINCT seconds, retest_seconds FROM chain WHERE technique = 'safe'; ROLLBACK",
                 "4.5|6.0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_commit_has_its_own_tests),
        cmocka_unit_test(shards_and_records_give_the_same_rows),
        cmocka_unit_test(costs_are_as_worked_out),
    };
    return cmocka_run_group_tests(tests, run_chain, remove_folder);
}
