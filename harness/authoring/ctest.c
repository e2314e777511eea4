/* CTest's tests as shell commands that find each version's build from $PROGRAM. */
#include "core/embed.h"
#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "core/tool.h"
#include "harness/authoring/project.h"

RTS_EMBED(rts_ctest_script, "harness/authoring/ctest.cmake");

/* The places of the words that ctest.cmake prints. */
enum { KIND, FOLDER, NAME, REST };

static char **split_command(const char *command)
{
    GStrv words = g_strsplit(command, "\037", -1);
    if (words[0] != NULL)
        g_clear_pointer(&words[g_strv_length(words) - 1], g_free);
    return words;
}

/* The last value that the commands give the test's property, or NULL. */
static const char *property(const GPtrArray *commands, const char *name)
{
    const char *value = NULL;
    for (guint i = 0; commands != NULL && i < commands->len; i++) {
        char **word = commands->pdata[i];
        while (*word != NULL && !g_str_equal(*word++, "PROPERTIES")) {
        }
        for (; word[0] != NULL && word[1] != NULL; word += 2)
            value = g_str_equal(word[0], name) ? word[1] : value;
    }
    return value;
}

static void add_word(GString *line, const char *word, const char *folder)
{
    g_auto(GStrv) pieces = g_strsplit(word, folder, -1);
    g_string_append(line, *word == '\0' ? " ''" : " ");
    for (guint i = 0; pieces[i] != NULL; i++) {
        g_autofree char *quoted = rts_pool_quote(pieces[i]);
        g_string_append_printf(line, "%s%s", i > 0 ? "\"$top\"" : "", *pieces[i] != '\0' ? quoted : "");
    }
}

/* CTest looks for a bare name in the test's folder before PATH. */
static void add_test(GString *pool, char *const *test, const GPtrArray *properties, const char *folder,
                     const char *program)
{
    const char *directory = property(properties, "WORKING_DIRECTORY"), *variables = property(properties, "ENVIRONMENT");
    const char *disabled = property(properties, "DISABLED");
    if (test[REST] == NULL ||
        (disabled != NULL && !g_regex_match_simple("^(0|off|no|false|)$", disabled, G_REGEX_CASELESS, 0)))
        return;
    g_autofree char *suffix = rts_pool_quote(program), *beside = g_build_filename(test[FOLDER], test[REST], NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "top=$(cd \"${PROGRAM%%/%s}\" && pwd); cd", suffix);
    add_word(line, directory != NULL ? directory : test[FOLDER], folder);
    g_string_append(line, variables != NULL ? " && exec env" : " && exec");
    g_auto(GStrv) settings = g_strsplit(variables != NULL ? variables : "", ";", -1);
    for (guint i = 0; settings[i] != NULL; i++)
        add_word(line, settings[i], folder);
    const gboolean is_beside = !g_path_is_absolute(test[REST]) && g_file_test(beside, G_FILE_TEST_IS_REGULAR);
    add_word(line, is_beside ? beside : test[REST], folder);
    for (guint i = REST + 1; test[i] != NULL; i++)
        add_word(line, test[i], folder);
    if (strpbrk(line->str, "\r\n") != NULL || strpbrk(test[NAME], "\r\n") != NULL)
        rts_warn("the test %s is left out, since its command has several lines", test[NAME]);
    else
        g_string_append_printf(pool, "#name %s\n%s\n", test[NAME], line->str);
}

static char *list_commands(const char *folder, GError **error)
{
    g_autoptr(RtsScratch) scratch = rts_scratch_new(error);
    if (scratch == NULL || !rts_file_put(scratch, "list.cmake", rts_ctest_script, error))
        return NULL;
    g_autofree char *here = g_strconcat("-DHERE=", folder, NULL), *list = g_build_filename(scratch, "list", NULL);
    g_autofree char *output = g_strconcat("-DOUTPUT=", list, NULL);
    const RtsToolCall call = {.argv = RTS_WORDS("cmake", here, output, "-P", "list.cmake"), .folder = scratch};
    return rts_tool_run(&call, NULL, error) ? rts_text_read(list, NULL, error) : NULL;
}

char *rts_ctest_pool(const RtsBuild *build, const char *cmake_folder, const char *program, GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(cmake_folder, build->folder);
    g_autofree char *list = list_commands(folder, error);
    if (list == NULL)
        return NULL;
    g_auto(GStrv) commands = g_strsplit(list, "\036", -1);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GHashTable) properties =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; commands[i] != NULL && commands[i][0] != '\0'; i++) {
        char **words = split_command(commands[i]);
        g_ptr_array_add(all, words);
        if (g_strv_length(words) <= NAME || !g_str_equal(words[KIND], "properties"))
            continue;
        if (!g_hash_table_contains(properties, words[NAME]))
            g_hash_table_insert(properties, words[NAME], g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(properties, words[NAME]), words);
    }
    GString *pool = g_string_new(NULL);
    for (guint i = 0; i < all->len; i++) {
        char **words = all->pdata[i];
        if (g_strv_length(words) > NAME && g_str_equal(words[KIND], "test"))
            add_test(pool, words, g_hash_table_lookup(properties, words[NAME]), build->folder, program);
    }
    return g_string_free(pool, FALSE);
}
