/* analyse, evaluate, export and select as users call them, and a history as an experiment. */
#include <math.h>

#include "tests/support/histories.h"

#define history(folder, ...) output_in(folder, RTS_WORDS("rtslab", "history", __VA_ARGS__))

#define MATRIX "test,1,2,3,4,5\na,F,0,P,0,F\nb,P,P,F,0,P\nc,X,0,P,0,N\nd,0,0,0,0,0\n"

static void the_models_and_their_preparation(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "m.csv", MATRIX);
    assert_history_prints(folder, MATRIX, "export", "m.csv");
    assert_history_prints(folder, "test,1,2,3,5\na,F,F,P,F\nb,P,P,F,P\nc,X,P,P,X\n", "export", "m.csv", "-m", "status");
    assert_history_prints(folder, "test,2,3\na,P,P\nb,P,F\n", "export", "m.csv", "-m", "status", "--patching",
                          "non-faulty", "--from", "2", "--to", "4", "--exclude", "c*");
    assert_history_prints(folder, "test,1,3,5\na,F,P,F\nb,P,F,P\n", "export", "m.csv", "-m", "status", "--min-runs",
                          "2", "--max-nulls", "40%");
    assert_history_fails(folder, 2, "--from does not apply to the raw data", "export", "m.csv", "--from", "2");

    write_file(folder, "w.csv", "test,1,2,3\na,F,P,P\nb,P,P,X\n");
#define WORST "export", "w.csv", "--technique", "worst", "--share", "0.5", "--model"
    assert_history_prints(folder, "test,1,2,3\na,U,U,U\nb,S,S,X\n", WORST, "selection");
    assert_history_prints(folder, "test,1,2,3\na,0,0,0\nb,P,P,X\n", WORST, "status");
    assert_history_prints(folder, "test,1,2,3\na,F,F,F\nb,P,P,X\n", WORST, "evaluation");
    assert_history_prints(folder, "test,1,2,3\na,F,P,P\nb,P,P,X\n", WORST, "evaluation", "--forwarding", "off");
}

static void analysis_of_a_worked_example(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "m.csv", MATRIX);
    g_autofree char *summary = history(folder, "analyse", "m.csv", "--format", "csv");
    static const struct {
        const char *figure;
        double value;
    } expected[] = {{"tests", 3},
                    {"sessions", 4},
                    {"dropped_tests", 1},
                    {"dropped_sessions", 1},
                    {"alive_cells", 10},
                    {"fail_density", 0.3},
                    {"null_density", 0.2},
                    {"patched_share", 0.25},
                    {"failing_sessions", 3},
                    {"median_run", 2},
                    {"most_run", 3},
                    {"patched_failing_sessions", 4}};
    for (guint i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_near(csv_number(summary, expected[i].figure, "value"), expected[i].value, 1e-9);
    g_autofree char *spread = history(folder, "analyse", "m.csv", "--table", "spread", "--format", "csv");
    assert_near(csv_number(spread, "0.2", "share_of_fails"), 2.0 / 3, 1e-9);
    assert_history_prints(folder, "test,runs,fails,flips,flip_rate\na,3,2,2,1\nb,4,1,2,0.666666666667\n", "analyse",
                          "m.csv", "--table", "flipping", "--format", "csv");
}

static void scenarios_of_a_worked_example(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "m.csv", "test,1,2,3\na,F,P,F\nb,F,P,P\nc,F,P,P\nd,P,P,P\n");
    g_autofree char *csv = history(folder, "evaluate", "m.csv", "--format", "csv", "--forwarding", "off", "--scenarios",
                                   "TSR75, fdr50, for0/50, sd2, napfd50");
    assert_near(csv_number(csv, "best", "tsr75"), (1.0 / 3 + 1) / 2, 1e-9);
    assert_near(csv_number(csv, "worst", "fdr50"), (1.0 / 3 + 0) / 2, 1e-9);
    assert_near(csv_number(csv, "best", "for0_50"), 0.5, 1e-9);
    assert_near(csv_number(csv, "best", "sd2"), (2.0 / 3 + 1) / 2, 1e-9);
    assert_near(csv_number(csv, "best", "napfd50"), (1.0 / 3 + 0.75) / 2, 1e-9);
    assert_true(isnan(csv_number(csv, "divran2", "tsr75")) && csv_number(csv, "divran2", "sd2") > 0);
    assert_contains(csv, ",yes,0\nworst,");

    write_file(folder, "green.csv", "a,P,P\nb,P,P\n");
    g_autofree char *green = history(folder, "evaluate", "green.csv");
    assert_contains(green, "not defined");
    assert_null(strstr(green, "0.000"));
    assert_history_fails(folder, 1, "needs durations", "evaluate", "m.csv", "--budget", "time");
    assert_history_fails(folder, 1, "needs durations", "evaluate", "m.csv", "--scenarios", "time5min");
    assert_history_fails(folder, 2, "--scenarios: no scenario 'tsr140'", "evaluate", "m.csv", "--scenarios", "tsr140");
}

