/* Six public histories and real test reports, against figures from elsewhere. They lie beside the checkout, if at all.
 */
#include <math.h>

#include "tests/support/histories.h"

#define SHARED "../shared"

static const struct {
    const char *name;
    double tests, sessions, alive_cells, failed_cells, patched_failing_sessions;
} histories[] = {
    {"paintcontrol", 89, 352, 26043, 3634, 279}, {"iofrol", 1941, 320, 425358, 6893, 317},
    {"druid", 2391, 136, 250391, 212, 58},       {"retrofit", 206, 1221, 140304, 83, 157},
    {"dl4j", 117, 341, 13034, 425, 244},         {"dune_deb10", 144, 686, 87422, 1045, 678},
};

enum { HISTORY_COUNT = G_N_ELEMENTS(histories), TECHNIQUE_COUNT = 6, FIGURE_COUNT = 4 };

static const char *const techniques[TECHNIQUE_COUNT] = {"faz", "ran", "faz-tweak", "divran3", "best", "worst"};

static const struct {
    const char *name, *deviation;
    double tolerance, goal;
} figures[FIGURE_COUNT] = {
    {"tsr40", "tsr40_sd", 0.02, 0.94},
    {"fdr20", NULL, 0.04, 0.69},
    {"for2020", NULL, 0.07, 0.40},
    {"sd3", "sd3_sd", 0.02, 0.88},
};

static char *run_on(const char *command, guint history)
{
    g_autofree char *path = g_strdup_printf(SHARED "/history/%s.csv", histories[history].name);
    return output_in(NULL, RTS_WORDS("rtslab", "history", command, path, "--format", "csv"));
}

static void the_histories_have_their_sizes(void **state)
{
    (void)state;
    if (!g_file_test(SHARED "/history", G_FILE_TEST_IS_DIR))
        skip();
    for (guint i = 0; i < HISTORY_COUNT; i++) {
        g_autofree char *csv = run_on("analyse", i);
        assert_near(csv_number(csv, "tests", "value"), histories[i].tests, 0);
        assert_near(csv_number(csv, "sessions", "value"), histories[i].sessions, 0);
        assert_near(csv_number(csv, "alive_cells", "value"), histories[i].alive_cells, 0);
        assert_near(csv_number(csv, "failed_cells", "value"), histories[i].failed_cells, 0);
        assert_near(csv_number(csv, "patched_failing_sessions", "value"), histories[i].patched_failing_sessions, 0);
    }
}

/* Returns how far our figure is from the expected one; 0 where neither has one. */
static double compare(const char *ours, const char *expected, guint history, guint technique, guint figure)
{
    g_autofree char *name = g_strdelimit(g_strdup(techniques[technique]), "-", '_');
    g_autofree char *row = g_strjoin(",", histories[history].name, name, NULL);
    const double value = csv_number(ours, techniques[technique], figures[figure].name);
    const double wanted = csv_number(expected, row, figures[figure].name);
    const double deviation =
        figures[figure].deviation != NULL ? csv_number(expected, row, figures[figure].deviation) : 0;
    if (isnan(value) && isnan(wanted))
        return 0;
    if (!(fabs(value - wanted) <= MAX(2 * deviation, figures[figure].tolerance)))
        fail_msg("%s, %s: %g, where %g is expected", row, figures[figure].name, value, wanted);
    return value - wanted;
}

static void table_3_agrees_and_adaptive_meets_its_goals(void **state)
{
    (void)state;
    if (!g_file_test(SHARED "/history", G_FILE_TEST_IS_DIR))
        skip();
    g_autofree char *text = read_file(SHARED, "history/expected.csv");
    g_autoptr(GString) expected = g_string_new(text);
    g_string_replace(expected, "\r", "", 0);
    double differences[TECHNIQUE_COUNT][FIGURE_COUNT] = {0}, adaptive[FIGURE_COUNT] = {0};
    for (guint history = 0; history < HISTORY_COUNT; history++) {
        g_autofree char *ours = run_on("evaluate", history);
        for (guint figure = 0; figure < FIGURE_COUNT; figure++) {
            adaptive[figure] += csv_number(ours, "adaptive", figures[figure].name) / HISTORY_COUNT;
            for (guint technique = 0; technique < TECHNIQUE_COUNT; technique++)
                differences[technique][figure] += compare(ours, expected->str, history, technique, figure);
        }
    }
    for (guint figure = 0; figure < FIGURE_COUNT; figure++) {
        for (guint technique = 0; technique < TECHNIQUE_COUNT; technique++)
            assert_near(differences[technique][figure] / HISTORY_COUNT, 0, 0.02);
        const gboolean lower_is_better = g_str_has_prefix(figures[figure].name, "for");
        assert_true(lower_is_better ? adaptive[figure] <= figures[figure].goal
                                    : adaptive[figure] >= figures[figure].goal);
    }
}

static void real_reports_give_their_counts(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        guint passed, failed, skipped;
    } reports[] = {
        {"surefire_flaky.xml", 3, 2, 2},
        {"pytest.xml", 4, 4, 2},
        {"gtest.xml", 3, 2, 2},
        {"ctest.xml", 2, 3, 2},
        {"cmocka_two_groups.xml", 3, 1, 1},
        {"cmocka_two_groups.tap", 3, 1, 1},
        {"perl_test_more.tap", 3, 2, 2},
        {"automake_pass.trs", 1, 0, 0},
        {"automake_fail.trs", 0, 1, 0},
        {"automake_skip.trs", 0, 0, 1},
        {"automake_multi.trs", 0, 1, 0},
    };
    if (!g_file_test(SHARED "/reports", G_FILE_TEST_IS_DIR))
        skip();
    for (guint i = 0; i < G_N_ELEMENTS(reports); i++) {
        g_autofree char *path = g_strconcat(SHARED "/reports/", reports[i].name, NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(RtsHistory) history = rts_history_read(RTS_WORDS(path), &(RtsReading){0}, &error);
        assert_no_error(error);
        guint counts[RTS_STATUS_COUNT] = {0};
        for (guint test = 0; test < history->tests->len; test++)
            counts[rts_history_session(history, 0)->statuses[test]]++;
        assert_int_equal(counts[RTS_STATUS_PASSED], reports[i].passed);
        assert_int_equal(counts[RTS_STATUS_FAILED], reports[i].failed);
        assert_int_equal(counts[RTS_STATUS_SKIPPED], reports[i].skipped);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_histories_have_their_sizes),
        cmocka_unit_test(table_3_agrees_and_adaptive_meets_its_goals),
        cmocka_unit_test(real_reports_give_their_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
