/* Subjects without a build command. */
#include "core/random.h"
#include "harness/build/lines.h"
#include "tests/support/subjects.h"

#define MAIN                                                                              \
    ("#include <stdio.h>\n#include \"lib/value.h\"\n/* a comment\n   of two lines */\n\n" \
     "int main(void) // here\n{\n    return printf(\"%d /*\\n\", value() + EXTRA) < 0;\n}\n")
#define VALUE(n) "int value(void)\n{\n\n    return " #n ";\n}\n"
#define HEADER(n) "#define EXTRA " #n "\nint value(void);\n"
#define SOURCES "src/main.c", MAIN, "src/lib/value.c", (VALUE(1)), "src/lib/value.h", (HEADER(0))

static void the_program_is_what_the_compiler_alone_makes(G_GNUC_UNUSED void **state)
{
    g_auto(Built) built = built_in(scratch_with(RTS_WORDS(SOURCES, "versions/v1/lib/value.c", (VALUE(2)))));
    g_autoptr(RtsBuild) version = build_version(&built, "v1");
    const RtsBuild *builds[] = {built.base, version};
    for (guint i = 0; i < G_N_ELEMENTS(builds); i++)
        g_free(output_in(builds[i]->folder,
                         RTS_WORDS("sh", "-c", "cc -O0 lib/value.c main.c -lm -o own && cmp own a.out")));
    assert_int_equal(built.base->lines, 6 + 4 + 2);
    assert_int_equal(version->lines_changed, 1);
}

static void only_what_can_matter_differs(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][4] = {
        {"lib/value.c", VALUE(2), "lib/value.c ", "2 /*\n"},
        {"lib/value.h", HEADER(5), "main.c ", "6 /*\n"},
        {"lib/value.c", VALUE(1) "/* more */\n", "", "1 /*\n"},
        {"new.c", "int other;\n", "new.c ", "1 /*\n"},
        {"unused.h", "#error\n", "", "1 /*\n"},
        {"stdio.h", "#error\n", "", "1 /*\n"},
        {"first/stdio.h", "#define printf(format, n) puts(\"own\")\nint puts(const char *);\n", "main.c ", "own\n"},
        {"lib/value.c", "double sqrt(double), x = 4;\nint value(void) { return sqrt(x); }\n", "lib/value.c [a.out] ",
         "2 /*\n"},
        {"lib/value.c", "int atoi(const char *);\nint value(void) { return atoi(\"3\"); }\n", "lib/value.c ", "3 /*\n"},
        {"new.c", "void free(void *block) {}\n", "new.c [a.out] ", "1 /*\n"},
        {"table.dat", "new", "table.c ", "1 /*\n"},
    };
    g_auto(Built) built = built_in(
        scratch_with(RTS_WORDS(SOURCES, "src/table.dat", "old", "src/table.c",
                               "__asm__(\".data\\n.inc\" \"bin \\\"table.dat\\\"\\n.text\");\n", "subject.conf",
                               "[subject]\ncflags = -Ifirst -Wl,--as-needed\n", "versions/v/README", "")));
    g_autofree char *overlay = g_build_filename(built.folder, "versions", "v", NULL);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        rts_tree_remove(overlay);
        write_file(overlay, cases[i][0], cases[i][1]);
        g_autoptr(RtsBuild) build = build_version(&built, "v");
        assert_differences(built.base, build, cases[i][2]);
        assert_build_prints(build, cases[i][3]);
    }
}

static void every_file_is_data_and_unused_sources_are_named(G_GNUC_UNUSED void **state)
{
    g_auto(Built) built = built_in(
        scratch_with(RTS_WORDS(SOURCES, "src/README", "old", "src/run", "", "src/doc/a", "", "versions/v/README", "new",
                               "versions/v/run", "", "versions/v/doc/b", "", "versions/v/lib/unused.h", "")));
    assert_prints(built.folder, "chmod +x versions/v/run", "");
    g_autoptr(RtsBuild) build = build_version(&built, "v");
    g_autoptr(GString) differing = g_string_new(NULL);
    for (guint i = 0; i < build->files->len; i++) {
        const RtsBuiltFile *file = build->files->pdata[i], *old = find_file(built.base, file->path);
        if (old == NULL || old->outline != file->outline || old->content != file->content)
            g_string_append_printf(differing, old != NULL && old->outline == file->outline ? "(%s) " : "%s ",
                                   file->path);
    }
    assert_string_equal(differing->str, "README (doc) doc/b (lib) lib/unused.h run ");
    assert_true(g_strv_equal((const char *const *)build->uncompiled, RTS_WORDS("lib/unused.h")));
}

