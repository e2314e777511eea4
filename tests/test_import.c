/* Objects in SIR's layout. The objects here are our own. */
#include "harness/authoring/seeds.h"
#include "harness/authoring/stimpl.h"
#include "tests/support/subjects.h"

#define OLD_PROGRAM                                                                               \
    ("#include <stdio.h>\n#include <limit.h>\n/* \xe9 */\nint getline(n) { return n > LIMIT; }\n" \
     "main(argc) { printf(\"%d\\n\", getline(argc)); return 0; }\n")
#define OLD_OBJECT                                                                                        \
    "o/source.alt/source.orig/p.c", OLD_PROGRAM, "o/source.alt/source.orig/limit.h", "#define LIMIT 1\n", \
        "o/versions.alt/versions.orig/v1/p.c", OLD_PROGRAM, "o/versions.alt/versions.orig/v1/limit.h",    \
        "#define LIMIT 2\n", "o/versions.alt/versions.orig/v2/p.c", "broken", "o/inputs/a1", "", "o/inputs/a2", ""

static void assert_file(const char *folder, const char *path, const char *expected)
{
    g_autofree char *text = read_file(folder, path);
    assert_string_equal(text, expected);
}

static void assert_tree(const char *folder, const char *path, const char *expected)
{
    g_autofree char *root = g_build_filename(folder, path, NULL);
    g_autoptr(GPtrArray) paths = rts_tree_list(root, NULL);
    g_ptr_array_add(paths, NULL);
    g_autofree char *joined = g_strjoinv(" ", (char **)paths->pdata);
    assert_string_equal(joined, expected);
}

static void an_old_object_becomes_a_subject(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        OLD_OBJECT, "o/testplans.alt/universe", " x < a1\t\n\n'../inputs/a*' *\n../inputs/a*\n x < a1\n< gone\n",
        "o/testplans.alt/testplans-bigcov/suite1", "x < a1\n< gone\n x < a1\n",
        "o/testplans.alt/testplans-bigrand/suite1", "../inputs/a*\n"));
    g_free(output_in(
        folder, RTS_WORDS("sh", "-c", "cd o/testplans.alt && tar czf testplans-bigrand.tar.gz *rand && rm -r *rand")));

    g_autoptr(Ran) refused = run_in(folder, RTS_WORDS("rtslab", "subject", "import", "o", "s", "--versions", "v11"));
    assert_contains(refused->err, "no version 'v11'; did you mean 'v1'?");
    assert_tree(folder, "o/inputs", "a1 a2");
    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "subject", "import", "o", "s", "--without", "v2"));
    assert_int_equal(ran->status, 0);
    assert_contains(ran->err, "universe:6: left to the shell: no input file 'gone'");
    assert_file(folder, "s/subject.conf", "[subject]\ncflags = -std=c89 -I.\noracle = stdout, status\n");
    assert_file(folder, "s/pool.txt",
                "x < a1\t\n$PROGRAM \n'../inputs/a*' *\n../inputs/a1 ../inputs/a2\nx < a1\n$PROGRAM < gone\n");
    assert_file(folder, "s/suites/bigcov/suite1", "1\n6\n5\n");
    assert_file(folder, "s/suites/bigrand/suite1", "4\n");
    assert_tree(folder, "s/versions", "v1 v1/limit.h");

    g_autoptr(Ran) again = run_in(folder, RTS_WORDS("rtslab", "subject", "import", "o", "s"));
    assert_contains(again->err, "s exists already");
    assert_tree(folder, "s/versions", "v1 v1/limit.h");
}

static void without_a_universe_the_matrix_lists_the_tests(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
        OLD_OBJECT, "o/info/fault-matrix", " 1 listversions\n 2 listtests\ntestcase 1\ntestcase 2\nunitest0:\n",
        "o/info/fault-matrix.more", " 1 listversions\n 2 listtests\na b\n../inputs/none\nunitest0:\nv1:\n 0\n"));
    g_free(output_in(folder, RTS_WORDS("rtslab", "subject", "import", "o", "s", "--versions", "v1")));
    assert_file(folder, "s/pool.txt", "a b\n../inputs/none\n");
}

