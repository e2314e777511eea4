/* The list's first line is the stamp, which is empty until every file is in place; each further line is a path. */
#include "plots/outputs.h"

#include <glib/gstdio.h>
#include <string.h>

#include "core/files.h"
#include "core/text.h"

#define LIST ".outputs"

static GStrv read_list(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LIST, NULL);
    g_auto(GStrv) lines = rts_text_read_lines(path, NULL);
    return lines != NULL && lines[0] != NULL ? g_steal_pointer(&lines) : g_strdupv((char *[]){(char[]){""}, NULL});
}

static gboolean write_list(const char *folder, const char *stamp, const GPtrArray *files, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LIST, NULL);
    g_autoptr(GString) text = g_string_new(stamp);
    for (guint i = 0; i < files->len; i++)
        g_string_append_printf(text, "\n%s", (const char *)files->pdata[i]);
    return g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

gboolean rts_outputs_current(const char *folder, const char *stamp)
{
    g_auto(GStrv) lines = read_list(folder);
    for (guint i = 1; lines[i] != NULL; i++) {
        g_autofree char *path = g_build_filename(folder, lines[i], NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return FALSE;
    }
    return g_str_equal(lines[0], stamp);
}

void rts_outputs_remove(const char *folder)
{
    g_auto(GStrv) lines = read_list(folder);
    for (guint i = g_strv_length(lines) - 1; i > 0; i--) {
        g_autofree char *path = g_build_filename(folder, lines[i], NULL);
        if (strstr(lines[i], "..") == NULL)
            g_remove(path); /* a folder goes only if it is empty */
    }
    g_autofree char *list = g_build_filename(folder, LIST, NULL);
    g_remove(list);
}

gboolean rts_outputs_replace(const char *folder, const char *from, const char *stamp, GError **error)
{
    g_autoptr(GPtrArray) files = rts_tree_list(from, error);
    if (files == NULL)
        return FALSE;
    rts_outputs_remove(folder);
    if (write_list(folder, "", files, error) && rts_tree_copy(from, folder, error) &&
        write_list(folder, stamp, files, error))
        return TRUE;
    rts_outputs_remove(folder);
    return FALSE;
}
