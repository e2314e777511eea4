/* make install and uninstall, and the installed program used from elsewhere. */
#include "tests/support/support.h"

static void make(const char *target, const char *folder)
{
    g_autofree char *destination = g_strconcat("DESTDIR=", folder, NULL);
    /* -o: the program under test is built already, perhaps with other flags. */
    g_free(output_in(NULL, RTS_WORDS("make", "-s", target, "BUILD=" RTS_BUILD, "-o", RTS_BUILD "/rtslab",
                                     "PREFIX=/opt/r t", destination)));
}

static void assert_completes(const char *prefix, const char *line, const char *expected)
{
    g_autofree char *script = g_strdup_printf(". share/bash-completion/completions/rtslab; COMP_WORDS=(rtslab %s);"
                                              "COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
                                              "_rtslab bin/rtslab \"${COMP_WORDS[-1]}\"; echo \"${COMPREPLY[*]}\"",
                                              line);
    g_autofree char *choices = output_in(prefix, RTS_WORDS("bash", "-c", script));
    assert_string_equal(g_strchomp(choices), expected);
}

static void installs_runs_and_uninstalls(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) root = scratch_new(), elsewhere = scratch_new();
    make("install", root);
    g_autofree char *prefix = g_build_filename(root, "opt/r t", NULL);
    g_autofree char *program = g_build_filename(prefix, "bin/rtslab", NULL);

    write_file(prefix, "share/rtslab/experiments.conf", "[small]\nsubjects = subjects/graves/tcas\nsuites = 3\n");
    g_free(output_in(elsewhere, RTS_WORDS(program, "run")));
    g_autofree char *table = output_in(elsewhere, RTS_WORDS(program, "table", "out/small", "1", "--format", "csv"));
    assert_contains(table, "tcas,9,135,41,1608,");
    write_file(elsewhere, "experiments.conf", "[own]\nsubjects = subjects/graves/tca*\nsuites = 3\n");
    g_autofree char *summary = output_in(elsewhere, RTS_WORDS(program, "run"));
    assert_contains(summary, "41 versions of tcas");

    g_autofree char *page = read_file(prefix, "share/man/man1/rtslab.1");
    assert_contains(page, ".SS \"rtslab subject record [OPTION...] SUBJECT DEST\"");
    assert_contains(page, ".B \\-\\-explain\n");
    assert_completes(prefix, "s", "select subject");
    assert_completes(prefix, "subject re", "record");
    assert_completes(prefix, "select x --te", "--technique");
    assert_completes(prefix, "select ''", "");

    write_file(prefix, "share/rtslab/subjects/mine.txt", "a user's file");
    make("uninstall", root);
    g_autofree char *left = output_in(prefix, RTS_WORDS("find", ".", "-type", "f"));
    assert_string_equal(left, "./share/rtslab/subjects/mine.txt\n");
}

static void every_command_has_help_with_an_example(G_GNUC_UNUSED void **state)
{
    g_autofree char *list = output_in(NULL, RTS_WORDS("rtslab", "--help"));
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    guint commands = 0;
    for (char **line = lines; *line != NULL; line++) {
        if (!g_str_has_prefix(*line, "  "))
            continue;
        g_autofree char *name = g_strndup(*line + 2, (gsize)(strstr(*line + 2, "  ") - *line - 2));
        g_autofree char *call = g_strdup_printf(RTS_BUILD "/rtslab %s --help", name);
        g_autofree char *help = output_in(NULL, RTS_WORDS("sh", "-c", call));
        g_autofree char *example = g_strconcat("rtslab ", name, " ", NULL);
        assert_contains(help, "Example:\n");
        assert_contains(strstr(help, "Example:\n"), example);
        commands++;
    }
    assert_true(commands >= 13);
    g_autoptr(Ran) unknown = run_in(NULL, RTS_WORDS("rtslab", "subject", "recrod"));
    assert_int_equal(unknown->status, 2);
    assert_contains(unknown->err, "did you mean 'subject record'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(installs_runs_and_uninstalls),
        cmocka_unit_test(every_command_has_help_with_an_example),
    };
    return cmocka_run_group_tests_name("install", tests, NULL, NULL);
}
