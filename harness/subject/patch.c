#include "harness/subject/patch.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "core/tool.h"

gboolean rts_patch_read_faults(const char *patch, GStrv *faults, GError **error)
{
    g_auto(GStrv) lines = rts_text_read_lines(patch, error);
    for (guint i = 0; lines != NULL && lines[i] != NULL && !g_str_has_prefix(lines[i], "--- "); i++) {
        if (!g_str_has_prefix(lines[i], RTS_FAULTS_LABEL))
            continue;
        g_strfreev(*faults);
        *faults = g_strsplit(g_strstrip(lines[i] + strlen(RTS_FAULTS_LABEL)), ",", -1);
        for (char **fault = *faults; *fault != NULL; fault++)
            g_strstrip(*fault);
    }
    return lines != NULL;
}

/* The length that a hunk's header gives after `sign`. */
static long hunk_length(const char *header, char sign)
{
    const char *start = strchr(header, sign);
    const char *comma = start != NULL ? start + 1 + strspn(start + 1, "0123456789") : "";
    return *comma == ',' ? strtol(comma + 1, NULL, 10) : 1;
}

/* Whether the line, which follows a complete hunk, was meant as a part of it. patch would skip it in silence. */
static gboolean is_surplus(const char *line)
{
    return (line[0] == '+' || line[0] == '-' || (line[0] == ' ' && line[strspn(line, " \t\r")] != '\0')) &&
           !g_str_has_prefix(line, "--- ") && strspn(line, "- \r") != strlen(line);
}

/* The patch with `ending` after each line of its hunks (NULL: as they are), and LF after all others. */
static char *with_line_ends(const char *patch, char *const *lines, const char *ending, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    long old_left = 0, new_left = 0;
    gboolean in_hunk = FALSE;
    for (guint i = 0; lines[i] != NULL && (lines[i + 1] != NULL || lines[i][0] != '\0'); i++) {
        const char *line = lines[i];
        const gboolean after_hunk = in_hunk, has_cr = g_str_has_suffix(line, "\r");
        const gsize length = strlen(line) - (has_cr ? 1 : 0);
        in_hunk = old_left > 0 || new_left > 0;
        if (in_hunk && line[0] != '\\') {
            old_left -= line[0] != '+';
            new_left -= line[0] != '-';
        } else if (g_str_has_prefix(line, "@@ -")) {
            old_left = hunk_length(line, '-');
            new_left = hunk_length(line, '+');
        } else if (after_hunk && is_surplus(line)) {
            rts_fail(error, RTS_ERROR_BUILD, "%s:%u: the hunk has more lines than its @@ line says", patch, i + 1);
            return NULL;
        }
        const gboolean ends_file = lines[i + 1] != NULL && lines[i + 1][0] == '\\';
        if (in_hunk && length == 0)
            g_string_append_c(text, ' '); /* an editor took the blank of an empty line */
        g_string_append_len(text, line, (gssize)length);
        g_string_append(text, !in_hunk || ends_file ? "\n" : ending != NULL ? ending : has_cr ? "\r\n" : "\n");
    }
    return g_string_free(g_steal_pointer(&text), FALSE);
}

static gboolean try_patch(const char *text, const char *base, const char *folder, GError **error)
{
    g_autofree char *file = g_strconcat(folder, ".patch", NULL);
    const RtsToolCall call = {.argv =
                                  RTS_WORDS("patch", "-p1", "--unified", "--binary", "--fuzz=0", "--force", "--get=0",
                                            "--no-backup-if-mismatch", "--reject-file=-", "-d", folder, "-i", file)};
    rts_tree_remove(folder);
    return rts_tree_copy(base, folder, error) && rts_file_write(file, text, -1, error) &&
           (text[strspn(text, " \t\n")] == '\0' || rts_tool_run(&call, NULL, error));
}

gboolean rts_patch_apply(const char *patch, const char *base, const char *folder, GError **error)
{
    g_autofree char *saved = rts_text_read(patch, NULL, error);
    if (saved == NULL)
        return FALSE;
    g_auto(GStrv) lines = g_strsplit(saved, "\n", -1);
    const char *const endings[] = {NULL, "\n", "\r\n"};
    g_autoptr(GError) cause = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *text = with_line_ends(patch, lines, endings[i], error);
        if (text == NULL)
            return FALSE;
        if (try_patch(text, base, folder, i == 0 ? &cause : NULL))
            return TRUE;
    }
    return rts_fail(error, g_error_matches(cause, RTS_ERROR, RTS_ERROR_TOOL) ? RTS_ERROR_BUILD : RTS_ERROR_SYSTEM,
                    "%s does not apply with -p1: %s", patch, cause->message);
}
