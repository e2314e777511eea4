/* Unit-test programs are split into their cases, and safe selection is right and sharp for those. */
#include "harness/record/chain.h"
#include "tests/support/selection.h"
#include "tests/support/subjects.h"

#define FRAMEWORKS "tests/data/frameworks"
#define HALF_IS_WRONG "sed -i 's|n / 2|n / 4|' numbers.c"

/* A registration is copied with a mark, and the copy then gets the new case's name. */
static const char add_a_case_to_each[] =
    "sed -i 's/^int main/static void extra() {}\\n&/' with_cmocka.c with_unity.c dependent.c;"
    "sed -i 's/^int main/START_TEST(extra) {} END_TEST\\n&/' with_check.c;"
    "sed -Ei 's/.*(_unit_test|RUN_TEST|_add_test).*(halves|first).*/&\\n@&/' *.c;"
    "sed -Ei '/^@/s/halves|first/extra/; s/^@//' *.c";

/* One case loses its setup, and another moves above a statement that it needs. */
static const char rewire[] = "sed -i 's/_setup(prepared, prepare)/(prepared)/' with_cmocka.c;"
                             "sed -i '/RUN_TEST(halves/d; s/RUN_TEST(adds);/& RUN_TEST(halves);/' with_unity.c";

/* Each version is a name and then a script that edits a copy of the sources. */
static RtsScratch *subject_with(const char *settings, const char *const *versions)
{
    RtsScratch *folder = scratch_new();
    g_autofree char *sources = g_build_filename(folder, "src", NULL);
    assert_true(rts_tree_copy(FRAMEWORKS, sources, NULL));
    g_autofree char *text = g_strconcat("[subject]\noracle = verdict\nprogram = prog\n", settings, NULL);
    write_file(folder, "subject.conf", text);
    for (; *versions != NULL; versions += 2) {
        g_autofree char *script = g_strdup_printf("mkdir -p versions; cp -r src versions/%s; cd versions/%s; %s",
                                                  versions[0], versions[0], versions[1]);
        g_free(shell_in(folder, script));
    }
    return folder;
}

static void skip_without_library(const char *name)
{
    Ran *ran = run_in(NULL, RTS_WORDS("pkg-config", "--exists", name));
    const int status = ran->status;
    ran_free(ran);
    if (status != 0)
        skip();
}

static void assert_names(const RtsRecord *record, const RtsTestSet *tests, const char *expected)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint test = 0; test < record->pool_size; test++)
        if (tests == NULL || rts_test_set_contains(tests, test))
            g_string_append_printf(names, "%s%s", names->len > 0 ? " " : "",
                                   (const char *)record->test_names->pdata[test]);
    assert_string_equal(names->str, expected);
}

static void assert_version(const RtsRecord *record, const char *name, const char *revealing, const char *selected)
{
    const RtsVersion *version = version_named(record, name);
    g_autoptr(RtsTestSet) safe = selection_of(record, version, "safe");
    assert_names(record, version->revealing, revealing);
    assert_names(record, safe, selected);
    assert_null(check_inclusions(record, version));
}

