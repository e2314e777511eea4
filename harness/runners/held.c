/* The tests of Automake and of plain Makefiles, from the log of the recipe lines that hold.sh kept from running. */
#include <stdlib.h>

#include "core/files.h"
#include "core/text.h"
#include "core/tool.h"
#include "harness/runners/lister.h"
#include "harness/subject/hold.h"

/* A line's fields in the log. The shell, its flags and the line as make gave it follow, and then the environment. */
enum { MAKE, DIRECTORY, TARGET, LOGS, PROGRAM, TEXT, SHELL };

typedef struct {
    GStrv fields, environment;
} Line;

static void line_free(Line *line)
{
    g_strfreev(line->fields);
    g_strfreev(line->environment);
    g_free(line);
}

/* Takes at least `least` strings, and then those up to an empty one. */
static GStrv take_strings(const char **cursor, const char *end, guint least)
{
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    for (guint count = 0; count < least || (*cursor < end && **cursor != '\0'); count++) {
        g_strv_builder_add(strings, *cursor < end ? *cursor : "");
        *cursor += *cursor < end ? strlen(*cursor) + 1 : 0;
    }
    *cursor += *cursor < end;
    return g_strv_builder_end(strings);
}

static GBytes *read_held(const RtsLister *lister, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(lister->build->folder, RTS_HELD_FOLDER, name, NULL);
    return rts_file_read(path, error);
}

static gboolean is_makes_own(const char *variable)
{
    return g_regex_match_simple("^(MAKE\\w*|MFLAGS|GNUMAKEFLAGS|PWD|OLDPWD|SHLVL|_|RTSLAB_\\w*)=", variable,
                                G_REGEX_RAW, 0);
}

/* What the makefiles exported. The build's PATH, which they may have added to, stands for ours. */
static GStrv exported(char *const *variables, GStrv start)
{
    g_autoptr(GStrvBuilder) environment = g_strv_builder_new();
    for (; *variables != NULL; variables++) {
        if (g_strv_contains((const char *const *)start, *variables) || is_makes_own(*variables))
            continue;
        g_autoptr(GString) variable = g_string_new(*variables);
        if (g_environ_getenv(start, "PATH") != NULL && g_getenv("PATH") != NULL)
            g_string_replace(variable, g_environ_getenv(start, "PATH"), g_getenv("PATH"), 0);
        g_strv_builder_add(environment, variable->str);
    }
    GStrv sorted = g_strv_builder_end(environment);
    if (sorted[0] != NULL)
        qsort(sorted, g_strv_length(sorted), sizeof *sorted, rts_text_compare_names);
    return sorted;
}

/* From each target's whole path to its lines. A target that a later make ran again has only those of that run. */
static GHashTable *read_recipes(const RtsLister *lister, GError **error)
{
    g_autoptr(GBytes) log = read_held(lister, "log", error), first = log ? read_held(lister, "start", error) : NULL;
    if (first == NULL)
        return NULL;
    const char *cursor = g_bytes_get_data(first, NULL);
    g_auto(GStrv) start = take_strings(&cursor, cursor + g_bytes_get_size(first), 0);
    GHashTable *recipes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    cursor = g_bytes_get_data(log, NULL);
    for (const char *end = cursor + g_bytes_get_size(log); cursor < end;) {
        Line *line = g_new(Line, 1);
        line->fields = take_strings(&cursor, end, SHELL + 2);
        g_auto(GStrv) variables = take_strings(&cursor, end, 0);
        line->environment = exported(variables, start);
        g_autofree char *target = g_canonicalize_filename(line->fields[TARGET], line->fields[DIRECTORY]);
        GPtrArray *lines = g_hash_table_lookup(recipes, target);
        if (lines == NULL || !g_str_equal(((const Line *)lines->pdata[0])->fields[MAKE], line->fields[MAKE])) {
            lines = g_ptr_array_new_with_free_func((GDestroyNotify)line_free);
            g_hash_table_insert(recipes, g_steal_pointer(&target), lines);
        }
        g_ptr_array_add(lines, line);
    }
    return recipes;
}

