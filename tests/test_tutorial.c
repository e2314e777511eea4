/* Runs the commands of docs/tutorial.md, in a folder that looks like the checkout. */
#include <unistd.h>

#include "tests/support/support.h"

static char *commands_of(const char *page)
{
    g_auto(GStrv) parts = g_strsplit(page, "```", -1);
    GString *script = g_string_new("set -eu\n");
    for (guint i = 0; parts[i] != NULL; i++)
        if (i % 2 == 1 && g_str_has_prefix(parts[i], "sh\n"))
            g_string_append(script, parts[i] + strlen("sh\n"));
    return g_string_free(script, FALSE);
}

static void link_to(const char *folder, const char *name, const char *target)
{
    g_autofree char *link = g_build_filename(folder, name, NULL), *whole = g_canonicalize_filename(target, NULL);
    assert_int_equal(symlink(whole, link), 0);
}

static void the_tutorial_leads_to_a_report_and_a_selection(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    link_to(folder, "build", RTS_BUILD);
    link_to(folder, "subjects", "subjects");
    g_autofree char *page = read_file("docs", "tutorial.md"), *script = commands_of(page);
    g_autofree char *printed = output_in(folder, RTS_WORDS("sh", "-c", script));
    assert_contains(printed, "6 versions");
    g_autofree char *report = read_file(folder, "out/tutorial/out/mine/report.html");
    assert_contains(report, "tabulate");
    g_autofree char *rerun = read_file(folder, "out/tutorial/rerun.txt");
    g_auto(GStrv) selected = g_strsplit(rerun, "\n", -1);
    assert_in_range(g_strv_length(selected), 2, 150);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tutorial_leads_to_a_report_and_a_selection)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
