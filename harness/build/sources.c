#include "harness/build/sources.h"

#include <stdlib.h>

#include "core/files.h"

void rts_sources_free(RtsSources *sources)
{
    g_free(sources->folder);
    g_ptr_array_unref(sources->paths);
    g_hash_table_unref(sources->contents);
    g_free(sources);
}

int rts_compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

RtsSources *rts_sources_read(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) entries = rts_tree_list(folder, error);
    if (entries == NULL)
        return NULL;
    g_ptr_array_sort(entries, rts_compare_paths);
    g_autoptr(RtsSources) sources = g_new(RtsSources, 1);
    *sources = (RtsSources){g_strdup(folder), g_ptr_array_new_with_free_func(g_free),
                            g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *file = g_build_filename(folder, entries->pdata[i], NULL);
        RtsHash hash = 0;
        if (g_file_test(file, G_FILE_TEST_IS_DIR) && !g_file_test(file, G_FILE_TEST_IS_SYMLINK))
            continue;
        if (!rts_entry_hash(file, &hash, error))
            return NULL;
        char *path = g_steal_pointer(&entries->pdata[i]);
        g_ptr_array_add(sources->paths, path);
        g_hash_table_insert(sources->contents, path, RTS_HASH_KEY(hash));
    }
    return g_steal_pointer(&sources);
}

GPtrArray *rts_sources_changes(const RtsSources *before, const RtsSources *after)
{
    GPtrArray *changes = g_ptr_array_new();
    for (guint i = 0; i < after->paths->len; i++) {
        char *path = after->paths->pdata[i];
        if (g_hash_table_lookup(before->contents, path) != g_hash_table_lookup(after->contents, path))
            g_ptr_array_add(changes, path);
    }
    for (guint i = 0; i < before->paths->len; i++)
        if (!g_hash_table_contains(after->contents, before->paths->pdata[i]))
            g_ptr_array_add(changes, before->paths->pdata[i]);
    return changes;
}

/* The names in the lines `# 12 "name" 1`, still escaped. */
static GHashTable *marked_names(GBytes *text)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gsize size = 0;
    const char *line = g_bytes_get_data(text, &size), *end = line + size;
    while (line < end) {
        const char *line_end = memchr(line, '\n', (gsize)(end - line));
        const gsize length = (gsize)((line_end != NULL ? line_end : end) - line);
        if (length > 4 && line[0] == '#' && line[1] == ' ') {
            const char *open = memchr(line, '"', length), *close = memrchr(line, '"', length);
            if (open != close)
                g_hash_table_add(names, g_strndup(open + 1, (gsize)(close - open - 1)));
        }
        line += length + 1;
    }
    return names;
}

GHashTable *rts_files_included(GBytes *text, const char *folder)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = marked_names(text);
    g_autofree char *prefix = g_strconcat(folder, "/", NULL);
    GHashTableIter each;
    gpointer escaped = NULL;
    for (g_hash_table_iter_init(&each, names); g_hash_table_iter_next(&each, &escaped, NULL);) {
        g_autofree char *name = g_strcompress(escaped);
        if (g_str_has_prefix(name, "/usr/") && !g_str_has_prefix(name, prefix))
            continue;
        g_autofree char *path = g_build_filename(g_path_is_absolute(name) ? "" : folder, name, NULL);
        g_autofree char *real = realpath(path, NULL);
        if (real != NULL && g_str_has_prefix(real, prefix))
            g_hash_table_add(files, g_strdup(real + strlen(prefix)));
    }
    return files;
}

static void add_path(gpointer path, G_GNUC_UNUSED gpointer value, gpointer paths)
{
    g_hash_table_add(paths, g_strdup(path));
}

void rts_paths_add_all(GHashTable *paths, GHashTable *more)
{
    g_hash_table_foreach(more, add_path, paths);
}

gboolean rts_is_c_file(const char *path)
{
    return g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h");
}
