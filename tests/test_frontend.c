/* The front end on programs that are too large, or need too new a compiler, to be case folders. */
#include <glib/gstdio.h>

#include "tests/support/selection.h"

/* The version prints another text where the source has TEXT. */
static void assert_selects(const char *folder, const char *source, const char *expected, gboolean opaque)
{
    g_autofree char *base = g_strconcat("#define TEXT \"old\"\n", source, NULL);
    g_autofree char *version = g_strconcat("#define TEXT \"new\"\n", source, NULL);
    write_file(folder, "src/main.c", base);
    write_file(folder, "versions/v1/main.c", version);
    write_file(folder, "pool.txt", "x\nx x\n");
    g_autoptr(RtsRecord) record = record_of(folder);
    assert_int_equal(rts_graph_is_opaque(RTS_FUNCTION(record->base, 0)->graph), opaque);
    g_autoptr(RtsTestSet) selected = selection_of(record, version_named(record, "v1"), "safe-fine");
    g_autofree char *tests = describe_tests(selected);
    assert_string_equal(tests, expected);
}

static void a_compiler_may_take_c23_by_default(G_GNUC_UNUSED void **state)
{
    g_autofree char *clang = g_find_program_in_path("clang-19");
    if (clang == NULL)
        skip();
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autofree char *compiler = g_build_filename(folder, "cc23", NULL);
    g_autofree char *settings = g_strdup_printf("[subject]\ncompiler = %s\n", compiler);
    write_file(folder, "cc23", "#!/bin/sh\nexec clang-19 -std=gnu23 \"$@\"\n");
    g_chmod(compiler, 0700);
    write_file(folder, "subject.conf", settings);
    assert_selects(folder,
                   "int puts(const char *);\nint main(int argc, char **argv)\n{\n    bool wanted = true;\n"
                   "    if (wanted && argv[2] != nullptr)\n        puts(TEXT);\n}\n",
                   "2", FALSE);
}

static void assert_chain_selects(guint length, const char *link, const char *end, const char *expected, gboolean opaque)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autoptr(GString) source = g_string_new("int puts(const char *);\nint main(int n, char **argv)\n{\n");
    for (guint i = 0; i < length; i++)
        g_string_append(source, link);
    g_string_append_printf(source, "%s\nif (n == 3) puts(TEXT);\nreturn 0;\n}\n", end);
    assert_selects(folder, source->str, expected, opaque);
}

static void long_chains_are_read_up_to_the_limit(G_GNUC_UNUSED void **state)
{
    assert_chain_selects(600, "if (n == 9) n++; else\n", "", "2", FALSE);
    assert_chain_selects(4100, "n + ", "0;", "all", TRUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compiler_may_take_c23_by_default),
        cmocka_unit_test(long_chains_are_read_up_to_the_limit),
    };
    return cmocka_run_group_tests_name("front", tests, NULL, NULL);
}
