/* The line is a subshell, in which each part that fails sets $failed. */
#include "harness/runners/command.h"

enum { LONGEST_PATTERN = 8000 }; /* CTest's regular expressions have a size limit */

/* A blank, and then the word for sh, on one line. */
static void add_word(GString *line, const char *word)
{
    g_string_append(line, *word == '\0' ? " ''" : " ");
    for (gsize length = 0; *word != '\0'; word += MAX(length, 1)) {
        length = strcspn(word, RTS_BUILD_FOLDER "\n");
        g_autofree char *piece = g_strndup(word, length), *quoted = rts_pool_quote(piece);
        g_string_append(line, length > 0 ? quoted : *word == '\n' ? "\"${newline%.}\"" : "\"$top\"");
    }
}

static void add_words(GString *line, char *const *words)
{
    for (; words != NULL && *words != NULL; words++)
        add_word(line, *words);
}

static char *spell(const RtsTest *test)
{
    GString *line = g_string_new("(cd");
    if (test->directory != NULL)
        add_word(line, test->directory);
    else
        g_string_append(line, " \"$work/inputs\"");
    for (char **variable = test->environment; variable != NULL && variable[test->case_variables] != NULL; variable++) {
        g_string_append(line, strchr(*variable, '=') != NULL ? " && export" : " && unset");
        add_word(line, *variable);
    }
    g_string_append(line, test->command != NULL ? " && sh -c" : test->program != NULL ? " &&" : " && \"$PROGRAM\"");
    if (test->command != NULL || test->program != NULL)
        add_word(line, test->command != NULL ? test->command : test->program);
    add_words(line, test->arguments);
    g_string_append(line, " <");
    add_word(line, test->input != NULL ? test->input : "/dev/null");
    return g_string_free(g_string_append_c(line, ')'), FALSE);
}

static char *handle_of(const RtsTest *test, RtsRunnerKind runner)
{
    return runner == RTS_RUNNER_NONE || runner == RTS_RUNNER_MAKE ? spell(test) : g_strdup(test->runner_name);
}

RtsRerun *rts_pool_rerun(const RtsPool *pool, guint index, RtsRunnerKind runner)
{
    const RtsTest *test = pool->tests->pdata[index];
    const guint count = test->setups != NULL ? test->setups->len : 0;
    RtsRerun *rerun = g_new(RtsRerun, 1);
    *rerun =
        (RtsRerun){g_strdup(pool->folder), handle_of(test, runner), g_strdup(test->filter), g_new0(char *, count + 1)};
    for (guint i = 0; i < count; i++)
        rerun->setups[i] = handle_of(pool->tests->pdata[g_array_index(test->setups, RtsSetup, i).test], runner);
    return rerun;
}

static void add_ctest(GString *line, const GPtrArray *names)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        g_string_append(pattern, pattern->len > 0 ? "|^" : "^");
        for (const char *c = names->pdata[i]; *c != '\0'; c++)
            g_string_append_printf(pattern, strchr("\\^$.[]|()?*+", *c) != NULL ? "\\%c" : "%c", *c);
        g_string_append_c(pattern, '$');
        if (i + 1 == names->len || pattern->len > LONGEST_PATTERN) {
            g_string_append(line, " ctest --output-on-failure --no-tests=error -R");
            add_word(line, pattern->str);
            g_string_append(line, " || failed=1;");
            g_string_truncate(pattern, 0);
        }
    }
}

/* What stands before a name's first colon is a subproject to Meson. */
static void add_meson(GString *line, const GPtrArray *names)
{
    g_string_append(line, " meson test --print-errorlogs");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *word = g_strconcat(*name == '-' || strchr(name, ':') != NULL ? ":" : "", name, NULL);
        add_word(line, word);
    }
    g_string_append(line, " || failed=1;");
}

/* A test belongs to the nearest Makefile above it. */
static void add_automake(GString *line, const GPtrArray *names)
{
    g_string_append(line, " for test in");
    for (guint i = 0; i < names->len; i++)
        add_word(line, names->pdata[i]);
    g_string_append(line, "; do test=./$test; dir=${test%/*}; until [ -f \"$dir/Makefile\" ] || [ \"$dir\" = . ]; do"
                          " dir=${dir%/*}; done; test=${test#\"$dir\"/};"
                          " make -C \"$dir\" check-TESTS TESTS=\"$test\" TEST_LOGS=\"$test.log\" || failed=1; done;");
}

static void add_spelled(GString *line, const GPtrArray *tests)
{
    for (guint i = 0; i < tests->len; i++)
        g_string_append_printf(line, " %s || failed=1;", (const char *)tests->pdata[i]);
}

