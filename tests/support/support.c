#include "tests/support/support.h"

#include <sys/wait.h>

Ran *run_in(const char *folder, const char *const *argv)
{
    g_auto(GStrv) words = g_strdupv((char **)argv);
    if (g_str_equal(words[0], "rtslab")) {
        g_free(words[0]);
        words[0] = g_canonicalize_filename(RTS_BUILD "/rtslab", NULL);
    }
    Ran *ran = g_new0(Ran, 1);
    g_autoptr(GError) error = NULL;
    g_spawn_sync(folder, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &ran->out, &ran->err, &ran->status, &error);
    assert_no_error(error);
    ran->status = WIFEXITED(ran->status) ? WEXITSTATUS(ran->status) : 128 + WTERMSIG(ran->status);
    return ran;
}

void ran_free(Ran *ran)
{
    g_free(ran->out);
    g_free(ran->err);
    g_free(ran);
}

char *output_in(const char *folder, const char *const *argv)
{
    g_autoptr(Ran) ran = run_in(folder, argv);
    if (ran->status != 0)
        fail_msg("%s ended with status %d: %s", argv[0], ran->status, ran->err);
    return g_steal_pointer(&ran->out);
}

RtsScratch *scratch_new(void)
{
    g_autoptr(GError) error = NULL;
    RtsScratch *scratch = rts_scratch_new(&error);
    assert_no_error(error);
    return scratch;
}

void write_file(const char *folder, const char *path, const char *text)
{
    g_autoptr(GError) error = NULL;
    rts_file_put(folder, path, text, &error);
    assert_no_error(error);
}

char *read_file(const char *folder, const char *path)
{
    g_autofree char *whole = g_build_filename(folder, path, NULL);
    g_autoptr(GError) error = NULL;
    char *text = NULL;
    g_file_get_contents(whole, &text, NULL, &error);
    assert_no_error(error);
    return text;
}

char *code_blocks(const char *page, const char *language)
{
    g_auto(GStrv) parts = g_strsplit(page, "```", -1);
    GString *code = g_string_new(NULL);
    for (guint i = 0; parts[i] != NULL; i++)
        if (i % 2 == 1 && g_str_has_prefix(parts[i], language) && parts[i][strlen(language)] == '\n')
            g_string_append(code, parts[i] + strlen(language) + 1);
    assert_true(code->len > 0);
    return g_string_free(code, FALSE);
}

void skip_without(const char *tool)
{
    char *path = g_find_program_in_path(tool);
    const gboolean is_missing = path == NULL;
    g_free(path);
    if (is_missing)
        skip();
}

char *shell_in(const char *folder, const char *script)
{
    g_autofree char *built = g_canonicalize_filename(RTS_BUILD, NULL);
    g_autofree char *whole = g_strconcat("PATH=$0:$PATH; ", script, NULL);
    return output_in(folder, RTS_WORDS("sh", "-ec", whole, built));
}

void assert_prints(const char *folder, const char *script, const char *expected)
{
    g_autofree char *printed = shell_in(folder, script);
    assert_string_equal(printed, expected);
}
