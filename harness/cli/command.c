#include "harness/cli/command.h"

#include <sched.h>

#include "core/error.h"

enum { MOST_JOBS = 1024 };

GStrv rts_command_parse(const RtsCommand *command, char **words, const GOptionEntry *options, guint least, guint most,
                        GError **error)
{
    g_auto(GStrv) operands = NULL;
    const GOptionEntry remaining[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, command->operands},
        G_OPTION_ENTRY_NULL,
    };
    g_autofree char *name = g_strconcat("rtslab ", command->name, NULL);
    g_autofree char *example = g_strconcat("Example:\n  ", command->example, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    if (options != NULL)
        g_option_context_add_main_entries(context, options, NULL);
    g_option_context_add_main_entries(context, remaining, NULL);

    g_auto(GStrv) unread = g_strdupv(words);
    for (char **word = unread; *word != NULL && !g_str_equal(*word, "--"); word++) {
        if (g_str_has_prefix(*word, "-j") && g_ascii_isdigit((*word)[2])) { /* as for make; GLib wants a space */
            g_autofree char *typed = *word;
            *word = g_strconcat("--jobs=", typed + 2, NULL);
        }
    }
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &unread, &cause)) {
        rts_fail(error, RTS_ERROR_USAGE, "%s", cause->message);
        return NULL;
    }
    if (operands == NULL)
        operands = g_new0(char *, 1);
    const guint count = g_strv_length(operands);
    if (count < least || count > most) {
        rts_fail(error, RTS_ERROR_USAGE, "usage: %s %s", name, command->operands);
        return NULL;
    }
    return g_steal_pointer(&operands);
}

int rts_command_default_jobs(void)
{
    cpu_set_t allowed; /* a cluster job may have fewer cores than its machine */
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : (int)g_get_num_processors();
}

gboolean rts_command_check_jobs(int jobs, GError **error)
{
    return (jobs >= 1 && jobs <= MOST_JOBS) ||
           rts_fail(error, RTS_ERROR_USAGE, "--jobs takes a number from 1 to %d", MOST_JOBS);
}