/* The name starts with the line's directory, from the top of what was configured. */
static RtsTest *add_test(const RtsLister *lister, const Line *line, const char *name, const char *text)
{
    g_autofree char *top = g_canonicalize_filename(lister->pool->folder, lister->build->folder);
    const char *within = rts_path_within(line->fields[DIRECTORY], top);
    name += g_str_has_prefix(name, "./") ? strlen("./") : 0;
    g_autofree char *whole = within != NULL && *within != '\0' ? g_strconcat(within, "/", name, NULL) : g_strdup(name);
    g_auto(GStrv) words = g_strdupv(line->fields + SHELL);
    char **last = &words[g_strv_length(words) - 1];
    g_free(*last);
    *last = g_strdup(text);
    /* A plain call of a program needs no shell, as make knows too. */
    if (g_regex_match_simple("^\\s*[\\w.+-]*/[\\w ./+,:@%=-]*$", text, G_REGEX_RAW, 0)) {
        g_strfreev(words);
        g_shell_parse_argv(text, NULL, &words, NULL);
        g_autofree char *relative = words[0];
        words[0] = g_canonicalize_filename(relative, line->fields[DIRECTORY]);
    }
    RtsTest *test =
        rts_lister_add(lister, g_strdelimit(whole, "\n\r\t", ' '), (const char *const *)words, line->fields[DIRECTORY]);
    test->environment = g_strdupv(line->environment);
    return test;
}

/* Automake's driver always succeeds, and leaves the results in NAME.trs. */
static void add_driven_test(const RtsLister *lister, const Line *line)
{
    g_autofree char *stem = g_strndup(line->fields[TARGET], strlen(line->fields[TARGET]) - strlen(".log"));
    g_autofree char *word = rts_pool_quote(stem);
    g_autofree char *text =
        g_strdup_printf("(%s) >/dev/null || exit 99; cat %s.log; result=77; while read -r key value; do "
                        "case $key$value in :test-result:FAIL*|:test-result:XPASS*|:test-result:ERROR*) "
                        "exit 1;; :test-result:PASS*|:test-result:XFAIL*) result=0;; esac; "
                        "done < %s.trs && exit $result",
                        line->fields[TEXT], word, word);
    add_test(lister, line, stem, text)->rules.skip_status = 77;
}

/* A loop over plain words, such as Automake's older harness has, is a test for each. */
static gboolean add_loop(const RtsLister *lister, const Line *line)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "(\\bfor \\w+ in |\\blist=')([\\w\\s./+-]+)(;\\s*(?:\\\\\\n\\s*)?do\\b|')", line->fields[TEXT], G_REGEX_RAW, 0);
    if (g_strv_length(parts) != 5)
        return FALSE;
    g_auto(GStrv) words = g_strsplit_set(parts[2], " \t\n", -1);
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *text = g_strconcat(parts[0], parts[1], *word, parts[3], parts[4], NULL);
        if (**word != '\0')
            add_test(lister, line, *word, text);
    }
    return TRUE;
}

/* Whether the line names a file that the build did not leave, and that an earlier line names too. */
static gboolean shares_file(const Line *line, const Line *earlier)
{
    g_auto(GStrv) words = g_strsplit_set(line->fields[TEXT], " \t<>|;&'\"=", -1);
    g_auto(GStrv) earlier_words = g_strsplit_set(earlier->fields[TEXT], " \t<>|;&'\"=", -1);
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, line->fields[DIRECTORY]);
        if (strpbrk(*word, "./") != NULL && !g_file_test(path, G_FILE_TEST_EXISTS) &&
            g_strv_contains((const char *const *)earlier_words, *word))
            return TRUE;
    }
    return FALSE;
}

