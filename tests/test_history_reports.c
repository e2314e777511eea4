/* Test reports: the names and verdicts that they give, and running what is selected from them with the real runners. */
#include "tests/support/histories.h"
#include "tests/support/subjects.h"

#define SUITE(attributes, body) "<testsuite " attributes ">" body "</testsuite>"
#define CASE(attributes, body) "<testcase " attributes ">" body "</testcase>"

/* Runs a script in which `rtslab` is ours, and compares what it prints. */
static void assert_script(const char *folder, const char *script, const char *expected)
{
    g_autofree char *build = g_canonicalize_filename(RTS_BUILD, NULL);
    g_autofree char *whole = g_strconcat("PATH=$0:$PATH; set -e\n", script, NULL);
    g_autofree char *printed = output_in(folder, RTS_WORDS("sh", "-c", whole, build));
    assert_string_equal(printed, expected);
}

/* The files are 1.EXTENSION, 2.EXTENSION and so on, a session each. */
static void expect_rows(const char *extension, const char *const *texts, const char *rows)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    for (guint i = 0; texts[i] != NULL; i++) {
        g_autofree char *name = g_strdup_printf("%u.%s", i + 1, extension);
        write_file(folder, name, texts[i]);
    }
    assert_script(folder, "rtslab history export * > .csv; tail -n +2 .csv", rows);
}

static void a_test_has_one_name_whether_it_passes_or_fails(G_GNUC_UNUSED void **state)
{
    expect_rows("tap", RTS_WORDS("1..1\nok 1 /list/new\n", "1..1\nnot ok 1 /list/new - got 3\nBail out!\n"),
                "/list/new,P,F\n");
    expect_rows(
        "tap",
        RTS_WORDS("ok 1 - a.c:core:sum: Passed\n1..1\n", "not ok 1 - helper.c:core:sum: no # skip\nok 7\n1..1\n"),
        "core.sum,P,F\n");
    expect_rows(
        "tap", RTS_WORDS("1..2\nok 1 reads in 3ms\nok 2 - x - y\n", "1..2\nnot ok 1 reads in 41ms\nnot ok 2 - x - y\n"),
        "reads,P,F\nx - y,P,F\n");
    expect_rows("tap", RTS_WORDS("1..3\nok 3\nnot ok 1\nok 2\n"), "1,F\n2,P\n3,P\n");
    expect_rows("xml",
                RTS_WORDS(SUITE("name='p.t'", CASE("name='1 old' classname='p.t'", "")),
                          SUITE("name='p.t'", CASE("name='1 new' classname='p.t'", "")
                                                  CASE("name='2 old' classname='p.t'", "<failure/>"))),
                "p.t.new,X,P\np.t.old,P,F\n");
}

static void namesakes_in_two_suites_stay_apart(G_GNUC_UNUSED void **state)
{
    expect_rows("xml",
                RTS_WORDS(SUITE("name='add'", CASE("name='works' classname='test'", "")),
                          SUITE("name='add'", CASE("name='works' classname='test'", "") SUITE(
                                                  "name='in'", CASE("name='works' classname='test'", "<failure/>")))),
                "add.in.works,X,F\nadd.works,P,P\n");
    expect_rows("xml",
                RTS_WORDS(SUITE("name='arm'", CASE("name='t' classname='C'", ""))
                              SUITE("name='x86'", CASE("name='t' classname='C'", "<error/>"))),
                "arm.C.t,P\nx86.C.t,F\n");
}

static void only_a_tolerated_failure_is_skipped(G_GNUC_UNUSED void **state)
{
    expect_rows("xml",
                RTS_WORDS(SUITE("failures='3'",
                                CASE("name='a'", "<skipped message='TEST_CASE tagged with !mayfail'/><failure/>")
                                    CASE("name='b'", "<skipped type='todo'/><failure/>")
                                        CASE("name='c'", "<skipped/><failure/>"))),
                "a,0\nb,0\nc,F\n");
    expect_rows("xml", RTS_WORDS(SUITE("errors='1'", CASE("name='a'", "<flakyError/>"))), "a,P\n");
}

