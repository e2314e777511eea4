/* g_shell_parse_argv cannot tell `<` from '<', so the end of each word is found here and GLib unquotes it. */
#include "harness/subject/pool.h"

#include <string.h>

#include "core/error.h"
#include "core/test_set.h"
#include "core/text.h"

#define BLANKS " \t"
#define OPERATORS "<>|&;()"

void rts_test_free(RtsTest *test)
{
    g_free(test->name);
    g_strfreev(test->arguments);
    g_free(test->input);
    g_free(test->command);
    g_free(test->runner_name);
    g_free(test->filter);
    g_free(test->case_name);
    g_free(test->case_program);
    g_free(test->program);
    g_free(test->directory);
    g_strfreev(test->environment);
    g_clear_pointer(&test->setups, g_array_unref);
    g_free(test->rules.pass_pattern);
    g_free(test->rules.fail_pattern);
    g_free(test->rules.skip_pattern);
    g_free(test);
}

RtsTest *rts_test_copy(const RtsTest *test)
{
    RtsTest *copy = g_memdup2(test, sizeof *test);
    char **const texts[] = {&copy->name,
                            &copy->runner_name,
                            &copy->filter,
                            &copy->case_name,
                            &copy->case_program,
                            &copy->input,
                            &copy->command,
                            &copy->program,
                            &copy->directory,
                            &copy->rules.pass_pattern,
                            &copy->rules.fail_pattern,
                            &copy->rules.skip_pattern};
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    copy->arguments = g_strdupv(test->arguments);
    copy->environment = g_strdupv(test->environment);
    copy->setups = test->setups != NULL ? g_array_copy(test->setups) : NULL;
    return copy;
}

static RtsHash hash_test(RtsHash hash, const RtsTest *test)
{
    const RtsVerdictRules *rules = &test->rules;
    const char *const texts[] = {test->input,         test->command,       test->program,      test->directory,
                                 rules->pass_pattern, rules->fail_pattern, rules->skip_pattern};
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        hash = rts_hash_text(hash, texts[i]);
    const double numbers[] = {test->time_limit, rules->expects_failure, rules->crash_is_error,
                              rules->reads_tap, rules->skip_status,     rules->error_status};
    return rts_hash_bytes(rts_hash_words(rts_hash_words(hash, test->arguments), test->environment), numbers,
                          sizeof numbers);
}

RtsHash rts_pool_test_hash(const RtsPool *pool, guint test)
{
    const GArray *setups = ((const RtsTest *)pool->tests->pdata[test])->setups;
    RtsHash hash = hash_test(0, pool->tests->pdata[test]);
    for (guint i = 0; setups != NULL && i < setups->len; i++) {
        const RtsSetup *setup = &g_array_index(setups, RtsSetup, i);
        hash = hash_test(rts_hash_number(hash, (guint)setup->required), pool->tests->pdata[setup->test]);
    }
    return hash;
}

GHashTable *rts_pool_index(const RtsPool *pool)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < pool->tests->len; i++)
        if (((const RtsTest *)pool->tests->pdata[i])->name != NULL)
            g_hash_table_insert(index, ((const RtsTest *)pool->tests->pdata[i])->name, GUINT_TO_POINTER(i + 1));
    return index;
}

char *rts_text_in_build(const char *text, const char *folder)
{
    if (text == NULL)
        return NULL;
    GString *whole = g_string_new(text);
    g_string_replace(whole, RTS_BUILD_FOLDER, folder, 0);
    return g_string_free(whole, FALSE);
}

RtsPool *rts_pool_new(const char *path)
{
    RtsPool *pool = g_new(RtsPool, 1);
    *pool = (RtsPool){g_strdup(path), g_ptr_array_new_with_free_func((GDestroyNotify)rts_test_free),
                      g_ptr_array_new_with_free_func(g_free), NULL};
    return pool;
}

void rts_pool_free(RtsPool *pool)
{
    g_free(pool->path);
    g_free(pool->folder);
    g_ptr_array_unref(pool->tests);
    g_ptr_array_unref(pool->groups);
    g_free(pool);
}

char *rts_pool_quote(const char *word)
{
    gboolean plain = *word != '\0';
    for (const char *c = word; *c != '\0'; c++)
        plain = plain && (g_ascii_isalnum(*c) || strchr("_-+./,:@%", *c) != NULL);
    return plain ? g_strdup(word) : g_shell_quote(word);
}

/* Where the word that starts here ends. */
static const char *word_end(const char *c, GError **error)
{
    char quote = '\0';
    for (; *c != '\0' && (quote != '\0' || strchr(BLANKS OPERATORS, *c) == NULL); c++) {
        if (*c == '\\' && quote != '\'') {
            if (*++c == '\0') {
                rts_fail(error, RTS_ERROR_INPUT, "the line ends in a backslash, but a test is one line");
                return NULL;
            }
        } else if (*c == quote) {
            quote = '\0';
        } else if (quote == '\0' && (*c == '\'' || *c == '"')) {
            quote = *c;
        }
    }
    if (quote != '\0')
        rts_fail(error, RTS_ERROR_INPUT, "a %c is not closed", quote);
    return quote == '\0' ? c : NULL;
}

static char *take_word(const char **cursor, GError **error)
{
    const char *start = *cursor;
    *cursor = word_end(start, error);
    if (*cursor == NULL)
        return NULL;
    g_autofree char *quoted = g_strndup(start, (gsize)(*cursor - start));
    return g_shell_unquote(quoted, error);
}

