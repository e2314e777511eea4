/* CTest's tests, from `ctest --show-only=json-v1`. cmake-properties(7) gives the meaning of their properties. */
#include "core/error.h"
#include "core/tool.h"
#include "harness/runners/lister.h"

static const json_t *property(const json_t *test, const char *name)
{
    const json_t *properties = json_object_get(test, "properties");
    for (size_t i = 0; i < json_array_size(properties); i++)
        if (g_strcmp0(json_string_value(json_object_get(json_array_get(properties, i), "name")), name) == 0)
            return json_object_get(json_array_get(properties, i), "value");
    return NULL;
}

static void add_literal(GString *pattern, char c)
{
    if (g_ascii_ispunct(c))
        g_string_append_c(pattern, '\\');
    g_string_append_c(pattern, c);
}

/* In CMake's expressions a backslash makes any character literal, and braces and all within brackets are literal. */
static void add_expression(GString *pattern, const char *c)
{
    for (const char *end = NULL; *c != '\0'; c++) {
        if (*c == '\\' && c[1] != '\0') {
            add_literal(pattern, *++c);
        } else if (*c == '[' && c[1] != '\0' && c[2] != '\0' && (end = strchr(c + 2 + (c[1] == '^'), ']')) != NULL) {
            for (g_string_append_c(pattern, *c++); c < end; c++)
                if (strchr("^-", *c) != NULL)
                    g_string_append_c(pattern, *c);
                else
                    add_literal(pattern, *c);
            g_string_append_c(pattern, ']');
        } else if (strchr("{}", *c) != NULL) {
            add_literal(pattern, *c);
        } else {
            g_string_append_c(pattern, *c);
        }
    }
}

/* One that matches where any of the property's does, in whichever folder the build is; or NULL. */
static char *pattern_of(const RtsLister *lister, const json_t *test, const char *name)
{
    g_auto(GStrv) expressions = rts_json_words(property(test, name));
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (char **expression = expressions; *expression != NULL; expression++) {
        g_string_append(pattern, expression > expressions ? "|(?:" : "(?:");
        add_expression(pattern, *expression);
        g_string_append_c(pattern, ')');
    }
    g_string_replace(pattern, lister->build->folder, "/[^\\n]*", 0);
    return pattern->len > 0 ? g_strdup(pattern->str) : NULL;
}

/* The new value of a variable after OPERATION:OPERAND, or NULL. */
static char *modified(const char *operation, const char *value, const char *first_value)
{
    const char *colon = strchr(operation, ':'), *operand = colon != NULL ? colon + 1 : "";
    if (g_str_has_prefix(operation, "set:"))
        return g_strdup(operand);
    if (g_str_has_prefix(operation, "reset:") || g_str_has_prefix(operation, "unset:"))
        return *operation == 'r' ? g_strdup(first_value) : NULL;
    value = value != NULL ? value : "";
    const char *joint = *value == '\0' || *operation == 's' ? "" : *operation == 'p' ? ":" : ";";
    return g_regex_match_simple("^\\w+_prepend:", operation, 0, 0) ? g_strconcat(operand, joint, value, NULL)
                                                                   : g_strconcat(value, joint, operand, NULL);
}

static GStrv environment_of(const json_t *test)
{
    g_auto(GStrv) settings = rts_json_words(property(test, "ENVIRONMENT"));
    g_auto(GStrv) changes = rts_json_words(property(test, "ENVIRONMENT_MODIFICATION"));
    g_auto(GStrv) first = changes[0] != NULL ? g_get_environ() : NULL;
    g_autoptr(GStrvBuilder) environment = g_strv_builder_new();
    for (char **setting = settings; *setting != NULL; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (g_strv_length(parts) < 2)
            continue;
        first = g_environ_setenv(first, parts[0], parts[1], TRUE);
        g_strv_builder_add(environment, *setting);
    }
    g_auto(GStrv) now = g_strdupv(first);
    for (char **change = changes; *change != NULL; change++) {
        g_auto(GStrv) parts = g_strsplit(*change, "=", 2);
        if (g_strv_length(parts) < 2)
            continue;
        g_autofree char *value = modified(parts[1], g_environ_getenv(now, parts[0]), g_environ_getenv(first, parts[0]));
        g_autofree char *setting = g_strjoin("=", parts[0], value, NULL);
        now = value != NULL ? g_environ_setenv(now, parts[0], value, TRUE) : g_environ_unsetenv(now, parts[0]);
        g_strv_builder_add(environment, setting);
    }
    return g_strv_builder_end(environment);
}

/* CTest fails a test whose program or required files are missing, and its setups may yet make those files. */
static GStrv command_of(const json_t *test)
{
    g_auto(GStrv) command = rts_json_words(json_object_get(test, "command"));
    g_auto(GStrv) required = rts_json_words(property(test, "REQUIRED_FILES"));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **file = required; *file != NULL; file++)
        g_strv_builder_add_many(words, "/bin/sh", "-c", "[ -e \"$0\" ] || kill -9 $$; exec \"$@\"", *file, NULL);
    for (char **word = command; *word != NULL; word++)
        g_strv_builder_add(words, *word);
    if (command[0] == NULL)
        g_strv_builder_add(words, "/dev/null/missing");
    return g_strv_builder_end(words);
}

