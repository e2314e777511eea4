/* Mutant schemata give what a build of each mutant gives. */
#include "core/program.h"
#include "harness/record/load.h"
#include "tests/support/subjects.h"

#ifdef __x86_64__
#define NEEDS_SCHEMATA()
#else
#define NEEDS_SCHEMATA() skip()
#endif

static char *mutate_all(const char *folder)
{
    return output_in(folder, RTS_WORDS("rtslab", "subject", "mutate", ".", "--all", "--min-revealing", "0", "-j", "2"));
}

/* Against GNU diff, which may align a change of several lines otherwise. */
static void assert_ordinary_patches(const char *folder)
{
    assert_prints(folder,
                  "for p in versions/*.patch; do rm -rf b; cp -r src b; patch -s -F0 -d b -p1 < $p; "
                  "diff -ru src b | sed -n '/^@@/,$p' > theirs; sed -n '/^@@/,$p' $p | cmp - theirs; done",
                  "");
}

static RtsRecord *load(const char *folder)
{
    g_autoptr(GError) error = NULL;
    RtsRecord *record =
        rts_record_load(folder, &(RtsLoadOptions){.jobs = RTS_JOBS(2), .parts = RTS_PROFILE_EDGES}, &error);
    assert_no_error(error);
    return record;
}

static void assert_same_code(const RtsProgram *found, const RtsProgram *built)
{
    assert_int_equal(found->functions->len, built->functions->len);
    for (guint i = 0; i < built->functions->len; i++) {
        const RtsFunction *a = RTS_FUNCTION(found, i), *b = RTS_FUNCTION(built, i);
        assert_int_equal(a->text, b->text);
        assert_int_equal(a->graph->nodes->len, b->graph->nodes->len);
        assert_memory_equal(a->graph->nodes->data, b->graph->nodes->data, b->graph->nodes->len * sizeof(RtsNode));
        assert_memory_equal(a->graph->edges->data, b->graph->edges->data, b->graph->edges->len * sizeof(RtsEdge));
    }
}

/* The first record comes from what mutate left in the cache, and the second from real builds and fresh processes. */
static guint assert_as_when_built(const char *folder)
{
    g_autoptr(RtsRecord) found = load(folder);
    g_setenv("RTSLAB_LAUNCH", "fresh", TRUE);
    g_autoptr(RtsRecord) built = load(folder);
    g_unsetenv("RTSLAB_LAUNCH");
    assert_int_equal(found->versions->len, built->versions->len);
    guint in_schemata = 0;
    for (guint i = 0; i < built->versions->len; i++) {
        const RtsVersion *a = found->versions->pdata[i], *b = built->versions->pdata[i];
        if (a->revealing->words[0] != b->revealing->words[0])
            fail_msg("%s at line %u: %lx, but built %lx", a->name, a->origin.line, a->revealing->words[0],
                     b->revealing->words[0]);
        for (guint j = 0; j < b->symptoms->len; j++)
            assert_string_equal(rts_symptom_name(a->symptoms->data[j]), rts_symptom_name(b->symptoms->data[j]));
        assert_same_code(a->program, b->program);
        assert_int_equal(a->functions_modified, b->functions_modified);
        assert_int_equal(a->lines_changed, b->lines_changed);
        assert_null(b->skipped);
        in_schemata += a->skipped != NULL;
    }
    return in_schemata;
}

static void all_forms_of_functions_fit(G_GNUC_UNUSED void **state)
{
    NEEDS_SCHEMATA();
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS("pool.txt", "1\n2\n3\n4\n$PROGRAM 6 | cat\n", "subject.conf",
                                                          "[subject]\nversion-time-limit = 0.02\n"));
    g_autofree char *sources = g_build_filename(folder, "src", NULL);
    assert_true(rts_tree_copy("tests/data/mutants", sources, NULL));
    g_autofree char *said = mutate_all(folder);
    assert_contains(said, " 0 had a build of their own");
    assert_contains(said, " 0 disagreed");
    assert_contains(said, " 1 were never reached");
    assert_null(strstr(said, " 0 did not build")); /* a second `case 1`, and % on a double */
    assert_in_range(assert_as_when_built(folder), 50, 120);
    assert_ordinary_patches(folder);
    g_free(output_in(folder, RTS_WORDS("rtslab", "subject", "export", ".", "out")));
    assert_prints(folder, "grep timeout out/verdicts.csv | cut -d, -f4 | uniq", "1\n");
    g_autofree char *again = mutate_all(folder);
    assert_true(g_str_has_suffix(said, again)); /* the same score, and no new version */
}

