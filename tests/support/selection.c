#include "tests/support/selection.h"

#include "harness/record/load.h"
#include "techniques/technique.h"

RtsRecord *record_of(const char *folder)
{
    g_autoptr(GError) error = NULL;
    RtsRecord *record =
        rts_record_load(folder, &(RtsLoadOptions){.jobs = RTS_JOBS(2), .parts = RTS_PROFILE_ALL}, &error);
    assert_no_error(error);
    return record;
}

const RtsVersion *version_named(const RtsRecord *record, const char *name)
{
    for (guint i = 0; i < record->versions->len; i++)
        if (g_str_equal(((const RtsVersion *)record->versions->pdata[i])->name, name))
            return record->versions->pdata[i];
    fail_msg("%s has no version %s", record->name, name);
    return NULL;
}

RtsTestSet *selection_of(const RtsRecord *record, const RtsVersion *version, const char *technique)
{
    assert_non_null(rts_technique_find(technique, NULL));
    const RtsChange change = {record->base, version->program, record->profile, record->pool_size};
    g_autoptr(RtsFindings) findings = rts_technique_analyse(technique, &change);
    g_autoptr(gsl_rng) random = rts_random_new(1, technique, NULL);
    return rts_technique_select_from_pool(findings, random);
}

char *describe_tests(const RtsTestSet *tests)
{
    if (rts_test_set_count(tests) == tests->pool_size)
        return g_strdup("all");
    GString *text = g_string_new(NULL);
    for (guint test = 0; test < tests->pool_size; test++)
        if (rts_test_set_contains(tests, test))
            g_string_append_printf(text, "%s%u", text->len > 0 ? " " : "", test + 1);
    return g_string_free(text, FALSE);
}

/* NULL if `larger` has all of `smaller`. */
static char *describe_lack(const RtsRecord *record, const RtsVersion *version, const char *larger, const char *smaller)
{
    g_autoptr(RtsTestSet) lacking =
        smaller != NULL ? selection_of(record, version, smaller) : rts_test_set_copy(version->revealing);
    g_autoptr(RtsTestSet) selected = selection_of(record, version, larger);
    rts_test_set_remove_all(lacking, selected);
    if (rts_test_set_count(lacking) == 0)
        return NULL;
    g_autofree char *tests = describe_tests(lacking);
    return g_strdup_printf("%s %s: %s lacks %s tests: %s", record->name, version->name, larger,
                           smaller != NULL ? smaller : "revealing", tests);
}

char *check_inclusions(const RtsRecord *record, const RtsVersion *version)
{
    static const char *const chain[] = {"safe-fine", "safe", "function", "file"};
    char *fault = NULL;
    for (const RtsTechnique *const *row = rts_techniques(); fault == NULL && *row != NULL; row++)
        if ((*row)->safe)
            fault = describe_lack(record, version, (*row)->name, NULL);
    for (guint i = 1; fault == NULL && i < G_N_ELEMENTS(chain); i++)
        fault = describe_lack(record, version, chain[i], chain[i - 1]);
    return fault;
}
