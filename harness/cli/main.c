/* Finds the command, runs it, and turns its error into a message and an exit status. */
#include <gsl/gsl_errno.h>
#include <locale.h>
#include <stdio.h>

#include "core/error.h"
#include "core/text.h"
#include "harness/cli/command.h"

#define COMMAND(name) extern const RtsCommand rts_command_##name;
#include "commands.def"
#undef COMMAND

static const RtsCommand *const commands[] = {
#define COMMAND(name) &rts_command_##name,
#include "commands.def" /* NOLINT(readability-duplicate-include) */
#undef COMMAND
    NULL,
};

static void list_commands(FILE *stream)
{
    fputs("rtslab: a laboratory for regression test selection\n\nCommands:\n", stream);
    for (const RtsCommand *const *command = commands; *command != NULL; command++)
        if (!(*command)->hidden)
            fprintf(stream, "  %-18s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'rtslab COMMAND --help' shows a command's options and an example.\n", stream);
}

static gboolean is_group(const char *word)
{
    g_autofree char *prefix = g_strconcat(word, " ", NULL);
    for (const RtsCommand *const *command = commands; *command != NULL; command++)
        if (g_str_has_prefix((*command)->name, prefix))
            return TRUE;
    return FALSE;
}

static gboolean dispatch(char **words, GError **error)
{
    const guint last = words[0] != NULL && is_group(words[0]) ? 1 : 0;
    if (words[last] == NULL) {
        list_commands(stderr);
        return rts_fail(error, RTS_ERROR_USAGE, "name a command");
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, words[last])) {
        list_commands(stdout);
        return TRUE;
    }
    if (g_str_equal(words[last], "--version")) {
        puts("rtslab " RTS_VERSION);
        return TRUE;
    }
    g_autofree char *name = g_strjoin(" ", words[0], last == 1 ? words[1] : NULL, NULL);
    const char *names[G_N_ELEMENTS(commands)] = {NULL};
    for (guint i = 0, listed = 0; commands[i] != NULL; i++) {
        if (g_str_equal(commands[i]->name, name))
            return commands[i]->run(commands[i], words + last, error);
        if (!commands[i]->hidden)
            names[listed++] = commands[i]->name;
    }
    g_autofree char *hint = rts_text_suggest(name, names);
    return rts_fail(error, RTS_ERROR_USAGE, "no command '%s'%s", name, hint);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* the user's locale changes no number and no order */
    gsl_set_error_handler_off();
    g_setenv("LIBCLANG_NOTHREADS", "1", TRUE); /* so that parsing counts in the time of the thread that asks for it */
    g_autoptr(GError) error = NULL;
    if (dispatch(argv + 1, &error) &&
        ((fflush(stdout) == 0 && !ferror(stdout)) || rts_fail_errno(&error, "standard output")))
        return 0;
    fprintf(stderr, "rtslab: %s\n", error->message);
    return g_error_matches(error, RTS_ERROR, RTS_ERROR_USAGE) ? 2 : 1;
}