static void intervals_are_students_and_jobs_change_nothing(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    g_free(history(folder, "generate", "h.db", "--tests", "200", "--sessions", "60"));
    double values[3], mean = 0, squares = 0;
    for (guint i = 0; i < 3; i++) {
        const char seed[] = {(char)('1' + i), '\0'};
        g_autofree char *one =
            history(folder, "evaluate", "h.db", "-f", "csv", "--seeds", "1", "--seed", seed, "--techniques", "ran");
        values[i] = csv_number(one, "ran", "tsr40");
        mean += values[i] / 3;
        assert_true(isnan(csv_number(one, "ran", "tsr40_low")));
    }
    for (guint i = 0; i < 3; i++)
        squares += pow(values[i] - mean, 2);
    g_autofree char *csv = history(folder, "evaluate", "h.db", "-f", "csv", "--seeds", "3", "--jobs", "1");
    assert_near(csv_number(csv, "ran", "tsr40"), mean, 1e-9);
    assert_near(csv_number(csv, "ran", "tsr40_high"), mean + 4.302653 * sqrt(squares / 2 / 3), 1e-6);
    assert_history_prints(folder, csv, "evaluate", "h.db", "-f", "csv", "--seeds", "3", "--jobs", "5");

    g_autofree char *curve = history(folder, "evaluate", "h.db", "-f", "csv", "--seeds", "3", "--table", "curve");
    g_autofree char *metrics = history(folder, "evaluate", "h.db", "-f", "csv", "--seeds", "3", "--table", "metrics");
    assert_near(csv_number(curve, "ran,0.6", "fdr"), mean, 1e-9);
    assert_near(csv_number(metrics, "1,ran", "fdr"), mean, 1e-9);
    assert_near(csv_number(metrics, "3,divran3", "fdr_bin"), csv_number(csv, "divran3", "sd3"), 1e-9);
}

static void select_keeps_to_the_budget_and_to_todays_tests(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autoptr(GString) table = g_string_new("Name,Cycle,Verdict,Duration\ngone,1,1,1\n");
    for (guint night = 1; night <= 12; night++)
        g_string_append_printf(table, "red,%1$u,1,10\nslow,%1$u,0,600\nquick,%1$u,0,1\n", night);
    g_string_append(table, "rested,10,0,2\n");
    write_file(folder, "h.csv", table->str);
    assert_history_prints(folder, "red\nrested\n", "select", "h.csv", "--share", "0.5");
    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "history", "select", "h.csv", "--time", "1min"));
    assert_contains(ran->err, "selected 3 of 4 tests, expected to take 13.0 of 613.0 seconds");
    assert_contains(ran->err, "taken as removed (1)");
    assert_contains(ran->err, "longer than the whole budget are never selected (1)");
    write_file(folder, "today.txt", "slow\r\nred\r\n\r\nnew\r\n");
    assert_history_prints(folder, "new\nred\n", "select", "h.csv", "--share", "70%", "--tests", "today.txt");
    assert_history_fails(folder, 2, "best is an oracle", "select", "h.csv", "--technique", "best");
    assert_history_fails(folder, 2, "--share: write a share from 0 to 1", "select", "h.csv", "--share", "40");
}

