/*
 * Each folder in tests/cases is a subject. A line of its expected.txt has a version, then a technique or `revealing`
 * with the tests worked out from the source, or `changed-edges` with their number.
 */
#include "core/text.h"
#include "techniques/findings.h"
#include "tests/support/selection.h"

#define CASES "tests/cases"

static char *actual_result(const RtsRecord *record, const RtsVersion *version, const char *what)
{
    if (g_str_equal(what, "revealing"))
        return describe_tests(version->revealing);
    if (g_str_equal(what, "changed-edges")) {
        const RtsChange change = {record->base, version->program, record->profile, record->pool_size};
        g_autoptr(RtsFindings) findings = rts_technique_analyse("minimization", &change);
        return g_strdup_printf("%u", findings->places->len);
    }
    g_autoptr(RtsTestSet) selected = selection_of(record, version, what);
    return describe_tests(selected);
}

static void check_case(void **state)
{
    g_autofree char *folder = g_build_filename(CASES, *state, NULL);
    g_autofree char *path = g_build_filename(folder, "expected.txt", NULL);
    g_auto(GStrv) lines = rts_text_read_lines(path, NULL);
    assert_true(lines != NULL && lines[0] != NULL);
    g_autoptr(RtsRecord) record = record_of(folder);
    g_autoptr(GString) faults = g_string_new(NULL);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", 3);
        g_autofree char *actual = actual_result(record, version_named(record, words[0]), words[1]);
        if (!g_str_equal(actual, words[2] != NULL ? words[2] : ""))
            g_string_append_printf(faults, "expected '%s', got '%s'\n", *line, actual);
    }
    for (guint i = 0; i < record->versions->len; i++) {
        g_autofree char *fault = check_inclusions(record, record->versions->pdata[i]);
        if (fault != NULL)
            g_string_append_printf(faults, "%s\n", fault);
    }
    assert_string_equal(faults->str, "");
    assert_int_equal(rts_test_set_count(record->profile->unsure), 0);
}

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) names = rts_folder_list(CASES, NULL);
    if (names == NULL || names->len == 0)
        return 1;
    g_autofree struct CMUnitTest *tests = g_new0(struct CMUnitTest, names->len);
    for (guint i = 0; i < names->len; i++)
        tests[i] = (struct CMUnitTest){names->pdata[i], check_case, .initial_state = names->pdata[i]};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests("cases", tests, names->len, NULL, NULL);
}
