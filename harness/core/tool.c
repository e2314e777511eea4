#include "harness/core/tool.h"

#include <string.h>
#include <sys/wait.h>

#include "harness/core/error.h"

enum { MOST_QUOTED_BYTES = 3000 };

static const char *last_lines(char *text)
{
    const gsize length = strlen(g_strchomp(text));
    if (length <= MOST_QUOTED_BYTES)
        return text;
    const char *cut = text + length - MOST_QUOTED_BYTES, *line_end = strchr(cut, '\n');
    return line_end != NULL ? line_end + 1 : cut;
}

gboolean rts_tool_run(const RtsToolCall *call, char **output, GError **error)
{
    g_autofree char *printed = NULL, *complaint = NULL;
    int status = 0;
    char **argv = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(call->argv)); /* GLib only reads it */
    if (!g_spawn_sync(call->folder, argv, call->environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, &complaint,
                      &status, error))
        return FALSE;
    if (!WIFEXITED(status) || WEXITSTATUS(status) > call->highest_success)
        return rts_fail(error, RTS_ERROR_TOOL, "%s failed:\n%s", call->argv[0],
                        last_lines(*complaint != '\0' ? complaint : printed));
    if (output != NULL)
        *output = g_steal_pointer(&printed);
    return TRUE;
}
