#include "harness/build/runtime/call.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/files.h"
#include "core/tool.h"

enum { LONGEST_COMMAND = 100000 };

GStrvBuilder *call_start_command(const Call *call, guint kinds)
{
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add(command, call->tool);
    rts_arguments_add(command, call->arguments, kinds);
    rts_words_add(command, RTS_WORDS(call->is_silent ? "-w" : NULL));
    return command;
}

GStrvBuilder *call_given_command(const Call *call)
{
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add(command, call->tool);
    rts_words_add(command, (const char *const *)call->words);
    return command;
}

const char *call_output(const Call *call, const char *otherwise)
{
    for (guint i = 0; i < call->arguments->len; i++)
        if (RTS_ARGUMENT(call->arguments, i)->kind == RTS_ARGUMENT_OUTPUT)
            otherwise = rts_argument_operand(RTS_ARGUMENT(call->arguments, i));
    return otherwise;
}

char *call_temporary_path(const Call *call, guint number, const char *extension)
{
    g_autofree char *name = rts_log_name((RtsHash)getpid() << 32 | number, extension);
    return rts_log_path(call->work, name);
}

gboolean call_add_to_log(const Call *call, RtsHash hash, const char *extension, GVariant *entry)
{
    g_autofree char *name = rts_log_name(hash, extension);
    const gboolean added =
        entry != NULL ? rts_log_write(call->work, name, entry) : rts_log_adopt(call->work, call->parent, name);
    if (added)
        g_strv_builder_add(call->logged, name);
    return added;
}

void call_take_uses(Call *call)
{
    g_autoptr(GBytes) bytes = rts_file_read(RTS_USES_PATH, NULL);
    g_autoptr(GVariant) uses =
        bytes != NULL ? g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("aay"), bytes, FALSE)) : NULL;
    g_strfreev(call->uses);
    call->uses = uses != NULL ? g_variant_dup_bytestring_array(uses, NULL) : NULL;
    for (char **use = call->uses; use != NULL && *use != NULL; use++) {
        const int known = GPOINTER_TO_INT(g_hash_table_lookup(call->used, *use + 1));
        if (**use != RTS_USE_OUTSIDE && (known == 0 || known == RTS_USE_LOOK || **use == RTS_USE_CREATE))
            g_hash_table_insert(call->used, g_strdup(*use + 1), GINT_TO_POINTER(**use));
    }
}

/* What came in a response file may be too long for a command line. Returns the file that is used instead, or NULL. */
static char *shorten_command(const Call *call, GStrv argv)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **word = argv + 1; *word != NULL; word++) {
        for (const char *c = *word; *c != '\0'; c++)
            g_string_append_c(g_string_append(text, g_ascii_isalnum(*c) ? "" : "\\"), *c);
        g_string_append(text, "''\n");
    }
    g_autofree char *file = call_temporary_path(call, 0, "words");
    return text->len > LONGEST_COMMAND && rts_file_write(file, text->str, -1, NULL) ? g_strconcat("@", file, NULL)
                                                                                    : NULL;
}

gboolean call_run(Call *call, GStrvBuilder *command)
{
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *response = shorten_command(call, argv), *messages = NULL, *printed = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    call_take_uses(call);
    if (call->reads_input)
        lseek(STDIN_FILENO, 0, SEEK_SET);
    g_spawn_sync(NULL, response != NULL ? (char *[]){call->tool, response, NULL} : argv, NULL,
                 G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                 call->printed != NULL ? &printed : NULL, &messages, &status, &error);
    g_string_append(call->messages, error != NULL ? error->message : messages);
    if (printed != NULL)
        g_string_append(call->printed, printed);
    call->status = error != NULL ? NOT_FOUND : WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;

    call_take_uses(call);
    for (guint i = 0; response != NULL && call->uses != NULL && call->uses[i] != NULL; i++)
        if (g_str_equal(call->uses[i] + 1, response + 1))
            call->uses[i][0] = RTS_USE_LOOK;
    return call->status == 0;
}
