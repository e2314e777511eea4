#include "harness/build/sources.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/files.h"
#include "harness/subject/working_tree.h"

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

enum { NANOSECONDS = 1000000000 };

typedef struct {
    const char *path;
    gint64 time;
} Dated;

/* The clock that file systems use. */
static gint64 now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME_COARSE, &time);
    return time.tv_sec * NANOSECONDS + time.tv_nsec;
}

static void set_time(const char *folder, const char *path, gint64 time)
{
    g_autofree char *file = g_build_filename(folder, path, NULL);
    const struct timespec split = {time / NANOSECONDS, time % NANOSECONDS};
    if (!rts_file_is_compiled(file))
        utimensat(AT_FDCWD, file, (const struct timespec[]){split, split}, AT_SYMLINK_NOFOLLOW);
}

void rts_dates_renew(const char *folder, const GPtrArray *changes)
{
    const gint64 time = now();
    for (guint i = 0; i < changes->len; i++)
        set_time(folder, changes->pdata[i], time);
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    const gint64 first = ((const Dated *)a)->time, second = ((const Dated *)b)->time;
    return (first < second) - (first > second);
}

void rts_dates_renew_worked(const char *folder, GPtrArray *changes, const RtsSources *base, const char *built)
{
    g_autoptr(GArray) edited = g_array_new(FALSE, FALSE, sizeof(Dated));
    for (guint i = changes->len; i-- > 0;) {
        const char *path = changes->pdata[i];
        g_autofree char *file = g_build_filename(folder, path, NULL);
        g_autofree char *made = g_build_filename(built, path, NULL);
        struct stat status;
        if (!g_hash_table_contains(base->contents, path) && g_file_test(made, G_FILE_TEST_EXISTS)) {
            set_time(folder, path, (gint64)RTS_LONG_AGO * NANOSECONDS);
            g_ptr_array_remove_index(changes, i);
        } else if (lstat(file, &status) == 0) {
            g_array_append_vals(edited, &(Dated){path, status.st_mtim.tv_sec * NANOSECONDS + status.st_mtim.tv_nsec},
                                1);
        }
    }
    g_array_sort(edited, newest_first);
    gint64 time = now();
    for (guint i = 0; i < edited->len; i++) {
        const Dated *file = &g_array_index(edited, Dated, i);
        time -= i > 0 && file[-1].time != file->time;
        set_time(folder, file->path, time);
    }
}