static void cases_of_c_frameworks_are_tests(G_GNUC_UNUSED void **state)
{
    skip_without_library("check");
    g_autoptr(RtsScratch) folder = subject_with(
        "build = cc -w with_cmocka.c numbers.c -lcmocka -o prog && cc -w dependent.c -lcmocka -o dependent && "
        "cc -w with_check.c numbers.c $(pkg-config --libs check) -o check && cc with_unity.c unity.c numbers.c -o "
        "unity\n"
        "list-tests = printf '#name %s\\n${PROGRAM%%/*}/%s\\n' cmocka prog dependent dependent check check unity "
        "unity\n",
        RTS_WORDS("product", HALF_IS_WRONG, "longer", "sed -i 's|.*EDIT.*|half(1);\\n&|' with_*.c", "added",
                  add_a_case_to_each, "rewired", rewire, "nested",
                  "sed -i 's/RUN_TEST(nothing);/& RUN_TEST(wrong);/' with_unity.c", "crashing",
                  "sed -i 's/eight = 8;/__builtin_trap();/' with_unity.c"));
    g_autoptr(RtsRecord) record = record_of(folder);
    assert_names(record, NULL,
                 "cmocka/adds cmocka/halves cmocka/prepared cmocka/broken dependent check/adds check/halves "
                 "unity/adds unity/halves unity/doubles");
    assert_names(record, record->failing, "cmocka/broken");
    assert_version(record, "product", "cmocka/halves check/halves unity/halves",
                   "cmocka/halves check/halves unity/halves");
    assert_version(record, "longer", "", "cmocka/adds check/adds unity/adds");
    assert_version(record, "added", "", "dependent");
    assert_version(record, "rewired", "cmocka/prepared unity/halves", "cmocka/prepared unity/halves");
    assert_version(record, "nested", "unity/doubles", "unity/adds unity/halves unity/doubles");
    assert_version(record, "crashing", "unity/adds unity/halves unity/doubles",
                   "unity/adds unity/halves unity/doubles");
    assert_prints(folder, "rtslab select . added --format names",
                  "cmocka/extra\ndependent\ncheck/extra\nunity/extra\n");
    g_autofree char *command = shell_in(folder, "rtslab select . product --format command");
    assert_contains(command, "CK_RUN_CASE=core");
    assert_null(strstr(command, "LD_PRELOAD"));
}

/* The lines that a case prints are no output of its own, and a renamed file keeps its identity from then on. */
static void a_chain_is_not_misled_by_moved_lines_or_files(G_GNUC_UNUSED void **state)
{
    static const char history[] = "cd src; git init -q; save() { git add -A; git -c user.name=t -c "
                                  "user.email=t@example.org commit -qm $1; git tag $1; }\n"
                                  "save start; sed -i 's|.*EDIT.*|half(1);\\n&|' with_unity.c; save longer; mv unity.c "
                                  "unit.c; save renamed\n" HALF_IS_WRONG "; save product";
    static const char *const expected[][2] = {
        {"", "unity/adds"}, {"", ""}, {"unity/halves", "unity/adds unity/halves"}};
    g_autoptr(RtsScratch) folder = subject_with(
        "build = cc with_unity.c unit*.c numbers.c -o prog\nlist-tests = printf '#name unity\\n$PROGRAM\\n'\n"
        "commits = start..product\n",
        (const char *const[]){NULL});
    g_free(shell_in(folder, history));
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsChain) chain =
        rts_chain_open(folder, 0, &(RtsLoadOptions){.jobs = RTS_JOBS(2), .parts = RTS_PROFILE_ALL}, &error);
    assert_no_error(error);
    for (guint i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_true(rts_chain_step(chain, NULL));
        assert_version(rts_chain_record(chain), rts_chain_commit(chain)->name, expected[i][0], expected[i][1]);
    }
}

/* The C++ is compiled just once, since that is slow. */
static void a_c_library_is_tested_from_googletest(G_GNUC_UNUSED void **state)
{
    skip_without("g++");
    skip_without_library("gtest");
    g_autoptr(RtsScratch) folder = subject_with("build = cc -shared -fPIC numbers.c -o libnumbers.so && g++ cases.o "
                                                "-L. -lnumbers -lgtest_main -lgtest -o prog\n"
                                                "list-tests = printf '#name all\\n$PROGRAM\\n'\n",
                                                RTS_WORDS("product", HALF_IS_WRONG));
    g_free(shell_in(folder, "g++ -c src/with_googletest.cc -o src/cases.o"));
    g_autoptr(RtsRecord) record = record_of(folder);
    assert_names(record, NULL, "all/Numbers.Adds all/Numbers.Halves");
    assert_version(record, "product", "all/Numbers.Halves", "all/Numbers.Halves");
    g_autofree char *command = shell_in(folder, "rtslab select . product --format command");
    assert_contains(command, "GTEST_FILTER=Numbers.Halves");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cases_of_c_frameworks_are_tests),
        cmocka_unit_test(a_chain_is_not_misled_by_moved_lines_or_files),
        cmocka_unit_test(a_c_library_is_tested_from_googletest),
    };
    return cmocka_run_group_tests_name("frameworks", tests, NULL, NULL);
}
