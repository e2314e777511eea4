/* Subjects that have a build of their own. */
#include "tests/support/subjects.h"

#define PROJECTS "tests/data/projects/"

static RtsScratch *make_subject(void)
{
    RtsScratch *folder = scratch_with(RTS_WORDS("subject.conf", "[subject]\nbuild = make\nprogram = tool\n", "pool.txt",
                                                "p\ns\nx\n", "versions/v/README", ""));
    g_autofree char *src = g_build_filename(folder, "src", NULL);
    assert_true(rts_tree_copy(PROJECTS "make", src, NULL));
    return folder;
}

/* Makes versions/v the base with one text replaced in one file. */
static void edit(const char *folder, const char *file, const char *old, const char *new)
{
    g_autofree char *src = g_build_filename(folder, "src", NULL),
                    *overlay = g_build_filename(folder, "versions", "v", NULL);
    g_autofree char *original = read_file(src, file);
    g_autoptr(GString) text = g_string_new(original);
    assert_int_equal(g_string_replace(text, old, new, 1), 1);
    rts_tree_remove(overlay);
    write_file(overlay, file, text->str);
}

static void make_shows_each_unit_and_all_else_that_matters(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][5] = {
        {"Makefile", "-Wall", "-g -Wextra -DUNUSED", "", "3 2 -2 7 4 5 old\n"},
        {"part.h", "4", "9", "lib/parts.c ", "3 2 -2 7 9 5 old\n"},
        {"generate.c", "3", "8", "generate.c main.c ", "8 2 -2 7 4 5 old\n"},
        {"Makefile", "SIGN=-1", "SIGN=-3", "sign.c (2) ", "3 2 -6 7 4 5 old\n"},
        {"Makefile", "-fPIC", "-fPIC -fwrapv", "shared.c [libshared.so] ", "3 2 -2 7 4 5 old\n"},
        {"Makefile", "@objects.rsp", "-lm @objects.rsp", "[tool] ", "3 2 -2 7 4 5 old\n"},
        {"Makefile", "main.c @objects.rsp", "@objects.rsp main.c", "[tool] ", "3 2 -2 7 4 5 old\n"},
        {"Makefile", "main.c @objects.rsp", "main.c extra.c @objects.rsp", "extra.c ", "3 2 -2 7 4 5 old\n"},
        {"seven.h", "7", "6", "[tool] ", "3 2 -2 6 4 5 old\n"},
        {"Makefile", "strip $@", "echo made > word.txt", "", "3 2 -2 7 4 5 made\n"},
    };
    RtsScratch *folder = make_subject();
    write_file(folder, "src/extra.c", "int extra;\n");
    g_auto(Built) built = built_in(folder);
    assert_int_equal(built.base->units->len, 6);
    assert_true(find_file(built.base, "tool")->foreign);
    assert_false(find_file(built.base, "libshared.so")->foreign);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        edit(built.folder, cases[i][0], cases[i][1], cases[i][2]);
        g_autoptr(RtsBuild) build = build_version(&built, "v");
        assert_differences(built.base, build, cases[i][3]);
        assert_build_prints(build, cases[i][4]);
    }
    edit(built.folder, "sign.c", "return", "int unused; return");
    g_autofree char *message = build_failure(&built, "v");
    assert_contains(message, "sign.c:3:");
}

static void assert_selects(const char *subject, const char *version, const char *expected)
{
    g_autofree char *selected = output_in(NULL, RTS_WORDS("rtslab", "select", subject, version));
    assert_string_equal(selected, expected);
}

/* The tree's Makefile knows nothing of part.h, so its objects are stale after the edit. */
static void a_working_tree_that_was_built_in_is_selected_for(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = make_subject(), tree = scratch_new();
    g_autofree char *src = g_build_filename(folder, "src", NULL);
    write_file(src, "seven.c", "const int seven = 7;\n"); /* assembly could call anything, which would select all */
    g_free(output_in(src, RTS_WORDS("sed", "-i", "s/seven.S/seven.c/", "Makefile")));
    assert_true(rts_tree_copy(src, tree, NULL));
    g_free(output_in(tree, RTS_WORDS("make")));
    write_file(tree, "part.h", "#define PART 9\n");
    assert_selects(folder, tree, "1\n");
    write_file(tree, "word.txt", "new\n");
    assert_selects(folder, tree, "1\n2\n3\n");
    edit(folder, "shared.c", "5", "6");
    assert_selects(folder, "v", "2\n");
}

