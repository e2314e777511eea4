/* Runs the commands of docs/tutorial.md, in a folder that looks like the checkout. */
#include <unistd.h>

#include "tests/support/support.h"

static void link_to(const char *folder, const char *name, const char *target)
{
    g_autofree char *link = g_build_filename(folder, name, NULL), *whole = g_canonicalize_filename(target, NULL);
    assert_int_equal(symlink(whole, link), 0);
}

/* Returns what the script prints. */
static char *run_beside_build(const char *folder, const char *script)
{
    link_to(folder, "build", RTS_BUILD);
    link_to(folder, "subjects", "subjects");
    return output_in(folder, RTS_WORDS("sh", "-euc", script));
}

static void assert_reports_on(const char *folder, const char *subject)
{
    g_autofree char *report = read_file(folder, "out/tutorial/out/mine/report.html");
    assert_contains(report, subject);
}

static void the_tutorial_runs(G_GNUC_UNUSED void **state)
{
    skip_without("cmake");
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autofree char *page = read_file("docs", "tutorial.md"), *script = code_blocks(page, "sh");
    g_autofree char *printed = run_beside_build(folder, script), *settings = code_blocks(page, "ini");
    assert_contains(printed, "16 tests, 12 versions");
    assert_prints(folder, "grep -v ^repository out/tutorial/dates/subject.conf", settings);
    assert_prints(folder, "cat out/tutorial/rerun.txt", "calendar/centuries\ncalendar/weekdays\n");
    assert_reports_on(folder, "dates");
}

static void the_released_tutorial_still_runs(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autofree char *script = read_file("tests/data", "tutorial-0.1.0.sh"), *printed = run_beside_build(folder, script);
    assert_contains(printed, "6 versions");
    assert_reports_on(folder, "tabulate");
    g_autofree char *rerun = read_file(folder, "out/tutorial/rerun.txt");
    g_auto(GStrv) selected = g_strsplit(rerun, "\n", -1);
    assert_in_range(g_strv_length(selected), 2, 150);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tutorial_runs),
                                       cmocka_unit_test(the_released_tutorial_still_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
