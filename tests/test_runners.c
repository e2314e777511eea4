/* A project's own tests: our pools and verdicts against those of the real runners, and what `select` makes of them. */
#include "tests/support/selection.h"
#include "tests/support/subjects.h"

#define ACT "tests/data/runners"
#define BREAK "echo '#define VERSION 1' > version.h"

/* A folder with the project in p/, without the files that match `unwanted`. */
static RtsScratch *act_without(const char *unwanted)
{
    RtsScratch *folder = scratch_new();
    g_autofree char *project = g_build_filename(folder, "p", NULL), *script = g_strconcat("rm ", unwanted, NULL);
    assert_true(rts_tree_copy(ACT, project, NULL));
    g_free(shell_in(project, script));
    return folder;
}

static char *sorted_names(const RtsRecord *record, const RtsTestSet *tests)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint test = 0; test < record->pool_size; test++)
        if (tests == NULL || rts_test_set_contains(tests, test))
            g_ptr_array_add(names, record->test_names->pdata[test]);
    g_ptr_array_add(names, NULL);
    g_autofree char *lines = g_strjoinv("\n", (GStrv)names->pdata);
    return output_in(NULL, RTS_WORDS("sh", "-c", "echo \"$0\" | sort", lines));
}

/* `run` builds and tests the project in its folder, and prints a line "NAME pass|skip|fail" for each test. */
static void assert_agrees_with_runner(const char *folder, const char *run)
{
    g_autofree char *script = g_strdup_printf(
        "rtslab subject new p s; mkdir s/versions/v; (cd s/versions/v; " BREAK "); cp -a p base; cp -a p version;"
        "(cd base; %s) | sort > base.txt; (cd version; " BREAK "; %s) | sort > version.txt",
        run, run);
    g_free(shell_in(folder, script));
    g_autofree char *subject = g_build_filename(folder, "s", NULL);
    g_autoptr(RtsRecord) record = record_of(subject);
    const RtsVersion *version = record->versions->pdata[0];
    const struct {
        const RtsTestSet *tests;
        const char *script;
    } sets[] = {
        {NULL, "cut -d' ' -f1 base.txt | sort"},
        {record->failing, "sed -n 's/ fail$//p' base.txt | sort"},
        {version->revealing, "join base.txt version.txt | sed -n 's/ pass fail$//p' | sort"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(sets); i++) {
        g_autofree char *names = sorted_names(record, sets[i].tests);
        assert_prints(folder, sets[i].script, names);
    }
    assert_true(rts_test_set_count(version->revealing) > 4);
    assert_null(check_inclusions(record, version));
    g_autofree char *command = shell_in(folder, "rtslab select s v --format command");
    g_autofree char *there = g_build_filename(folder, "version", NULL);
    g_autoptr(Ran) ran = run_in(there, RTS_WORDS("sh", "-c", command));
    assert_int_equal(ran->status, 1);
    assert_contains(ran->out, "variable");
}

static void verdicts_are_those_of_ctest(G_GNUC_UNUSED void **state)
{
    skip_without("cmake");
    g_autoptr(RtsScratch) folder = act_without("meson.build configure.ac");
    assert_agrees_with_runner(folder, "cmake -B _build -DACT_WITH_TESTS=ON >&2; cd _build; make >&2; ctest | sed -En '"
                                      "/Disabled/d; s/.*Test +#[0-9]+: ([^ ]+) /\\1 /; T; s/ .*Passed.*/ pass/p; t;"
                                      "s/ .*Skipped.*/ skip/p; t; s/ .*/ fail/p'");
}

static void verdicts_are_those_of_meson(G_GNUC_UNUSED void **state)
{
    skip_without("meson");
    g_autoptr(RtsScratch) folder = act_without("CMakeLists.txt configure.ac");
    assert_agrees_with_runner(folder, "meson setup _build >&2; meson test -C _build >&2 || true; sed -E '"
                                      "s/^\\{\"name\": \"([^\"]*)\".*\"result\": \"([A-Z]*)\".*/\\1 \\2/;"
                                      "s/ (OK|EXPECTEDFAIL)$/ pass/; s/ SKIP$/ skip/; s/ [A-Z]+$/ fail/'"
                                      " _build/meson-logs/testlog*.json");
}

static void verdicts_are_those_of_automake(G_GNUC_UNUSED void **state)
{
    skip_without("automake");
    g_autoptr(RtsScratch) folder = act_without("CMakeLists.txt meson.build");
    g_free(shell_in(folder, "cd p; autoreconf -i"));
    assert_agrees_with_runner(folder, "./configure >&2; make check 2>&1 | sed -En 's/^(PASS|XFAIL): (.*)/\\2 pass/p;"
                                      "s/^SKIP: (.*)/\\1 skip/p; s/^(FAIL|XPASS|ERROR): (.*)/\\2 fail/p'");
}

#define CALLS(function) "int " function "(void);\nint main(void) { return " function "() != 1; }\n"
#define LIBRARY "int one(void) { return 1; }\nint two(void) { return 1; }\nint three(void) { return 1; }\n"

static void a_makefile_gives_the_lines_that_run_tests(G_GNUC_UNUSED void **state)
{
    const char *makefile = "SHELL = /bin/bash\n.SHELLFLAGS = -o pipefail -c\nexport WORD = set\n"
                           "all: lib.o\n"
                           "lib.c: generate\n\t./generate > $@\n"
                           "t_%: t_%.c lib.o\n\t$(CC) $^ -o $@\n\tstrip $@\n"
                           "check: t_one t_two test_three\n\t@echo testing ./t_one\n"
                           "\tfor t in t_one t_two; do ./$$t || exit 1; done\n"
                           "\t./t_two | cat > out.txt\n\ttest -f out.txt -a $$WORD = set\n\t@echo done\n"
                           "test_three: t_three.c lib.o\n\t$(CC) $^ -o three && ./three\n";
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS("p/Makefile", makefile, "p/t_one.c", CALLS("one"), "p/t_two.c", CALLS("two"), "p/t_three.c",
                  CALLS("three"), "p/generate.c",
                  "#include <stdlib.h>\nint main(void) { return system(\"cat lib.in\"); }\n", "p/lib.in", LIBRARY));
    g_free(shell_in(folder, "rtslab subject new p s; cp -r p e"));
    assert_prints(folder, "rtslab select s e -t retest-all -f names", "t_one\nt_two\nt_two | cat > out.txt\nthree\n");
    assert_prints(folder, "rtslab select s e -f command", "true\n");
    assert_prints(folder, "sed -i /two/s/1/0/ e/lib.in; rtslab select s e", "2\n3\n");
    assert_prints(folder, "cp -r e s/versions/v; rtslab subject export s out; cat out/verdicts.csv",
                  "version,test,outcome,by_steps\nv,2,status,0\nv,3,status,0\n");
    assert_prints(folder,
                  "line=$(rtslab select s e -f command); make -C p check >&2; make -i -C e check >&2;"
                  "for tree in p e; do (cd $tree; sh -c \"$line\") && echo passes || echo fails; done",
                  "passes\nfails\n");
}