static const char seeded[] = "#include \"FaultSeeds.h\"\nint main(void) { return 0\n"
                             "#ifndef F_A\n+ 1\n#if 0\n+ 2\n#else\n+ 4\n#endif\n  #else\n+ 8\n#endif\n"
                             "#ifdef F_B\n+ 16\n# ifndef F_A\n+ 32\n# endif\n#endif\n"
                             "#if defined F_C\n+ 64\n#endif\n+ __LINE__; }\n";

static void seeds_resolve_as_the_preprocessor_does(G_GNUC_UNUSED void **state)
{
    g_auto(GStrv) seeds = rts_seeds_list("/* #define F_A */\r\n#define F_B\n");
    assert_true(g_strv_equal((const char *const *)seeds, RTS_WORDS("F_A", "F_B")));
    for (const char *const *chosen = RTS_WORDS("NONE", "F_A", "F_B"); *chosen != NULL; chosen++) {
        g_autofree char *resolved = rts_seeds_resolve(seeded, seeds, *chosen);
        assert_true(strstr(resolved, "F_A") == NULL && strstr(resolved, "F_B") == NULL);
        g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS("FaultSeeds.h", "", "a.c", seeded, "b.c", resolved));
        g_autofree char *theirs = output_in(folder, RTS_WORDS("cc", "-E", "-P", "-D", *chosen, "a.c"));
        g_autofree char *ours = output_in(folder, RTS_WORDS("cc", "-E", "-P", "b.c"));
        assert_string_equal(ours, theirs);
    }
}

static void a_seeded_object_with_a_stimpl_plan_becomes_a_subject(G_GNUC_UNUSED void **state)
{
#define RELEASE "o/versions.alt/versions.seeded/v2/"
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS(RELEASE "p.c", seeded, RELEASE "FaultSeeds.h", "/* #define F_A */\n/* #define F_C */\n",
                               RELEASE "left.c", "junk", RELEASE "Makefile", "p: p.o\n", "o/inputs/in put", "",
                               "o/testplans.alt/v2/small.universe", "-P[x]\n", "o/testplans.alt/v2/whole.universe",
                               "-P ['[a\\]\\+' -o../outputs/t1] -I[in put] -O[t1] -C[first]\n\n-P[] -F[log|log.2] "
                               "-S[set.sh 1] -x[cat log]\n"));
    g_free(output_in(folder, RTS_WORDS("rtslab", "subject", "import", "o", "s")));
    assert_file(folder, "s/pool.txt",
                "#name first\n'[a]\\+' -ooutput1 < 'in put'\n"
                "testscripts/set.sh 1; $PROGRAM ; status=$?; cat log; exit $status\n");
    assert_file(folder, "s/subject.conf", "[subject]\noracle = stdout, status, file:output1, file:log\n");
    assert_tree(folder, "s/versions", "F_A F_A/p.c F_C F_C/FaultSeeds.h");
    assert_file(folder, "s/versions/F_C/FaultSeeds.h", "#define F_C 1\n");
}

static void bad_stimpl_is_refused(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {{"-P[a", "not closed"},
                                           {"-P[a\\]", "not closed"},
                                           {"-Q[a]", "no field -Q"},
                                           {"-P[a] b", "not 'b'"},
                                           {"-", "not '-'"}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(rts_stimpl_parse(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_old_object_becomes_a_subject),
        cmocka_unit_test(without_a_universe_the_matrix_lists_the_tests),
        cmocka_unit_test(seeds_resolve_as_the_preprocessor_does),
        cmocka_unit_test(a_seeded_object_with_a_stimpl_plan_becomes_a_subject),
        cmocka_unit_test(bad_stimpl_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