/* Each night only the selected tests run, and their report is imported. */
static void ctest_runs_what_is_selected(void **state)
{
    (void)state;
    g_autofree char *ctest = g_find_program_in_path("ctest");
    if (ctest == NULL)
        skip();
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "CTestTestfile.cmake",
               "add_test([=[a.b]=] true)\nadd_test(aXb true)\nadd_test([=[c++ (x|y)*]=] false)\nadd_test(a true)\n"
               "add_test([=[$é^?]=] true)\nadd_test(last true)\n");
    g_autofree char *list = output_in(folder, RTS_WORDS("ctest", "-N")), *regex = g_strdup("^last$");
    write_file(folder, "tests.txt", list);
    for (char night[] = "1"; *night <= '7'; ++*night) {
        ran_free(run_in(folder, RTS_WORDS("ctest", "-R", g_strchomp(regex), "--output-junit", "r.xml")));
        g_autofree char *counts = history(folder, "import", "h.db", "r.xml", "--session", night);
        if (*night > '4')
            assert_contains(counts, "1 passed, 1 failed");
        g_free(regex);
        regex = history(folder, "select", "h.db", "--share", "0.34", "--tests", "tests.txt", "--regex");
        if (*night == '7')
            assert_contains(counts, "has 6 tests");
    }
}

static void an_experiment_with_odd_names(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "it's here/m.csv",
               "test,`touch x`,<i>\n=1+1,F,P\n<script>é_%s,P,F\n'); DROP TABLE test;--,P,P\n");
    write_file(folder, "experiments.conf", "[Odd one]\nHistory = it's here/m.csv\nseeds = 2\nshare = 0.5\n");
    g_autofree char *headline = output_in(folder, RTS_WORDS("rtslab", "run"));
    assert_contains(headline, "TSR40");
    g_autofree char *page = read_file(folder, "out/Odd one/report.html");
    assert_contains(page, "&lt;script&gt;é_%s");
    assert_null(strstr(page, "synthetic"));
    g_autofree char *csv = read_file(folder, "out/Odd one/tables/failing.csv");
    assert_contains(csv, "\n'=1+1,");
    g_autofree char *exported = history(folder, "export", "it's here/m.csv");
    write_file(folder, "exported.csv", exported);
    g_autofree char *names = history(folder, "select", "exported.csv", "--share", "1");
    assert_true(g_regex_match_simple("^=1\\+1$", names, G_REGEX_MULTILINE, 0));
    static const char *const figures[] = {"figure6.svg", "figure7.svg", "heat-map.svg", "sessions.svg"};
    for (guint i = 0; i < G_N_ELEMENTS(figures); i++) {
        g_autofree char *path = g_strconcat("out/Odd one/figures/", figures[i], NULL), *svg = read_file(folder, path);
        assert_contains(svg, "</svg>");
    }
    g_autofree char *stored = output_in(folder, RTS_WORDS("rtslab", "table", "out/Odd one", "3"));
    assert_history_prints(folder, stored, "evaluate", "it's here/m.csv", "--seeds", "2");

    write_file(folder, "it's here/m.csv", "only,P\n");
    g_autofree char *again = output_in(folder, RTS_WORDS("rtslab", "run"));
    assert_contains(again, "none failed");
    write_file(folder, "experiments.conf", "[h]\nhistory = synthetic\n\ntechniques = faz, adaptve\n");
    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "run"));
    assert_contains(ran->err, "experiments.conf:4: techniques: no history-based technique 'adaptve'; did you mean");
}

static void the_synthetic_history_has_the_thesis_shape_and_says_what_it_is(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "experiments.conf", "[h]\nhistory = synthetic\ntechniques = none\n");
    g_autofree char *headline = output_in(folder, RTS_WORDS("rtslab", "run"));
    assert_contains(headline, "This history is synthetic");
    g_autofree char *summary = read_file(folder, "out/h/tables/summary.csv");
    assert_near(csv_number(summary, "tests", "value"), 4600, 0);
    assert_near(csv_number(summary, "sessions", "value"), 400, 0);
    assert_near(csv_number(summary, "null_density", "value"), 0.03, 0.003);
    assert_near(csv_number(summary, "most_run", "value"), 4100, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_models_and_their_preparation),
        cmocka_unit_test(analysis_of_a_worked_example),
        cmocka_unit_test(scenarios_of_a_worked_example),
        cmocka_unit_test(intervals_are_students_and_jobs_change_nothing),
        cmocka_unit_test(select_keeps_to_the_budget_and_to_todays_tests),
        cmocka_unit_test(ctest_runs_what_is_selected),
        cmocka_unit_test(an_experiment_with_odd_names),
        cmocka_unit_test(the_synthetic_history_has_the_thesis_shape_and_says_what_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