/* It passes again, rather than staying null, once its tests run without it. */
static void a_failure_outside_any_test_is_kept(G_GNUC_UNUSED void **state)
{
    expect_rows("xml",
                RTS_WORDS(SUITE("name='db' errors='1'", ""), SUITE("name='db'", CASE("name='a'", "")),
                          SUITE("name='db'", CASE("name='a'", "") "<error/>"),
                          SUITE("name='db'", CASE("name=''", "<failure/>"))),
                "db.(outside any test),F,P,F,F\ndb.a,X,P,P,X\n");
    expect_rows(
        "tap",
        RTS_WORDS("1..2\nok 1 a\n", "ok 1 a\n", "1..1\nok 1 a\n", "1..1\nok 1 a\nBail out! no disk\n", "Bail out!\n"),
        "(outside any test),F,F,P,F,F\na,P,P,P,P,X\n");
}

static void a_faulty_file_costs_only_itself(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "1/good.xml", "<?xml version='1.0' encoding='windows-1252'?>" SUITE("", CASE("name='\x80'", "") CASE("", "")),
        "1/cut.xml", "<testsuite>\n<testca", "1/empty.xml", "", "1/nunit.xml", "<test-run/>", "1/crashed.tap", "",
        "1/script.tap", "#!/bin/sh\necho 1..0\n", "1/odd.xml", "<?xml version='1.0' encoding='martian'?><testsuite/>",
        "2.xml", ""));
    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "history", "export", "1", "2.xml"));
    assert_string_equal(ran->out, "test,1\ncrashed,F\n€,P\n");
    for (const char *const *said = RTS_WORDS("good.xml:1: a test has no name", "cut.xml:2: faulty XML: it is cut short",
                                             "empty.xml: holds no test", "<test-run>", "script.tap: is a script",
                                             "cannot be read as 'martian'", "2.xml: holds no test");
         *said != NULL; said++)
        assert_contains(ran->err, *said);
    assert_history_fails(folder, 1, "holds no test result", "export", "2.xml");
    assert_history_fails(folder, 1, "cut short", "export", "1/cut.xml");
}

static void totals_are_no_tests(G_GNUC_UNUSED void **state)
{
    expect_rows("csv", RTS_WORDS("Name,Cycle,Verdict\nsum,1,0\ncount,2,1\nsum,2,\nTotal,5,1\nAverage,,\n"),
                "count,X,F\nsum,P,0\n");
    expect_rows("csv", RTS_WORDS("test,1,2,Total\nsum,P,F,1\nTotal,0,1,1\n"), "sum,P,F\n");
}

static void cmockas_two_forms_agree(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "unit.c",
        "#include <setjmp.h>\n#include <stdarg.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <cmocka.h>\n"
        "static int refuse(void **state) { return 1; }\nstatic void a(void **state) {}\nstatic void b(void **state) "
        "{}\n"
        "int main(void) { const struct CMUnitTest t[] = {cmocka_unit_test(a), cmocka_unit_test_setup(b, refuse)};\n"
        "cmocka_run_group_tests_name(\"db\", t, refuse, NULL); return cmocka_run_group_tests(t, NULL, NULL); }\n"));
    assert_script(
        folder,
        "cc unit.c -o unit -lcmocka; mkdir 1 2\n"
        "CMOCKA_MESSAGE_OUTPUT=tap ./unit > 1/unit.tap || CMOCKA_MESSAGE_OUTPUT=xml ./unit > 2/unit.xml || :\n"
        "rtslab history import h.db 1 2 > log; rtslab history export h.db\n"
        "rtslab history select h.db --share 1 --format command | sh > log 2>&1 || grep -c 'OK.*\\ba$' log",
        "test,1,2\nunit,F,F\nunit/a,P,P\nunit/b,F,F\n1\n");
}

static void cases_run_through_their_frameworks_filter(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "1/sums.xml",
        "<testsuites name='AllTests'>" SUITE("name='S'", CASE("name='a' classname='S'", "<failure/>")
                                                             CASE("name='b' classname='S'", "")) "</testsuites>",
        "1/sums_1.xml",
        "<testsuites name='AllTests'>" SUITE("name='I/P'",
                                             CASE("name='x/0' classname='I/P'", "<failure/>")) "</testsuites>",
        "1/it's.xml",
        "<testsuites><suite><test result='error'><id>t</id><description>core</description></test></suite></testsuites>",
        "sums", "echo $GTEST_FILTER", "it's", "echo $CK_RUN_CASE"));
    assert_script(folder,
                  "chmod +x sums it*; rtslab history import h.db 1 > log\n"
                  "rtslab history select h.db --share 0.75 | LC_ALL=C sort\n"
                  "rtslab history select h.db --share 0.75 --format command | sh",
                  "it's/t\nsums/I/P.x/0\nsums/S.a\ncore\nI/P.x/0:S.a\n");
}