static void add_tests(GString *line, RtsRunnerKind runner, const GPtrArray *tests)
{
    static void (*const adders[])(GString *, const GPtrArray *) = {
        [RTS_RUNNER_NONE] = add_spelled,      [RTS_RUNNER_CTEST] = add_ctest,  [RTS_RUNNER_MESON] = add_meson,
        [RTS_RUNNER_AUTOMAKE] = add_automake, [RTS_RUNNER_MAKE] = add_spelled,
    };
    if (tests->len > 0)
        adders[runner](line, tests);
}

/* Adds the test with its setups, as far as they are new. */
static void gather(GPtrArray *tests, GHashTable *gathered, const RtsRerun *rerun)
{
    for (char **setup = rerun->setups; setup != NULL && *setup != NULL; setup++)
        if (g_hash_table_add(gathered, *setup))
            g_ptr_array_add(tests, *setup);
    if (g_hash_table_add(gathered, rerun->test))
        g_ptr_array_add(tests, rerun->test);
}

/* GoogleTest takes several cases of a program at once. Returns how many reruns were added. */
static guint add_filtered(GString *line, RtsRunnerKind runner, RtsRerun *const *reruns, guint count)
{
    static const char joinable[] = "GTEST_FILTER=";
    g_autoptr(GString) filter = g_string_new(reruns[0]->filter);
    guint taken = 1;
    for (; taken < count && g_str_has_prefix(filter->str, joinable) && reruns[taken]->filter != NULL &&
           g_str_equal(reruns[taken]->test, reruns[0]->test);
         taken++)
        g_string_append_printf(filter, ":%s", reruns[taken]->filter + strlen(joinable));
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_autoptr(GHashTable) gathered = g_hash_table_new(g_str_hash, g_str_equal);
    gather(tests, gathered, reruns[0]);
    g_auto(GStrv) settings = g_strsplit(filter->str, "\n", -1);
    g_string_append(line, " (export");
    add_words(line, settings);
    g_string_append_c(line, ';');
    add_tests(line, runner, tests);
    g_string_append(line, " exit $failed) || failed=1;");
    return taken;
}

/* Defines only what the parts use. */
static char *enclose(const char *parts, const char *folder, const char *inputs, const char *program)
{
    GString *line = g_string_new("(failed=0;");
    if (strstr(parts, "${newline%.}") != NULL)
        g_string_append(line, " newline=$(printf '\\n.');");
    if (strstr(parts, "\"$top\"") != NULL || strstr(parts, "PROGRAM") != NULL)
        g_string_append(line, " top=$PWD;");
    if (program != NULL && strstr(parts, "PROGRAM") != NULL) {
        g_autofree char *setting = g_strconcat("PROGRAM=" RTS_BUILD_FOLDER "/", program, NULL);
        add_word(g_string_append(line, " export"), setting);
        g_string_append_c(line, ';');
    }
    if (strstr(parts, "\"$work/inputs\"") != NULL) {
        g_string_append(line, " work=$(mktemp -d) || exit; trap 'rm -rf \"$work\"' EXIT;");
        g_string_append(line, inputs != NULL ? " cp -RL" : " mkdir");
        if (inputs != NULL)
            add_word(line, inputs);
        g_string_append(line, " \"$work/inputs\";");
    }
    if (folder != NULL && !g_str_equal(folder, ".")) { /* so that it works from the project's top too */
        g_autofree char *word = rts_pool_quote(folder);
        g_string_append_printf(line,
                               " [ -f CTestTestfile.cmake ] || [ -d meson-info ] || [ -f config.status ] || cd %s"
                               " || exit;",
                               word);
    }
    g_string_append_printf(line, "%s exit $failed)", parts);
    return g_string_free(line, FALSE);
}

char *rts_command_line(RtsRunnerKind runner, const GPtrArray *reruns, const char *inputs, const char *program)
{
    if (reruns->len == 0)
        return g_strdup("true");
    RtsRerun *const *all = (RtsRerun *const *)reruns->pdata;
    g_autoptr(GPtrArray) whole = g_ptr_array_new();
    g_autoptr(GHashTable) gathered = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < reruns->len; i++)
        if (all[i]->filter == NULL)
            gather(whole, gathered, all[i]);
    g_autoptr(GString) parts = g_string_new(NULL);
    add_tests(parts, runner, whole);
    for (guint i = 0; i < reruns->len;)
        i += g_hash_table_contains(gathered, all[i]->test) ? 1 : add_filtered(parts, runner, all + i, reruns->len - i);
    return enclose(parts->str, all[0]->folder, inputs, program);
}
