#include "core/random.h"
#include "core/test_set.h"
#include "tests/support/subjects.h"

static RtsPool *read_pool(const char *text, GError **error)
{
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS("pool.txt", text));
    g_autofree char *path = g_build_filename(folder, "pool.txt", NULL);
    return rts_pool_read(path, error);
}

static void add_bracketed(GString *text, const RtsTest *test)
{
    for (char **word = test->arguments; *word != NULL; word++)
        g_string_append_printf(text, "[%s]", *word);
}

static void words_are_those_that_the_shell_finds(G_GNUC_UNUSED void **state)
{
    static const char *const pieces[] = {"a",  "7",   " ", "\t", "'", "\"",   "\\", "#",
                                         "''", "\\'", "*", "[",  "=", "\xe9", "!",  "'<|;'"};
    g_autoptr(gsl_rng) random = rts_random_new(1, "lines", NULL);
    g_autoptr(GString) script = g_string_new("set -f; p() { for w; do printf '[%s]' \"$w\"; done; echo; }\n");
    g_autoptr(GString) ours = g_string_new(NULL);
    for (guint accepted = 0; accepted < 3000;) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (guint count = 1 + rts_random_below(random, 10); count > 0; count--)
            g_string_append(line, pieces[rts_random_below(random, G_N_ELEMENTS(pieces))]);
        g_autoptr(RtsTest) test = rts_test_parse(line->str, NULL);
        if (test == NULL)
            continue;
        accepted++;
        add_bracketed(ours, test);
        g_string_append_c(ours, '\n');
        g_string_append_printf(script, "p %s\n", line->str);
    }
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS("lines.sh", script->str));
    g_autofree char *theirs = output_in(folder, RTS_WORDS("sh", "lines.sh"));
    assert_string_equal(ours->str, theirs);
}

static void input_is_taken_from_among_the_words(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"-n 3 'a b' < sums/1.txt", "[-n][3][a b]", "sums/1.txt"},
        {"<in x", "[x]", "in"},
        {"a<'my file' b # c < d", "[a][b]", "my file"},
        {"0<in 12", "[12]", "in"},
        {"'<' \\< a#b $HOME ~ `x` *", "[<][<][a#b][$HOME][~][`x`][*]", NULL},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(RtsTest) test = rts_test_parse(cases[i][0], NULL);
        g_autoptr(GString) words = g_string_new(NULL);
        add_bracketed(words, test);
        assert_string_equal(words->str, cases[i][1]);
        assert_int_equal(g_strcmp0(test->input, cases[i][2]), 0);
    }
}

static void bad_lines_are_named_with_their_cause(G_GNUC_UNUSED void **state)
{
    g_autofree char *too_long = g_strnfill(RTS_LONGEST_TEST + 1, 'x');
    const char *const cases[][2] = {
        {"a | b", "'|' needs a shell"}, {"a > out", "'>' needs"},        {"a; b", "';' needs"},
        {"<< END", "'<<' needs"},       {"3< in", "'3<' needs"},         {"a <", "no file follows"},
        {"it's", "a ' is not closed"},  {"a \\", "ends in a backslash"}, {too_long, "at most 131071 bytes"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("# title\nfine\n", cases[i][0], NULL);
        g_autoptr(GError) error = NULL;
        assert_null(read_pool(text, &error));
        assert_contains(error->message, "pool.txt:3: ");
        assert_contains(error->message, cases[i][1]);
    }
    g_autoptr(GError) error = NULL;
    assert_null(read_pool("# nothing\n\n", &error));
    assert_contains(error->message, "has no test");
}

static void groups_names_and_commands_survive_windows(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsPool) pool =
        read_pool("\xef\xbb\xbf"
                  "loose\r\n#group a\r\n#name first one\r\n1\r\n \t\r\n#group empty\r\n#GROUP b\r\n"
                  "  # group c\r\n$PROGRAM | wc\r\n#group a \r\n2",
                  NULL);
    assert_int_equal(pool->tests->len, 4);
    const RtsTest *const *tests = (const RtsTest *const *)pool->tests->pdata;
    assert_string_equal(tests[0]->arguments[0], "loose");
    assert_string_equal(tests[1]->name, "first one");
    assert_null(tests[2]->name);
    assert_string_equal(tests[2]->command, "$PROGRAM | wc");
    assert_int_equal(tests[3]->line, 11);
    const guint64 members[] = {1, 2 + 8, 4};
    assert_int_equal(pool->groups->len, G_N_ELEMENTS(members));
    for (guint i = 0; i < G_N_ELEMENTS(members); i++)
        assert_int_equal(((const RtsTestSet *)pool->groups->pdata[i])->words[0], members[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_those_that_the_shell_finds),
        cmocka_unit_test(input_is_taken_from_among_the_words),
        cmocka_unit_test(bad_lines_are_named_with_their_cause),
        cmocka_unit_test(groups_names_and_commands_survive_windows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
