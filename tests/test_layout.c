/* The shape of the source: no name is defined twice, and includes point one way. */
#include "tests/support/support.h"

/* Each folder may use itself and those that its row names. */
static const char *const layers[][2] = {
    {"core/", "^core/"},
    {"techniques/", "^(core|techniques)/"},
    {"suites/", "^(core|suites)/"},
    {"results/", "^(core|results)/"},
    {"plots/", "^(core|results|plots)/"},
    {"harness/watch/", "^(core|harness/watch)/"},
    {"harness/subject/", "^(core|harness/(watch|subject))/"},
    {"harness/build/", "^(core|harness/(watch|subject|build))/"},
    {"harness/record/",
     "^(core|harness/(watch|subject|build|runners|frontend|probes|execution|record))/|^techniques/compare/carry.h"},
    {"harness/cli/", "^(core|techniques|suites|results|plots|harness)/|^commands.def"},
    {"harness/", "^(core|techniques|suites|results|plots|harness)/(?!cli/)"},
};

static GPtrArray *source_files(void)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *top = RTS_WORDS("core", "techniques", "suites", "results", "plots", "harness");
         *top != NULL; top++) {
        g_autoptr(GPtrArray) paths = rts_tree_list(*top, NULL);
        for (guint i = 0; i < paths->len; i++)
            if (g_str_has_suffix(paths->pdata[i], ".c") || g_str_has_suffix(paths->pdata[i], ".h"))
                g_ptr_array_add(files, g_build_filename(*top, paths->pdata[i], NULL));
    }
    assert_true(files->len > 100);
    return files;
}

/* Every second string, from the second on, is a file that this one includes. */
static GStrv split_at_includes(const char *file)
{
    g_autofree char *text = read_file(".", file);
    return g_regex_split_simple("^#include \"(.*)\"", text, G_REGEX_MULTILINE, 0);
}

static void all_headers_compile_together(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) files = source_files();
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++)
        if (g_str_has_suffix(files->pdata[i], ".h"))
            g_string_append_printf(text, "#include \"%s\"\n", (const char *)files->pdata[i]);
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "all.c", text->str);
    g_free(output_in(NULL, RTS_WORDS("sh", "-c", (RTS_LINK_WITH " -Werror -fsyntax-only \"$0/all.c\""), folder)));
}

static void includes_point_one_way(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) files = source_files();
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        guint layer = 0;
        while (!g_str_has_prefix(file, layers[layer][0]))
            layer++;
        g_auto(GStrv) parts = split_at_includes(file);
        for (guint j = 1; j < g_strv_length(parts); j += 2)
            if (!g_regex_match_simple(layers[layer][1], parts[j], 0, 0))
                fail_msg("%s includes %s", file, parts[j]);
    }
}

/* tsort fails on a circle, and names its members. */
static void no_files_call_each_other_in_a_circle(G_GNUC_UNUSED void **state)
{
    const char *script = "nm -A -P -g librtslab.a | awk '$3 == \"U\" { uses[$1, $2] } $3 != \"U\" { home[$2] = $1 }"
                         " END { for (use in uses) { split(use, part, SUBSEP); if (part[2] in home)"
                         " print part[1], home[part[2]] } }' | tsort";
    g_autofree char *order = output_in(RTS_BUILD, RTS_WORDS("sh", "-c", script));
    assert_contains(order, "core/error.o");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_headers_compile_together),
        cmocka_unit_test(includes_point_one_way),
        cmocka_unit_test(no_files_call_each_other_in_a_circle),
    };
    return cmocka_run_group_tests_name("layout", tests, NULL, NULL);
}