static gboolean refuse_operator(const char *start, gsize length, GError **error)
{
    return rts_fail(error, RTS_ERROR_INPUT,
                    "'%.*s' needs a shell: quote it if it is an argument, or write the whole command with $PROGRAM",
                    (int)length, start);
}

/* *cursor is at `<`, or at the descriptor's number before it. */
static gboolean take_input(const char **cursor, RtsTest *test, GError **error)
{
    const char *start = *cursor, *sign = strchr(start, '<');
    const gboolean doubled = sign[1] != '\0' && strchr(OPERATORS, sign[1]) != NULL;
    if (doubled || start + strspn(start, "0") != sign)
        return refuse_operator(start, (gsize)(sign - start) + (doubled ? 2 : 1), error);
    *cursor = sign + 1 + strspn(sign + 1, BLANKS);
    if (strchr("#" OPERATORS, **cursor) != NULL)
        return rts_fail(error, RTS_ERROR_INPUT, "no file follows '<'");
    g_free(test->input);
    test->input = take_word(cursor, error);
    return test->input != NULL;
}

static gboolean take_words(const char *c, RtsTest *test, GError **error)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    while (c += strspn(c, BLANKS), *c != '\0' && *c != '#') {
        if (c[g_ascii_isdigit(*c) ? 1 : 0] == '<') {
            if (!take_input(&c, test, error))
                return FALSE;
        } else if (strchr(OPERATORS, *c) != NULL) {
            return refuse_operator(c, 1, error);
        } else {
            g_autofree char *word = take_word(&c, error);
            if (word == NULL)
                return FALSE;
            g_strv_builder_add(arguments, word);
        }
    }
    test->arguments = g_strv_builder_end(arguments);
    return TRUE;
}

RtsTest *rts_test_parse(const char *line, GError **error)
{
    g_autoptr(RtsTest) test = g_new0(RtsTest, 1);
    if (strlen(line) > RTS_LONGEST_TEST) {
        rts_fail(error, RTS_ERROR_INPUT, "a test has at most %d bytes; put long input in a file", RTS_LONGEST_TEST);
        return NULL;
    }
    if (strstr(line, "$PROGRAM") != NULL || strstr(line, "${PROGRAM") != NULL)
        test->command = g_strdup(line);
    else if (!take_words(line, test, error))
        return NULL;
    return g_steal_pointer(&test);
}

/* What follows the directive, if the line starts with it. */
static char *directive_value(const char *line, const char *directive)
{
    const gsize length = strlen(directive);
    if (g_ascii_strncasecmp(line, directive, length) != 0 || strchr(BLANKS, line[length]) == NULL)
        return NULL;
    return g_strstrip(g_strdup(line + length));
}

/* group_names has the name of each test's group: NULL for the tests before any, which are a group too. */
static void gather_groups(RtsPool *pool, const GPtrArray *group_names)
{
    if (group_names->pdata[group_names->len - 1] == NULL)
        return;
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    for (guint test = 0; test < group_names->len; test++) {
        RtsTestSet *group = g_hash_table_lookup(groups, group_names->pdata[test]);
        if (group == NULL) {
            group = rts_test_set_new(group_names->len);
            g_ptr_array_add(pool->groups, group);
            g_hash_table_insert(groups, group_names->pdata[test], group);
        }
        rts_test_set_add(group, test);
    }
}

static gboolean add_test(RtsPool *pool, const char *line, guint number, char *name, GError **error)
{
    RtsTest *test = pool->tests->len < RTS_MOST_TESTS ? rts_test_parse(line, error) : NULL;
    if (test == NULL) {
        if (pool->tests->len == RTS_MOST_TESTS)
            rts_fail(error, RTS_ERROR_INPUT, "a pool has at most %d tests", RTS_MOST_TESTS);
        g_prefix_error(error, "%s:%u: ", pool->path, number);
        g_free(name);
        return FALSE;
    }
    test->name = name;
    test->line = number;
    g_ptr_array_add(pool->tests, test);
    return TRUE;
}

RtsPool *rts_pool_parse(const char *path, char *const *lines, GError **error)
{
    g_autoptr(RtsPool) pool = rts_pool_new(path);
    g_autoptr(GStringChunk) known_groups = g_string_chunk_new(256);
    g_autoptr(GPtrArray) group_names = g_ptr_array_new();
    g_autofree char *name = NULL;
    char *group = NULL;
    for (guint i = 0; lines[i] != NULL; i++) {
        const char *line = lines[i] + strspn(lines[i], BLANKS);
        g_autofree char *next_group = directive_value(line, "#group");
        char *next_name = directive_value(line, "#name");
        if (next_group != NULL) {
            group = g_string_chunk_insert_const(known_groups, next_group);
        } else if (next_name != NULL) {
            g_free(name);
            name = next_name;
        } else if (*line != '\0' && *line != '#') {
            if (!add_test(pool, line, i + 1, g_steal_pointer(&name), error))
                return NULL;
            g_ptr_array_add(group_names, group);
        }
    }
    if (pool->tests->len == 0) {
        rts_fail(error, RTS_ERROR_INPUT, "%s: has no test; a test without arguments is the line $PROGRAM", path);
        return NULL;
    }
    gather_groups(pool, group_names);
    return g_steal_pointer(&pool);
}

RtsPool *rts_pool_read(const char *path, GError **error)
{
    g_auto(GStrv) lines = rts_text_read_lines(path, error);
    return lines != NULL ? rts_pool_parse(path, lines, error) : NULL;
}
