/* A profile that is carried over to a version equals the one that probing this version gives. */
#include "harness/probes/profiler.h"
#include "techniques/compare/carry.h"
#include "tests/support/generator.h"
#include "tests/support/selection.h"
#include "tests/support/subjects.h"

enum { VERSIONS = 8, TESTS = 40 };

static void assert_same_but(const RtsTestSet *carried, const RtsTestSet *fresh, const RtsTestSet *afresh)
{
    g_autoptr(RtsTestSet) expected = rts_test_set_copy(fresh);
    rts_test_set_remove_all(expected, afresh);
    g_autofree char *left = describe_tests(carried), *right = describe_tests(expected);
    assert_string_equal(left, right);
}

static void assert_same_facts(const GArray *carried, const GArray *fresh, const RtsTestSet *afresh)
{
    guint next = 0;
    for (guint i = 0; i < fresh->len; i++) {
        const RtsFact *fact = &g_array_index(fresh, RtsFact, i);
        if (rts_test_set_count_common(fact->tests, afresh) == rts_test_set_count(fact->tests))
            continue;
        assert_true(next < carried->len);
        const RtsFact *other = &g_array_index(carried, RtsFact, next++);
        assert_int_equal(other->site, fact->site);
        assert_int_equal(other->detail, fact->detail);
        assert_same_but(other->tests, fact->tests, afresh);
    }
    assert_int_equal(next, carried->len);
}

/* The version's pool is the base's in reverse. Returns how many tests were carried through a changed function. */
static guint check_version(const char *folder, const RtsRecord *record, const RtsVersion *version)
{
    g_autofree char *script = g_strdup_printf(
        "rm -rf own; mkdir own; cp subject.conf own; cp -r versions/%s own/src; tac pool.txt > own/pool.txt",
        version->name);
    g_free(shell_in(folder, script));
    g_autofree char *own_folder = g_build_filename(folder, "own", NULL);
    g_autoptr(RtsRecord) own = record_of(own_folder);
    guint counterparts[TESTS];
    for (guint test = 0; test < TESTS; test++)
        counterparts[test] = test == 0 ? RTS_NONE : TESTS - 1 - test;
    g_autoptr(RtsTestSet) afresh = rts_test_set_new(TESTS);
    const RtsChange change = {record->base, version->program, record->profile, TESTS};
    g_autoptr(RtsProfile) carried = rts_profile_carry(&change, counterparts, afresh);
    assert_true(rts_test_set_contains(afresh, TESTS - 1));
    assert_int_equal(carried->edges->len, own->profile->edges->len);
    for (guint edge = 0; edge < carried->edges->len; edge++)
        assert_same_but(carried->edges->pdata[edge], own->profile->edges->pdata[edge], afresh);
    assert_same_facts(carried->pairs, own->profile->pairs, afresh);
    assert_same_facts(carried->values, own->profile->values, afresh);
    assert_same_but(carried->crashed, own->profile->crashed, afresh);
    g_autoptr(RtsTestSet) entering = selection_of(record, version, "function");
    guint count = 0;
    for (guint test = 1; test < TESTS; test++)
        count += rts_test_set_contains(entering, test) && !rts_test_set_contains(afresh, counterparts[test]);
    return count;
}

static void carried_profiles_equal_fresh_ones(void **state)
{
    guint through_changes = 0;
    for (guint seed = 1; seed <= *(const guint *)*state; seed++) {
        g_autoptr(RtsScratch) folder = scratch_new();
        generate_subject_of(ONE_FILE, folder, seed, VERSIONS, TESTS);
        g_autoptr(RtsRecord) record = record_of(folder);
        for (guint i = 0; i < record->versions->len; i++)
            through_changes += check_version(folder, record, record->versions->pdata[i]);
    }
    assert_true(through_changes > 10);
}

static void only_changed_units_are_parsed_again(G_GNUC_UNUSED void **state)
{
    g_auto(Built) built =
        built_in(scratch_with(RTS_WORDS("src/a.c", "int a(int n) { return n; }\n", "src/main.c",
                                        "int a(int);\nint main(int n, char **v) { return a(n) - 1; }\n",
                                        "versions/v1/a.c", "int a(int n) { if (n > 9) n--; return n; }\n")));
    g_autoptr(RtsBuild) commit = build_version(&built, "v1");
    g_autoptr(RtsParsedBase) parsed = rts_parsed_base_new(built.base, TRUE, RTS_JOBS(1), NULL);
    const gconstpointer kept = parsed->units->pdata[1];
    const guint scale = parsed->scale, edges = parsed->ends[RTS_SITE_EDGE];
    assert_null(rts_parsed_base_find(parsed, commit->units->pdata[0]));
    assert_true(rts_parsed_base_advance(parsed, commit, RTS_JOBS(1), NULL));
    assert_ptr_equal(rts_parsed_base_find(parsed, commit->units->pdata[1]), kept);
    assert_non_null(rts_parsed_base_find(parsed, commit->units->pdata[0]));
    assert_int_equal(parsed->scale, scale);
    assert_true(parsed->ends[RTS_SITE_EDGE] > edges + 4); /* the unit that grew moved, and the other did not */
}

/* An argument is the number of random programs. */
int main(int argc, char **argv)
{
    guint programs = argc > 1 ? (guint)g_ascii_strtoull(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(carried_profiles_equal_fresh_ones, &programs),
        cmocka_unit_test(only_changed_units_are_parsed_again),
    };
    return cmocka_run_group_tests_name("carry", tests, NULL, NULL);
}
