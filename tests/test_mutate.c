/* `subject mutate` and `subject check`. */
#include <stdlib.h>

#include "harness/mutants/mutation.h"
#include "tests/support/subjects.h"

#define PROGRAM                                                                                   \
    ("#include <stdio.h>\r\n#include <stdlib.h>\r\n"                                              \
     "int clamp(int n) { if (n > 4 && n != 6)\r\n n = 4; return n; }\r\n"                         \
     "int scale(int n) { return n < 2 ? -n : n * 3; }\r\nint unused(int n) { return n + 1; }\r\n" \
     "int main(int c, char **v) { printf(\"%d\\n\", scale(clamp(atoi(*++v)))); return 0; }\r\n")

static RtsScratch *subject_new(void)
{
    return scratch_with(RTS_WORDS("src/my main.c", PROGRAM, "pool.txt", "0\n1\n2\n3\n4\n5\n6\n7\n"));
}

static void every_place_outside_macros_is_found(G_GNUC_UNUSED void **state)
{
    g_auto(Built) built = built_in(scratch_with(
        RTS_WORDS("src/a.c",
                  ("#include <stddef.h>\n#include \"a.h\"\n#define TWICE(x) ((x) + (x))\n#define TOP 9\n"
                   "int main(int c, char **v) {\nchar room[4];\nif (v == NULL)\nc--;\nreturn TWICE(c - 1) << TOP;\n}\n"
                   "#line 70 \"made.y\"\nint made(void) { return 1; }\n"),
                  "src/b.c", "#include \"a.h\"\n", "src/a.h", "static int both(int a) { return a || !a; }\n")));
    g_autoptr(GPtrArray) mutations = rts_mutations_find(built.subject, built.builder, NULL, 2, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < mutations->len; i++) {
        const RtsMutation *mutation = mutations->pdata[i];
        g_string_append_printf(found, "%s:%u %s\n", mutation->file, mutation->line, mutation->description);
    }
    assert_string_equal(found->str, "a.c:7 a condition was negated\na.c:7 == became !=\n"
                                    "a.c:8 a statement was deleted\na.c:8 -- became ++\na.c:9 << became >>\n"
                                    "a.h:1 the first of two conditions was dropped\n"
                                    "a.h:1 the second of two conditions was dropped\n"
                                    "a.h:1 || became &&\na.h:1 a negation was dropped\n");
}

/* Patches, compiles and runs a version without rtslab. */
static long count_revealing(const char *folder, const char *version)
{
    const char *script = "rm -rf copy && cp -r src copy && patch -s --binary -d copy -p1 < versions/$0.patch && "
                         "cc -w src/*.c -o old && cc -w copy/*.c -o new && for n in $(cat pool.txt); do "
                         "[ \"$(./old $n; echo $?)\" = \"$(./new $n; echo $?)\" ] || echo; done | wc -l";
    g_autofree char *count = output_in(folder, RTS_WORDS("sh", "-c", script, version));
    return strtol(count, NULL, 10);
}

static void faults_are_in_range_and_do_not_depend_on_jobs(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = subject_new(), twin = subject_new();
#define MUTATE "rtslab", "subject", "mutate", ".", "--min-revealing", "2", "--max-revealing", "5", "--count"
    g_autofree char *said = output_in(folder, RTS_WORDS(MUTATE, "4", "--jobs", "3"));
    g_autofree char *first = output_in(twin, RTS_WORDS(MUTATE, "1", "--jobs", "1"));
    g_autofree char *rest = output_in(twin, RTS_WORDS(MUTATE, "3", "--jobs", "1")),
                    *both = g_strconcat(first, rest, NULL);
    assert_string_equal(said, both);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(said), "\n", -1);
    assert_int_equal(g_strv_length(lines), 4);
    for (guint i = 0; lines[i] != NULL; i++) {
        g_auto(GStrv) fields = g_strsplit(lines[i], "\t", -1);
        const long count = count_revealing(folder, fields[0]);
        assert_int_equal(count, strtol(fields[1], NULL, 10));
        assert_in_range(count, 2, 5);
    }
}

