/* The study's results from the shipped records, as release 0.1.0 gave them. Only a change of method may move them. */
#include "tests/support/experiment.h"

static int run_study(void **state)
{
    RtsScratch *folder = scratch_new();
    g_autofree char *subjects = g_canonicalize_filename("subjects/graves", NULL),
                    *link = g_build_filename(folder, "graves", NULL);
    assert_int_equal(symlink(subjects, link), 0);
    experiment_write(folder, "subjects = graves/*\nsuites = 100");
    rtslab_in(folder, "run");
    *state = folder;
    return 0;
}

static int remove_study(void **state)
{
    rts_scratch_free(*state);
    return 0;
}

/* Revealed versions, revealing tests, and the sum of their numbers. */
static void the_same_tests_reveal(void **state)
{
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database, "SELECT subject, count(DISTINCT version), count(*), sum(test) FROM revealing GROUP BY 1",
                 "print_tokens|7|484|1307951\nprint_tokens2|10|2237|6221806\nreplace|31|3268|10671429\n"
                 "schedule|9|799|1170050\nschedule2|9|295|526844\nspace|34|71779|455140102\n"
                 "tcas|41|1598|1499653\ntot_info|23|1926|1144302");
    assert_query(database, "SELECT sum(missed_tests) FROM summary_detail WHERE technique = 'safe'", "0");
}

static void the_median_sizes_are_the_same(void **state)
{
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database,
                 "SELECT technique, suite_kind, round(median, 4) FROM estimate JOIN technique USING (technique)"
                 " WHERE subject IS NULL AND measure = 'size' AND analyses ORDER BY 1, 2",
                 "dataflow|coverage|0.5779\ndataflow|random|0.512\nminimization|coverage|0.0045\n"
                 "minimization|random|0.0045\nsafe|coverage|0.7361\nsafe|random|0.5537");
}

static void k_and_table_3_are_the_same(void **state)
{
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database, "SELECT suite_kind, rule, round(k, 3) FROM break_even WHERE technique = 'minimization'",
                 "coverage|mixture|4.804\ncoverage|exact|0.789\nrandom|mixture|5.84\nrandom|exact|1.878");
    g_autofree char *csv = output_in(*state, RTS_WORDS("rtslab", "table", "out/x", "3", "--format", "csv"));
    g_autoptr(GRegex) kind_and_k = g_regex_new("\\n\\w+,[.0-9]+,", 0, 0, NULL);
    g_autofree char *wins = g_regex_replace_literal(kind_and_k, strchr(csv, '\n'), -1, 0, " ", 0, NULL);
    assert_string_equal(wins, " print_tokens,3,4,0 print_tokens2,1,9,0 replace,15,16,0 schedule,6,3,0 schedule2,5,4,0"
                              " space,1,33,0 tcas,37,4,0 tot_info,14,9,0 all,82,82,0"
                              " print_tokens,5,2,0 print_tokens2,1,9,0 replace,11,20,0 schedule,7,2,0 schedule2,4,5,0"
                              " space,0,34,0 tcas,38,3,0 tot_info,16,7,0 all,82,82,0\n");
}

/* A record holds no time of any technique. */
static void each_analysis_has_a_cost_of_its_own(void **state)
{
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database,
                 "SELECT count(DISTINCT technique), count(*) - count(analysis_seconds) FROM cost;"
                 "SELECT count(DISTINCT analysis_seconds) FROM cell"
                 " WHERE subject = 'space' AND version = 'v3' AND analysis_seconds > 0",
                 "3|0\n3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_tests_reveal),
        cmocka_unit_test(the_median_sizes_are_the_same),
        cmocka_unit_test(k_and_table_3_are_the_same),
        cmocka_unit_test(each_analysis_has_a_cost_of_its_own),
    };
    return cmocka_run_group_tests(tests, run_study, remove_study);
}