static void add_test(const RtsLister *lister, const json_t *listed, const char *folder)
{
    g_auto(GStrv) command = command_of(listed);
    const char *directory = json_string_value(property(listed, "WORKING_DIRECTORY"));
    g_autofree char *whole = g_canonicalize_filename(directory != NULL ? directory : folder, folder);
    RtsTest *test =
        rts_lister_add(lister, json_string_value(json_object_get(listed, "name")), (const char *const *)command, whole);
    const json_t *skip_status = property(listed, "SKIP_RETURN_CODE");
    test->environment = environment_of(listed);
    test->time_limit = json_number_value(property(listed, "TIMEOUT"));
    test->rules = (RtsVerdictRules){
        .expects_failure = json_is_true(property(listed, "WILL_FAIL")),
        .crash_is_error = TRUE,
        .skip_status = skip_status == NULL ? 0 : (int)(json_integer_value(skip_status) + 255) % 256 + 1,
        .pass_pattern = pattern_of(lister, listed, "PASS_REGULAR_EXPRESSION"),
        .fail_pattern = pattern_of(lister, listed, "FAIL_REGULAR_EXPRESSION"),
        .skip_pattern = pattern_of(lister, listed, "SKIP_REGULAR_EXPRESSION"),
    };
}

static gboolean sets_up_for(const json_t *setup, const json_t *test)
{
    g_auto(GStrv) offered = rts_json_words(property(setup, "FIXTURES_SETUP"));
    g_auto(GStrv) required = rts_json_words(property(test, "FIXTURES_REQUIRED"));
    for (char **fixture = offered; *fixture != NULL; fixture++)
        if (g_strv_contains((const char *const *)required, *fixture))
            return TRUE;
    return FALSE;
}

/* Whether the setup only asks CMake for the test's program, which the build has made already. */
static gboolean is_redundant_build(const json_t *setup, const json_t *test)
{
    g_auto(GStrv) building = rts_json_words(json_object_get(setup, "command"));
    g_auto(GStrv) command = rts_json_words(json_object_get(test, "command")); /* none if the program is missing */
    if (g_strv_length(building) != 5 || command[0] == NULL)
        return FALSE;
    g_autofree char *program = g_path_get_basename(command[0]);
    return g_str_has_suffix(building[0], "/cmake") &&
           g_strv_equal((const char *const *)building + 1, RTS_WORDS("--build", building[2], "--target", program)) &&
           g_file_test(command[0], G_FILE_TEST_IS_EXECUTABLE);
}

/* The listing has already added the setups of a test's fixtures to DEPENDS. */
static void add_setups(const RtsLister *lister, const GPtrArray *listed)
{
    g_autoptr(GHashTable) index = rts_pool_index(lister->pool);
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < listed->len; i++) {
        g_auto(GStrv) names = rts_json_words(property(listed->pdata[i], "DEPENDS"));
        g_ptr_array_add(before, g_array_new(FALSE, FALSE, sizeof(RtsSetup)));
        for (char **name = names; *name != NULL; name++) {
            const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(index, *name));
            if (number > 0 && !is_redundant_build(listed->pdata[number - 1], listed->pdata[i]))
                g_array_append_val(before->pdata[i],
                                   ((RtsSetup){number - 1, sets_up_for(listed->pdata[number - 1], listed->pdata[i])}));
        }
    }
    rts_lister_order_setups(lister, (GArray *const *)before->pdata);
}

gboolean rts_read_ctest_listing(const RtsLister *lister, const json_t *listing, const char *folder, GError **error)
{
    const json_t *tests = json_object_get(listing, "tests");
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(tests); i++) {
        json_t *test = json_array_get(tests, i);
        if (json_is_true(property(test, "DISABLED")))
            continue;
        if (!json_is_string(json_object_get(test, "name")))
            return rts_fail(error, RTS_ERROR_TOOL, "ctest lists test %zu without a name", i + 1);
        add_test(lister, test, folder);
        g_ptr_array_add(listed, test);
    }
    add_setups(lister, listed);
    return TRUE;
}

gboolean rts_list_ctest(const RtsLister *lister, GError **error)
{
    g_autofree char *folder = rts_lister_find_folder(lister, "CTestTestfile.cmake", NULL);
    if (folder == NULL) /* CMake writes it only after enable_testing() */
        return TRUE;
    g_autoptr(json_t) listing = rts_lister_run_json(lister, folder, RTS_WORDS("ctest", "--show-only=json-v1"), error);
    return listing != NULL && rts_read_ctest_listing(lister, listing, folder, error);
}