static void a_sample_is_scored_by_the_mutants_that_it_keeps(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "pool.txt", "a\n", "src/main.c", "int main(int c, char **v) { return c > 1 ? v[1][0] + 2 * c : c - 7; }\n"));
    assert_prints(folder,
                  "rtslab subject mutate . --count 3 --min-revealing 0 > kept 2> said; "
                  "grep -c \": $(cut -f2 kept | grep -vc '^0') killed of 3 that build\" said",
                  "1\n");
}

/* A generator's mutants change what the build makes, and the project's warnings reject others. */
static void the_projects_own_build_has_its_say(G_GNUC_UNUSED void **state)
{
    NEEDS_SCHEMATA();
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "pool.txt", "0\n3\n", "subject.conf", "[subject]\nbuild = make\nprogram = prog\n", "src/Makefile",
        ("prog: main.c made.h libl.so; cc -O2 -Wall -Werror main.c -L. -ll -o $@\nmade.h: gen.c; cc gen.c -o gen && "
         "./gen > $@\n"
         "libl.so: l.c; cc -O2 -Wall -Werror -shared -fPIC -fvisibility=hidden l.c -o $@\n"),
        "src/gen.c", "#include <stdio.h>\nint main(void) { return !printf(\"#define MADE %d\\n\", 1); }\n", "src/l.c",
        ("int scale;\nstatic int first(void) { return 1; }\n__attribute__((constructor)) void start(void) { scale = "
         "first(); }\n"
         "__attribute__((visibility(\"default\"))) int scaled(int n) { return n * scale; }\n"),
        "src/main.c",
        ("#include <stdio.h>\n#include <stdlib.h>\n#include \"made.h\"\nint scaled(int);\nstatic void greet(void) { "
         "puts(\"hello\"); }\n"
         "int main(int c, char **v) { int n = atoi(v[c - 1]); greet(); if (n > MADE) n--; return scaled(n); }\n")));
    g_autofree char *said = mutate_all(folder);
    assert_contains(said, " 0 disagreed");
    assert_null(strstr(said, " 0 had a build of their own"));
    assert_in_range(assert_as_when_built(folder), 15, 100);
}

/* No test calls `sign` in other.c, which so has no clones of it, until a mutant in main.c's copy leads there. */
static void a_mutant_that_strays_from_its_clones_is_built(G_GNUC_UNUSED void **state)
{
    NEEDS_SCHEMATA();
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS("pool.txt", "5\n", "src/sign.h",
                  "__attribute__((noinline)) static int sign(int n) {\nreturn n > 0;\n}\nint other(int);\n",
                  "src/other.c", "#include \"sign.h\"\nint other(int n) { return sign(n); }\n", "src/main.c",
                  ("#include <stdlib.h>\n#include \"sign.h\"\nint main(int c, char **v) { int n = atoi(v[1]);\n"
                   "c = c + 2 * 3 - 4;\nreturn sign(n) ? 1 : other(n); }")));
    g_autofree char *said = mutate_all(folder);
    assert_contains(said, " 3 had a build of their own"); /* <, <= and == */
    assert_contains(said, " 0 disagreed");
    assert_in_range(assert_as_when_built(folder), 24, 100);
}

/* The program prints a checksum of a source, which no test reads. A script also reads the other source, to no effect.
 */
static void a_source_that_the_build_embeds_is_built(G_GNUC_UNUSED void **state)
{
    NEEDS_SCHEMATA();
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "pool.txt", "$PROGRAM\n", "subject.conf",
        ("[subject]\nprogram = p\nbuild = cat b.c > /dev/null; echo \"long sum = $(cksum < a.c | cut -c-9);\" > sum.c; "
         "cc a.c b.c sum.c -o p\n"),
        "src/a.c", "int idle(int n) { return !n; }\n", "src/b.c",
        ("#include <stdio.h>\nextern long sum;\nint main(void) { printf(\"%ld\", sum);\n"
         "return 2 * 3 + 4 - 5; }\n")));
    g_autofree char *said = mutate_all(folder);
    assert_contains(said, "m1\t1\ta.c:1");
    assert_contains(said, " 1 had a build of their own");
    assert_contains(said, " 0 disagreed");
}

