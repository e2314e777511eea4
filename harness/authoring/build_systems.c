#include "harness/authoring/build_systems.h"

#include "core/files.h"
#include "core/text.h"
#include "core/tool.h"

/* Options such as BUILD_TESTING, WITH_TESTS or foo_unit_tests, but not FOO_TEST_WITH_VALGRIND or FOO_FUZZ_TESTS. */
#define FOR_TESTS "^(?!.*(FUZZ|BENCH|PERF|SLOW|LONG|INSTALL|GTEST|GOOGLE|VALGRIND|SYSTEM))(.*[_-])?(UNIT)?TEST(S|ING)?$"
#define NEGATED "(^|[_-])(WITHOUT|NO|DISABLE|SKIP)[_-]"
/* Documentation needs tools that tests do not. */
#define FOR_DOCUMENTATION "(^|[_-])(DOCS?|DOCUMENTATION|DOXYGEN)$"

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static gboolean has(const char *sources, const char *file)
{
    g_autofree char *path = g_build_filename(sources, file, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* The text of the first of these files that can be read, or "". */
static char *read_first(const char *sources, const char *const *files)
{
    char *text = NULL;
    for (; text == NULL && *files != NULL; files++) {
        g_autofree char *path = g_build_filename(sources, *files, NULL);
        text = rts_text_read(path, NULL, NULL);
    }
    return text != NULL ? text : g_strdup("");
}

/* The pattern's groups are an option's name and its default. */
static void add_options(GString *command, const char *text, const char *pattern, const char *on, const char *off)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0);
    for (guint i = 1, count = g_strv_length(parts); i + 1 < count; i += 3) {
        const char *name = parts[i], *value = parts[i + 1];
        const gboolean is_for_tests = matches(FOR_TESTS, name), wanted = is_for_tests != matches(NEGATED, name);
        const gboolean is_so =
            matches(wanted ? "^(on|true|yes|1|enabled|auto)$" : "^(off|false|no|0|disabled|)$", value);
        const gboolean is_feature = matches("^(enabled|disabled|auto)$", value);
        g_autofree char *option =
            g_strdup_printf(" -D%s=%s", name, is_feature ? (wanted ? "enabled" : "disabled") : (wanted ? on : off));
        if ((is_for_tests || matches(FOR_DOCUMENTATION, name)) && !is_so && strstr(command->str, option) == NULL)
            g_string_append(command, option);
    }
}

#define CMAKE_OPTION "^\\s*(?:cmake_dependent_)?option\\s*\\(\\s*([\\w-]+)\\s+\"(?:[^\"\\\\]|\\\\.)*\"\\s*([^\\s)]*)"
#define CMAKE_CONDITION "^\\s*if\\s*\\(\\s*(\\w+)()\\s*\\)"

/* `patterns` find what may turn the tests on. */
static char *cmake_build(const char *sources, const char *folder, const char *const *patterns)
{
    GString *command = g_string_new(NULL);
    g_string_printf(command, "cmake -S %s -B _build", folder);
    g_autofree char *top = g_build_filename(sources, folder, NULL);
    g_autoptr(GPtrArray) paths = *patterns != NULL ? rts_tree_list(top, NULL) : NULL;
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        if (!matches("^((src|tests?)/)?CMakeLists.txt$|^(cmake/)?[^/]*\\.cmake$", paths->pdata[i]))
            continue;
        g_autofree char *text = read_first(top, RTS_WORDS(paths->pdata[i]));
        for (const char *const *pattern = patterns; *pattern != NULL; pattern++)
            add_options(command, text, *pattern, "ON", "OFF");
    }
    return g_string_free(g_string_append(command, " && cmake --build _build"), FALSE);
}

static char *meson_build(const char *sources, gboolean tests)
{
    GString *command = g_string_new("meson setup _build");
    g_autofree char *text = read_first(sources, RTS_WORDS("meson.options", "meson_options.txt"));
    if (tests)
        add_options(
            command, text,
            "^\\s*option\\s*\\(\\s*'([\\w-]+)'(?:'[^']*'|[^')])*?value\\s*:\\s*'?(true|false|enabled|disabled)\\b",
            "true", "false");
    g_string_append(command, tests ? " && ninja -C _build all meson-test-prereq" : " && ninja -C _build");
    return g_string_free(command, FALSE);
}