static void faults_can_be_kept_to_functions_that_few_tests_enter(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("pool.txt", "a\na b\na b c\n", "src/a.c",
                               ("int rare(int n) {\nif (n)\nreturn 1;\nreturn 2; }\nint "
                                "main(int c, char **v) { return c == 2 ? rare(c) : 7; }\n")));
    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "subject", "mutate", ".", "--max-reaching", "2"));
    assert_contains(ran->err, "wrote 3 of 10 versions: of 3 possible mutations");
    assert_null(strstr(ran->out, "in main"));
}

static void a_combined_version_names_its_faults(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = subject_new();
    g_free(output_in(folder, RTS_WORDS("rtslab", "subject", "mutate", ".", "--count", "2", "--faults", "2,1")));
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, NULL);
    assert_int_equal(subject->variants->len, 4);
    const RtsVariant *combined = subject->variants->pdata[2];
    assert_true(g_strv_equal((const char *const *)combined->faults, RTS_WORDS("m1", "m2")));
    assert_true(count_revealing(folder, "m3") > 0);
    const char *script =
        "cp -r src both && cd both && cat ../versions/m[12].patch | patch -s --binary -p1 -F3 && cmp *.c ../copy/*.c";
    g_free(output_in(folder, RTS_WORDS("sh", "-c", script)));

    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "subject", "mutate", ".", "--files", "other.c"));
    assert_int_equal(ran->status, 1);
    assert_contains(ran->err, "wrote 0 of 10 versions");
}

#define CHECKED(number)                                                                           \
    "#include <stdio.h>\n#include <unistd.h>\n#include <time.h>\nint never(void) { return 1; }\n" \
    "int nests(void) { int inner(void) { return 2; } return inner(); }\n"                         \
    "int main(int c, char **v) { struct timespec t; clock_gettime(CLOCK_REALTIME, &t);\n"         \
    "if (c == 2) printf(\"%ld\", t.tv_nsec); if (c == 3) pause(); if (c == 9) return " #number "; return nests(); }\n"

static void check_reports_each_kind_of_trouble(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("src/a.c", CHECKED(1), "subject.conf", "[subject]\ntime-limit = 0.2\n", "pool.txt",
                               "$PROGRAM\n#name clock\na\na b\n", "versions/same/a.c", "/* new */\n" CHECKED(1),
                               "versions/hidden/a.c", CHECKED(2), "versions/bad/a.c", "int x = ;\n"));
    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "subject", "check", "."));
    assert_int_equal(ran->status, 1);
    static const char *const findings[] = {
        "3 tests, 3 versions",
        "2 of 3 functions",
        "no test reaches: 1 .*\n  never \\(a.c:4\\)",
        "did not parse: 1 .*\n  nests \\(a.c:5\\)",
        "are flaky: 1 .*\n  test 2 \\(clock\\), pool.txt:3",
        "time out on the base: 1 .*\n  test 3,",
        "equal the base: 1 .*\n  same\n",
        "no test reveals: 1 .*\n  hidden\n",
        "do not build: 1\n.*bad.*\na.c:1:",
    };
    for (guint i = 0; i < G_N_ELEMENTS(findings); i++)
        if (!g_regex_match_simple(findings[i], ran->out, 0, 0))
            fail_msg("no '%s' in: %s%s", findings[i], ran->out, ran->err);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_place_outside_macros_is_found),
        cmocka_unit_test(faults_are_in_range_and_do_not_depend_on_jobs),
        cmocka_unit_test(faults_can_be_kept_to_functions_that_few_tests_enter),
        cmocka_unit_test(a_combined_version_names_its_faults),
        cmocka_unit_test(check_reports_each_kind_of_trouble),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