static void each_version_has_its_own_pool(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "p/main.c", "#include <stdio.h>\nint main(int c, char **v) { return puts(v[1]) < 0 || getchar() < 0; }\n",
        "p/examples.txt", "gone 1\nsame 2\nchanged 3\n", "p/in", "x", "p/list",
        "while read name word; do echo \"#name $name\"; echo \"$word < $PWD/in\"; done < examples.txt"));
    g_free(shell_in(folder,
                    "rtslab subject new p s --list-tests 'sh list'; mkdir s/versions/v;"
                    "printf 'new 0\\nchanged 4\\nsame 2\\n' > s/versions/v/examples.txt; rtslab subject record s r"));
    for (const char *const *subject = RTS_WORDS("s", "r"); *subject != NULL; subject++) {
        g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "select", *subject, "v", "--explain"));
        assert_string_equal(ran->out, "1\n2\n");
        assert_contains(ran->err, "test 1 is new; it is new\ntest 2 is changed; its command or properties changed\n");
    }
    assert_prints(folder, "rtslab subject export r out; cat out/verdicts.csv out/other_changes.csv",
                  "version,test,outcome,by_steps\nv,3,output,0\nversion,test\nv,3\n");
    assert_prints(folder, "line=$(rtslab select s v -f command); cd p; cc main.c; sh -c \"$line\"", "0\n4\n");
}

static void a_listing_command_does_not_fail_silently(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS("src/main.c", "int main(void) { return 0; }\n", "versions/v/main.c", "int main(void) { return 1; }\n",
                  "subject.conf", "[subject]\nbuild = cc main.c\nprogram = a.out\nlist-tests = missing; echo 1\n"));
    g_autoptr(Ran) failed = run_in(folder, RTS_WORDS("rtslab", "select", ".", "v"));
    assert_int_equal(failed->status, 1);
    assert_contains(failed->err, "missing: not found\na command of list-tests failed");
    assert_prints(folder,
                  "sed -i 's/missing;/missing | cat;/' subject.conf; rtslab select . v 2>&1 | sed 's/.*: tests/tests/'",
                  "tests may be missing, since list-tests said: sh: 1: missing: not found\n1\n");
}