static void ctest_fails_what_it_cannot_start_and_runs_what_is_selected(G_GNUC_UNUSED void **state)
{
    skip_without("ctest");
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "CTestTestfile.cmake", "add_test(a/b true)\nadd_test(a true)\nadd_test(skip false)\nadd_test(lost true)\n"
                               "set_tests_properties(skip PROPERTIES SKIP_RETURN_CODE 1)\n"
                               "set_tests_properties(lost PROPERTIES WORKING_DIRECTORY /no/such/folder)\n"));
    assert_script(folder,
                  "ctest --output-junit 1.xml > log 2>&1 || rtslab history import h.db 1.xml > log\n"
                  "rtslab history export h.db; printf 'a\\nnew\\n' > list\n"
                  "rtslab history select h.db --share 1 --tests list --format command 2> err | sh | grep -c Passed\n"
                  "grep -o '1 of its 2 names match nothing' err",
                  "test,1\na,P\na/b,P\nlost,F\nskip,0\n1\n1 of its 2 names match nothing\n");
}

static void mesons_tests_have_the_names_that_it_takes(G_GNUC_UNUSED void **state)
{
    skip_without("meson");
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "meson.build",
        "project('my.project')\nsh = find_program('sh')\ntest('plain', sh, args: ['-c', ':'], suite: 'unit')\n"
        "test('surprise', sh, args: ['-c', ':'], should_fail: true)\n"
        "test('tap', sh, args: ['-c', 'echo 1..1; echo ok 1 first; exit 3'], protocol: 'tap')\n"));
    assert_script(
        folder,
        "meson setup b > log; cd b; meson test > log || rtslab history import h.db meson-logs --session 1 > log\n"
        "rtslab history export h.db; meson test --list > list\n"
        "rtslab history select h.db --share 0.5 --tests list --format command 2> err | sh > log ||\n"
        "rtslab history export meson-logs; grep -c warning err || :",
        "test,1\nplain,P\nsurprise,F\ntap,F\ntap/first,P\ntest,meson-logs\nsurprise,F\ntap,F\ntap/first,P\n0\n");
}

static void automakes_tests_are_named_from_the_top_of_the_build(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("b/config.status", "", "b/t/one.trs", ":test-result: FAIL\n", "h.csv", "test,1\nx,P\n"));
    assert_script(folder,
                  "rtslab history select b/t --share 1; rtslab history select b/t/one.trs --share 1 --format command | "
                  "grep -c TEST_LOGS",
                  "t/one\n1\n");
    assert_history_fails(folder, 2, "give --runner", "select", "h.csv", "--share", "1", "--format", "command");
    assert_history_prints(folder, "true\n", "select", "h.csv", "--share", "0", "--format", "command");
}

static void an_import_brings_format_1_up_to_date(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("12/unit.tap", "1..1\nnot ok 1 a\n", "list", "unit\n", "unit", "echo ran"));
    g_free(output_in(NULL, RTS_WORDS("cp", "tests/data/history/format-1.db", folder)));
    assert_script(
        folder,
        "chmod +wx *; rtslab history export format-1.db > before; rtslab history import format-1.db 12 > log\n"
        "rtslab history export format-1.db | grep -v ^unit | sed 's/,[^,]*$//' | cmp - before\n"
        "rtslab history select format-1.db --share 1 --tests list --format command | sh",
        "ran\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_test_has_one_name_whether_it_passes_or_fails),
        cmocka_unit_test(namesakes_in_two_suites_stay_apart),
        cmocka_unit_test(only_a_tolerated_failure_is_skipped),
        cmocka_unit_test(a_failure_outside_any_test_is_kept),
        cmocka_unit_test(a_faulty_file_costs_only_itself),
        cmocka_unit_test(totals_are_no_tests),
        cmocka_unit_test(cmockas_two_forms_agree),
        cmocka_unit_test(cases_run_through_their_frameworks_filter),
        cmocka_unit_test(ctest_fails_what_it_cannot_start_and_runs_what_is_selected),
        cmocka_unit_test(mesons_tests_have_the_names_that_it_takes),
        cmocka_unit_test(automakes_tests_are_named_from_the_top_of_the_build),
        cmocka_unit_test(an_import_brings_format_1_up_to_date),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