static void a_stale_generated_file_hides_no_edit(G_GNUC_UNUSED void **state)
{
    const char *makefile = "p: p.c\n\t$(CC) p.c -o p\np.c: p.y\n\tcp p.y p.c\n";
    const char *format = "int puts(const char *);\nint main(void) { return puts(\"%s\") < 0; }\n";
    g_autoptr(GString) old = g_string_new(format), earlier = g_string_new(format), latest = g_string_new(format);
    g_string_replace(earlier, "%s", "earlier", 1);
    g_string_replace(latest, "%s", "latest", 1);
    for (const char *const *shipped = RTS_WORDS("src/p.c", "src/README"); *shipped != NULL; shipped++) {
        g_auto(Built) built =
            built_in(scratch_with(RTS_WORDS("subject.conf", "[subject]\nbuild = make\nprogram = p\n", "src/Makefile",
                                            makefile, "src/p.y", old->str, *shipped, old->str)));
        g_autoptr(RtsScratch) tree =
            scratch_with(RTS_WORDS("Makefile", makefile, "p.c", earlier->str, "p.y", latest->str));
        g_free(output_in(tree, RTS_WORDS("touch", "-d", "1 minute ago", "p.c")));
        g_autoptr(RtsBuild) build = build_version(&built, tree);
        assert_build_prints(build, "latest\n");
    }
}

static void cmake_gives_the_build_and_the_pool(G_GNUC_UNUSED void **state)
{
    skip_without("cmake");
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autofree char *subject = g_build_filename(folder, "a subject", NULL);
    g_autofree char *said = output_in(NULL, RTS_WORDS("rtslab", "subject", "new", (PROJECTS "cmake"), subject));
    assert_contains(said, "with 2 tests");
    edit(subject, "numbers.c", "/ 2", "/ 3");
    assert_selects(subject, "v", "2\n");
}

static void autotools_and_libtool_build_with_clang(G_GNUC_UNUSED void **state)
{
    skip_without("automake");
    skip_without("libtoolize");
    skip_without("clang");
    RtsScratch *folder = scratch_with(
        RTS_WORDS("subject.conf", "[subject]\nbuild = ./configure && make\nprogram = twice\ncompiler = clang\n",
                  "versions/v/README", ""));
    g_autofree char *src = g_build_filename(folder, "src", NULL);
    assert_true(rts_tree_copy(PROJECTS "autotools", src, NULL));
    g_free(output_in(src, RTS_WORDS("autoreconf", "-i")));
    g_auto(Built) built = built_in(folder);
    assert_int_equal(built.base->units->len, 2);
    assert_false(find_file(built.base, ".libs/twice")->foreign);
    assert_true(g_str_has_suffix(built.base->program, "/.libs/twice"));
    edit(folder, "numbers.c", "2 *", "3 *");
    g_autoptr(RtsBuild) build = build_version(&built, "v");
    assert_differences(built.base, build, "numbers.c ");
}

static void a_build_without_a_usable_result_is_refused(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"cc -c main.c", "made no program 'tool'"},
        {"sleep 60\nbuild-time-limit = 0.2", "stopped after 0.2 seconds; 'build-time-limit'"},
        {"cc SOURCE/main.c -o tool", "rather than in its copy"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(RtsScratch) folder =
            scratch_with(RTS_WORDS("p/main.c", "int main(void) { return 0; }\n", "s/pool.txt", "x\n"));
        g_autofree char *source = g_build_filename(folder, "p", NULL);
        g_autoptr(GString) settings = g_string_new(NULL);
        g_string_printf(settings, "[subject]\nsource = ../p\nprogram = tool\nbuild = %s\n", cases[i][0]);
        g_string_replace(settings, "SOURCE", source, 0);
        write_file(folder, "s/subject.conf", settings->str);
        g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "subject", "check", "s"));
        assert_int_equal(ran->status, 1);
        assert_contains(ran->err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(make_shows_each_unit_and_all_else_that_matters),
        cmocka_unit_test(a_working_tree_that_was_built_in_is_selected_for),
        cmocka_unit_test(a_stale_generated_file_hides_no_edit),
        cmocka_unit_test(cmake_gives_the_build_and_the_pool),
        cmocka_unit_test(autotools_and_libtool_build_with_clang),
        cmocka_unit_test(a_build_without_a_usable_result_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