/* The manual's own example. */
static void examples_in_a_text_file_are_tests(G_GNUC_UNUSED void **state)
{
    g_autofree char *page = read_file("docs", "runners.md"), *settings = code_blocks(page, "ini");
    const char *source =
        "int getchar(void), putchar(int);\nint main(void) { return getchar() == '*' && putchar('e') < 0; }\n";
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("subject.conf", settings, "src/Makefile", "convert:\n", "src/convert.c", source,
                               "src/test/spec.txt", "example\na\n.\nexample\n*b*\n.\n", "versions/data/test/spec.txt",
                               "new text\nexample\n*a*\n.\nexample\n*b*\n.\n"));
    assert_prints(folder,
                  "mkdir versions/code; sed s/\\'e/\\'f/ src/convert.c > versions/code/convert.c;"
                  "rtslab select . data -f names; rtslab select . code -f names",
                  "< example1\n"
                  "< example1\n< example2\n");
}

static void a_command_keeps_a_pool_line_as_it_is(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS("a 'b'/src/main.c",
                  "#include <stdio.h>\nint main(int c, char **v) { return printf(\"%s%c\", v[1], getchar()) < 0; }\n",
                  "a 'b'/versions/v/README", "", "a 'b'/inputs/in put", "\n", "a 'b'/pool.txt",
                  "'$(x) * `y` \"'\\' < 'in put'\n'' < 'in put'\necho | $PROGRAM $((1 + 1)); rm 'in put'\n"));
    assert_prints(
        folder, "line=$(rtslab select a* v -t retest-all -f command); cc a*/src/main.c; sh -c \"$line\"; ls a*/inputs",
        "$(x) * `y` \"'\n\n2\nin put\n");
}

static void test_code_is_neither_mutated_nor_counted(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("p/Makefile", "test:\n\t$(CC) latest.c tests/a.c -o t\n\t./t\n", "p/latest.c", LIBRARY,
                               "p/tests/a.c", CALLS("one"), "edit/tests/a.c", CALLS("two")));
    assert_prints(folder,
                  "rtslab subject new p s >&2; mv edit s/versions; rtslab subject mutate s --count 9 | cut -f3 |"
                  "cut -d: -f1 | uniq",
                  "latest.c\n");
    g_autofree char *subject = g_build_filename(folder, "s", NULL);
    g_autoptr(RtsRecord) record = record_of(subject);
    assert_int_equal(record->functions, 3);
    assert_int_equal(version_named(record, "edit")->functions_modified, 0);
}

static void tests_are_turned_on_without_a_declared_option(G_GNUC_UNUSED void **state)
{
    skip_without("cmake");
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "p/CMakeLists.txt", "project(p NONE)\nif(ENABLE_TESTS)\nenable_testing()\nadd_test(t true)\nendif()\n"));
    assert_prints(folder, "rtslab subject new p s >&2; grep -c -e -DENABLE_TESTS=ON -e 'tests = ctest' s/subject.conf",
                  "2\n");
}

/* As a part of `run`, the test `build` would make that touch t.c. */
static void a_test_that_builds_a_finished_program_is_no_setup(G_GNUC_UNUSED void **state)
{
    skip_without("cmake");
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("p/CMakeLists.txt",
                               ("project(p C)\nenable_testing()\nadd_executable(t t.c)\nadd_test(run t)\n"
                                "add_test(build ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target t)\n"
                                "set_tests_properties(run PROPERTIES DEPENDS build)\n"),
                               "p/t.c", "int unused(void) { return 1; }\nint main(void) { return 0; }\n"));
    assert_prints(folder, "rtslab subject new p s >&2; sed -i s/1/2/ p/t.c; rtslab select s p -f names", "build\n");
}

static void an_example_program_is_not_taken_for_a_test(G_GNUC_UNUSED void **state)
{
    skip_without("g++");
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS("p/Makefile", "example:\n\t$(CXX) example.cpp -o $@\n", "p/example.cpp", "int main() {}\n"));
    g_autofree char *said = shell_in(folder, "rtslab subject new p s");
    assert_contains(said, "No tests were found");
    assert_contains(said, "This project is in C++, which rtslab does not analyse");
    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "subject", "check", "s"));
    assert_contains(ran->err, "pool.txt: has no test");
}

int main(void)
{
    g_setenv("LC_ALL", "C", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_are_those_of_ctest),
        cmocka_unit_test(verdicts_are_those_of_meson),
        cmocka_unit_test(verdicts_are_those_of_automake),
        cmocka_unit_test(a_makefile_gives_the_lines_that_run_tests),
        cmocka_unit_test(each_version_has_its_own_pool),
        cmocka_unit_test(a_listing_command_does_not_fail_silently),
        cmocka_unit_test(examples_in_a_text_file_are_tests),
        cmocka_unit_test(a_command_keeps_a_pool_line_as_it_is),
        cmocka_unit_test(test_code_is_neither_mutated_nor_counted),
        cmocka_unit_test(tests_are_turned_on_without_a_declared_option),
        cmocka_unit_test(a_test_that_builds_a_finished_program_is_no_setup),
        cmocka_unit_test(an_example_program_is_not_taken_for_a_test),
    };
    return cmocka_run_group_tests_name("runners", tests, NULL, NULL);
}