static void add(GArray *recipes, char *build, RtsRunnerKind runner)
{
    g_array_append_val(recipes, ((RtsRecipe){build, runner}));
}

/* A project may test a variable that it never declares as an option. */
static void add_cmake(GArray *recipes, const char *sources, const char *folder, gboolean tests)
{
    char *declared = cmake_build(sources, folder, RTS_WORDS(tests ? CMAKE_OPTION : NULL));
    g_autofree char *tested = cmake_build(sources, folder, RTS_WORDS(tests ? CMAKE_OPTION : NULL, CMAKE_CONDITION));
    add(recipes, declared, RTS_RUNNER_CTEST);
    if (!g_str_equal(declared, tested))
        add(recipes, g_steal_pointer(&tested), RTS_RUNNER_CTEST);
}

/* One call makes the default goal too, which the tests may need without saying so. */
static void add_make(GArray *recipes, const char *sources, const char *before, gboolean tests)
{
    g_autofree char *text = read_first(sources, RTS_WORDS("GNUmakefile", "makefile", "Makefile", "Makefile.in"));
    g_auto(GStrv) first =
        g_regex_split_simple("^(\\w[\\w.-]*)[\\w .-]*:(?!=)", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    for (const char *const *target = RTS_WORDS("check", "test", "tests"); tests && *target != NULL; target++) {
        g_autofree char *rule = g_strdup_printf("^([\\w.-]+ +)*%s( +[\\w.-]+)* *:(?!=)", *target);
        if (!g_regex_match_simple(rule, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0))
            continue;
        if (g_strv_length(first) > 1 && !g_str_equal(first[1], *target))
            add(recipes, g_strdup_printf("%smake %s %s", before, first[1], *target), RTS_RUNNER_MAKE);
        add(recipes, g_strdup_printf("%smake %s", before, *target), RTS_RUNNER_MAKE);
    }
    add(recipes, g_strconcat(before, "make", NULL), RTS_RUNNER_NONE);
}

static RtsRunnerKind runner_of(const char *sources, const char *build)
{
    if (matches("\\bcmake\\b", build))
        return RTS_RUNNER_CTEST;
    if (matches("\\bmeson\\b", build))
        return RTS_RUNNER_MESON;
    if (!matches("\\bmake\\b", build))
        return RTS_RUNNER_NONE;
    return has(sources, "Makefile.am") && matches("configure|autogen", build) ? RTS_RUNNER_AUTOMAKE : RTS_RUNNER_MAKE;
}

static void recipe_clear(gpointer recipe)
{
    g_free(((RtsRecipe *)recipe)->build);
}

GArray *rts_recipes_find(const char *sources, const char *build, gboolean tests)
{
    GArray *recipes = g_array_new(FALSE, FALSE, sizeof(RtsRecipe));
    g_array_set_clear_func(recipes, recipe_clear);
    if (build != NULL) {
        if (*build != '\0')
            add(recipes, g_strdup(build), runner_of(sources, build));
        return recipes;
    }
    if (has(sources, "CMakeLists.txt"))
        add_cmake(recipes, sources, ".", tests);
    const char *configure = has(sources, "configure")      ? "./configure && "
                            : has(sources, "configure.ac") ? "autoreconf -i && ./configure && "
                                                           : NULL;
    if (configure != NULL && has(sources, "Makefile.am"))
        add(recipes, g_strconcat(configure, "make", NULL), RTS_RUNNER_AUTOMAKE);
    else if (configure != NULL || has(sources, "GNUmakefile") || has(sources, "Makefile") || has(sources, "makefile"))
        add_make(recipes, sources, configure != NULL ? configure : "", tests);
    if (has(sources, "meson.build"))
        add(recipes, meson_build(sources, tests), RTS_RUNNER_MESON);
    /* A library that is one header may have a build only for its tests. */
    for (const char *const *folder = RTS_WORDS("test", "tests"); tests && recipes->len == 0 && *folder; folder++) {
        g_autofree char *top = g_build_filename(sources, *folder, NULL);
        g_autofree char *make = g_strdup_printf("cd %s && ", *folder);
        if (has(top, "CMakeLists.txt"))
            add_cmake(recipes, sources, *folder, tests);
        else if (has(top, "Makefile"))
            add_make(recipes, top, make, tests);
    }
    return recipes;
}