/* A line that runs a program starts a test, unless it or a later line needs what the test so far has written. */
static guint end_of_test(const GPtrArray *lines, guint first)
{
    guint end = first + 1;
    for (guint i = end; i < lines->len; i++) {
        gboolean belongs = i == end && *((const Line *)lines->pdata[i])->fields[PROGRAM] == '\0';
        for (guint j = first; j < end && !belongs; j++)
            belongs = shares_file(lines->pdata[i], lines->pdata[j]);
        end = belongs ? i + 1 : end;
    }
    return end;
}

static void add_recipe(const RtsLister *lister, const GPtrArray *lines)
{
    for (guint first = 0, end = 0; first < lines->len; first = end) {
        const Line *line = lines->pdata[first];
        end = end_of_test(lines, first);
        g_autoptr(GString) text = g_string_new(NULL);
        guint steps = 0;
        for (guint i = first; i < end; i++) {
            const char *step = ((const Line *)lines->pdata[i])->fields[TEXT];
            if (i == first || !g_regex_match_simple("^\\s*(echo [^|;&>]*|rm -[^|;&]*)$", step, G_REGEX_RAW, 0))
                g_string_append_printf(text, steps++ > 0 ? " && (%s\n)" : "(%s\n)", step);
        }
        g_autofree char *name = g_strstrip(g_strdup(line->fields[TEXT]));
        if (g_str_has_suffix(line->fields[TARGET], ".log"))
            add_driven_test(lister, line);
        else if (steps > 1 || !add_loop(lister, line))
            add_test(lister, line, name, steps > 1 ? text->str : name);
    }
}

/* With Automake, `b.log: a.log` makes test b wait for test a. */
static void add_setups(const RtsLister *lister, const GPtrArray *first_lines, GHashTable *numbers)
{
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < first_lines->len; i++) {
        const Line *line = first_lines->pdata[i];
        g_auto(GStrv) logs = g_strsplit(line->fields[LOGS], ":", -1);
        g_ptr_array_add(before, g_array_new(FALSE, FALSE, sizeof(RtsSetup)));
        for (char **log = logs; *log != NULL; log++) {
            g_autofree char *target = g_canonicalize_filename(*log, line->fields[DIRECTORY]);
            const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, target));
            if (number > 0)
                g_array_append_val(before->pdata[i], ((RtsSetup){number - 1, FALSE}));
        }
    }
    rts_lister_order_setups(lister, (GArray *const *)before->pdata);
}

/* A target `test` may only build a program of that name, for users to run. */
static void add_namesake(const RtsLister *lister)
{
    for (char **program = lister->build->programs; program != NULL && *program != NULL; program++) {
        g_autofree char *path = g_build_filename(lister->build->folder, *program, NULL);
        if (g_strv_contains(RTS_WORDS("test", "tests", "check"), *program))
            rts_lister_add(lister, *program, RTS_WORDS(path), lister->build->folder);
    }
}

gboolean rts_list_held(const RtsLister *lister, GError **error)
{
    g_autoptr(GHashTable) recipes = read_recipes(lister, error);
    if (recipes == NULL)
        return FALSE;
    if (lister->subject->runner == RTS_RUNNER_AUTOMAKE)
        g_free(rts_lister_find_folder(lister, "config.status", NULL));
    guint count = 0;
    g_autofree gpointer *targets = g_hash_table_get_keys_as_array(recipes, &count);
    qsort(targets, count, sizeof *targets, rts_text_compare_names);
    g_autoptr(GPtrArray) first_lines = g_ptr_array_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        const GPtrArray *lines = g_hash_table_lookup(recipes, targets[i]);
        add_recipe(lister, lines);
        g_hash_table_insert(numbers, targets[i], GUINT_TO_POINTER(lister->pool->tests->len));
        while (first_lines->len < lister->pool->tests->len)
            g_ptr_array_add(first_lines, lines->pdata[0]);
    }
    add_setups(lister, first_lines, numbers);
    if (count == 0 && lister->subject->runner == RTS_RUNNER_MAKE)
        add_namesake(lister);
    return TRUE;
}
