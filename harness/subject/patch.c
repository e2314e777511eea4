#include "harness/subject/patch.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "core/tool.h"

static void replace(char **text, char *other)
{
    g_free(*text);
    *text = other;
}

/* A version with several seeded faults has no one place. */
static void read_place(const char *line, RtsVersionOrigin *origin)
{
    g_auto(GStrv) parts = g_regex_split_simple(":(\\d+), in ", line, G_REGEX_RAW, 0);
    const gboolean has_place = g_strv_length(parts) > 2 && !g_str_equal(origin->kind, "mutant");
    replace(&origin->kind, g_strdup("mutant"));
    replace(&origin->file, has_place ? g_strdup(parts[0]) : NULL);
    origin->line = has_place ? (guint)strtoul(parts[1], NULL, 10) : 0;
}

gboolean rts_patch_read_header(const char *patch, RtsVersionOrigin *origin, GStrv *faults, GError **error)
{
    g_auto(GStrv) lines = rts_text_read_lines(patch, error);
    for (char **line = lines; line != NULL && *line != NULL && !g_str_has_prefix(*line, "--- "); line++) {
        if (g_str_has_prefix(*line, RTS_SEEDED_LABEL)) {
            read_place(*line + strlen(RTS_SEEDED_LABEL), origin);
        } else if (g_str_has_prefix(*line, RTS_REVERTED_LABEL)) {
            const char *commit = *line + strlen(RTS_REVERTED_LABEL);
            replace(&origin->kind, g_strdup("revert"));
            replace(&origin->commit, g_strndup(commit, strcspn(commit, " ")));
        } else if (g_str_has_prefix(*line, RTS_OPERATOR_LABEL)) {
            replace(&origin->mutation_operator, g_strdup(g_strstrip(*line + strlen(RTS_OPERATOR_LABEL))));
        } else if (g_str_has_prefix(*line, RTS_FAULTS_LABEL)) {
            g_strfreev(*faults);
            *faults = g_strsplit(g_strstrip(*line + strlen(RTS_FAULTS_LABEL)), ",", -1);
            for (char **fault = *faults; *fault != NULL; fault++)
                g_strstrip(*fault);
        }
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

/* Why a line between hunks stands for a change that patch would skip in silence, or NULL. */
static const char *find_omission(const char *line)
{
    static const char *const omissions[][2] = {
        {"^(Binary files|Files) .* differ\r?$",
         "the patch lacks this change; make it with 'git diff --binary', or make the version a folder"},
        {"^Only in .*: ", "the patch lacks this file; make it with 'diff -ruN', or remove the line"},
        {"^(Symbolic links .* differ|File .* is an? .* while file .* is an? .*)\r?$",
         "the patch lacks this change; make it with 'git diff'"},
        {"^(\\d+(,\\d+)?[acd]\\d+(,\\d+)?|\\*{15})\r?$", "this is no unified diff; make it with 'diff -u'"},
        {"^@@(?! -\\d+(,\\d+)? \\+\\d+(,\\d+)? @@)", "a hunk starts like '@@ -1,3 +1,4 @@'"},
    };
    for (guint i = 0; strchr("BFOS0123456789*@", *line) != NULL && i < G_N_ELEMENTS(omissions); i++)
        if (g_regex_match_simple(omissions[i][0], line, G_REGEX_RAW, 0))
            return omissions[i][1];
    return NULL;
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
        const char *omission = in_hunk ? NULL : find_omission(line);
        if (omission != NULL) {
            rts_fail(error, RTS_ERROR_BUILD, "%s:%u: '%.*s': %s", patch, i + 1, (int)length, line, omission);
            return NULL;
        }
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
    const char *const *by_patch = RTS_WORDS("patch", "-p1", "--unified", "--binary", "--fuzz=0", "--force", "--get=0",
                                            "--no-backup-if-mismatch", "--reject-file=-", "-i", file);
    const char *const *by_git = RTS_WORDS("git", "--git-dir=/dev/null", "apply", "--whitespace=nowarn", file);
    const RtsToolCall call = {.argv = strstr(text, "\nGIT binary patch\n") != NULL ? by_git : by_patch,
                              .folder = folder};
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