static void neither_folder_nor_clock_shows(G_GNUC_UNUSED void **state)
{
    const char *source = "int puts(const char *);\nint main(void) { return puts(__FILE__ \" \" __DATE__ __TIME__ "
                         "__TIMESTAMP__) < 0; }\n";
    g_auto(Built) built = built_in(
        scratch_with(RTS_WORDS("src/-it's \xc3\xa9 $x.c", source, "subject.conf", "[subject]\ncflags = -g -Werror\n")));
    assert_build_prints(built.base, "./-it's \xc3\xa9 $x.c Jan  1 200000:00:00Sat Jan  1 00:00:00 2000\n");
    const RtsUnit *unit = built.base->units->pdata[0];
    assert_null(strstr(g_bytes_get_data(unit->text, NULL), built.base->folder));
    assert_int_equal(built.base->lines, 2);
}

#define PATCH(end, body_end, at)                                                                               \
    "--- a/lib/value.c" end "+++ b/lib/value.c" end "@@ -" at ",4 +" at ",4 @@" end " {" body_end " " body_end \
    "-    return 1;" body_end "+    return 7;" body_end " }" body_end

static void patches_apply_however_they_were_saved(G_GNUC_UNUSED void **state)
{
    const char *const patches[] = {
        PATCH("\n", "\n", "2"), "\xef\xbb\xbf" PATCH("\r\n", "\r\n", "2"),
        "A title\n\n" PATCH("\n", "\r\n", "9") "-- \n2.39\n",
        "--- a/lib/value.c\n+++ b/lib/value.c\n@@ -2,4 +2,4 @@\n {\n\n-    return 1;\n+    return 7;\n }"};
    const char *const sources[] = {VALUE(1), "int value(void)\r\n{\r\n\r\n    return 1;\r\n}\r\n"};
    for (guint i = 0; i < G_N_ELEMENTS(sources); i++) {
        g_auto(Built) built =
            built_in(scratch_with(RTS_WORDS(SOURCES, "src/lib/value.c", sources[i], "versions/v.patch", "")));
        for (guint k = 0; k < G_N_ELEMENTS(patches); k++) {
            write_file(built.folder, "versions/v.patch", patches[k]);
            g_autoptr(RtsBuild) build = build_version(&built, "v");
            assert_build_prints(build, "7 /*\n");
        }
    }
}

static void a_patch_that_does_not_fit_is_an_error(G_GNUC_UNUSED void **state)
{
#define START "--- a/lib/value.c\n+++ b/lib/value.c\n"
    static const char *const cases[][2] = {
        {START "@@ -2,4 +2,4 @@\n {\n \n-    return 7;\n+    return 1;\n }\n", "does not apply"},
        {START "@@ -2,4 +2,4 @@\n { other\n \n-    return 1;\n+    return 7;\n }\n", "does not apply"},
        {START "@@ -4 +4 @@\n-    return 1;\n+    value();\n+    return 7;\n", "v.patch:6: the hunk has more lines"},
        {"no diff at all\n", "does not apply"},
        {"--- a/../../x\n+++ b/../../x\n@@ -0,0 +1 @@\n+x\n", "does not apply"},
        {START "@@ -4 +4 @@\n-    return 1;\n+    return nothing;\n", "lib/value.c:4:"},
    };
    g_auto(Built) built = built_in(scratch_with(RTS_WORDS(SOURCES, "versions/v.patch", "")));
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file(built.folder, "versions/v.patch", cases[i][0]);
        g_autofree char *message = build_failure(&built, "v");
        assert_contains(message, "version v does not build");
        assert_contains(message, cases[i][1]);
    }
}

static void changed_lines_agree_with_a_table_of_common_subsequences(G_GNUC_UNUSED void **state)
{
    enum { MOST = 12 };
    g_autoptr(gsl_rng) random = rts_random_new(1, "lines", NULL);
    for (guint round = 0; round < 2000; round++) {
        g_autoptr(GArray) a = g_array_new(FALSE, FALSE, sizeof(RtsHash)),
                          b = g_array_new(FALSE, FALSE, sizeof(RtsHash));
        for (guint i = rts_random_below(random, MOST); i > 0; i--) {
            const RtsHash line = rts_random_below(random, 3);
            g_array_append_vals(rts_random_below(random, 2) == 0 ? a : b, &line, 1);
        }
        guint common[MOST + 1][MOST + 1] = {{0}};
        for (guint i = 0; i < a->len; i++)
            for (guint k = 0; k < b->len; k++)
                common[i + 1][k + 1] = g_array_index(a, RtsHash, i) == g_array_index(b, RtsHash, k)
                                           ? common[i][k] + 1
                                           : MAX(common[i][k + 1], common[i + 1][k]);
        assert_int_equal(rts_code_lines_changed(a, b), MAX(a->len, b->len) - common[a->len][b->len]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_program_is_what_the_compiler_alone_makes),
        cmocka_unit_test(only_what_can_matter_differs),
        cmocka_unit_test(every_file_is_data_and_unused_sources_are_named),
        cmocka_unit_test(neither_folder_nor_clock_shows),
        cmocka_unit_test(patches_apply_however_they_were_saved),
        cmocka_unit_test(a_patch_that_does_not_fit_is_an_error),
        cmocka_unit_test(changed_lines_agree_with_a_table_of_common_subsequences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