static void a_header_that_the_build_copies_stays_in_schemata(G_GNUC_UNUSED void **state)
{
    NEEDS_SCHEMATA();
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("pool.txt", "$PROGRAM\n", "subject.conf",
                               "[subject]\nprogram = p\nbuild = mkdir -p out && cp a.h out && cc a.c b.c -o p\n",
                               "src/a.h", "static int mix(int n) { return n * n - 1; }\nint other(void);\n", "src/a.c",
                               "#include \"a.h\"\nint other(void) { return mix(other == 0); }\n", "src/b.c",
                               "#include \"out/a.h\"\nint main(void) { return mix(3); }\n"));
    g_autofree char *said = mutate_all(folder);
    assert_contains(said, " 0 had a build of their own");
    assert_in_range(assert_as_when_built(folder), 10, 100);
}

/* Some mutants call themselves for ever. Others read past an array, where a heap would lie if there were one yet. */
static void overflows_crash_as_when_built(G_GNUC_UNUSED void **state)
{
    NEEDS_SCHEMATA();
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS("pool.txt", "2\n3\n", "src/a.c",
                  ("#include <stdio.h>\n#include <stdlib.h>\n#define FAR 10000\n#define ONE 1\nchar table[1];\n"
                   "int depth(int n) { return n ? depth(n - ONE) : n; }\n"
                   "int look(int n) { return table[n == n ? 0 : FAR]; }\n"
                   "int main(int c, char **v) { int n = atoi(*++v), found = look(n); printf(\"%d\", found + 2 * "
                   "depth(n) - 1); }\n")));
    g_autofree char *said = mutate_all(folder);
    assert_contains(said, " 0 had a build of their own");
    g_free(output_in(folder, RTS_WORDS("rtslab", "subject", "export", ".", "out")));
    assert_prints(folder, "grep crash out/verdicts.csv | cut -d, -f4 | sort -u", "0\n1\n");
    assert_in_range(assert_as_when_built(folder), 20, 100);
}

/* The output is 40 KB, and a wrong total gives another status in the end. */
static void a_long_output_ends_where_it_differs(G_GNUC_UNUSED void **state)
{
    NEEDS_SCHEMATA();
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        "pool.txt", "$PROGRAM\n", "src/a.c",
        ("#include <stdio.h>\n#define EACH for (int i = 0; i < 5000; i++)\n#define SHOW(n) printf(\"%07d\\n\", n)\n"
         "int first(void) { return 2 * 3 + 4; }\nint last(void) { return 1 * 5 - 3; }\n"
         "int main(void) { EACH SHOW(first());\nSHOW(last()); return first() % 10; }\n")));
    g_free(mutate_all(folder));
    g_autoptr(RtsRecord) found = load(folder);
    g_setenv("RTSLAB_LAUNCH", "fresh", TRUE);
    g_autoptr(RtsRecord) built = load(folder);
    g_unsetenv("RTSLAB_LAUNCH");
    guint stopped = 0, survivors = 0;
    for (guint i = 0; i < built->versions->len; i++) {
        const RtsVersion *a = found->versions->pdata[i], *b = built->versions->pdata[i];
        assert_int_equal(a->revealing->words[0], b->revealing->words[0]);
        survivors += b->symptoms->len == 0;
        if (b->origin.line == 4 && b->symptoms->len > 0 && b->symptoms->data[0] == RTS_SYMPTOM_STATUS) {
            assert_int_equal(a->symptoms->data[0], RTS_SYMPTOM_OUTPUT);
            stopped++;
        }
    }
    assert_true(stopped > 0 && survivors > 0);
}

int main(void)
{
    g_setenv("LIBCLANG_NOTHREADS", "1", TRUE); /* as the command does, whose cache depends on its variables */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_forms_of_functions_fit),
        cmocka_unit_test(a_sample_is_scored_by_the_mutants_that_it_keeps),
        cmocka_unit_test(the_projects_own_build_has_its_say),
        cmocka_unit_test(a_mutant_that_strays_from_its_clones_is_built),
        cmocka_unit_test(a_source_that_the_build_embeds_is_built),
        cmocka_unit_test(a_header_that_the_build_copies_stays_in_schemata),
        cmocka_unit_test(overflows_crash_as_when_built),
        cmocka_unit_test(a_long_output_ends_where_it_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
