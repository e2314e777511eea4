#include "core/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/text.h"

const char *rts_path_within(const char *path, const char *folder)
{
    const char *rest = g_str_has_prefix(path, folder) ? path + strlen(folder) : NULL;
    return rest == NULL || *rest == '\0' ? rest : *rest == '/' ? rest + 1 : NULL;
}

GPtrArray *rts_folder_list(const char *folder, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (entries == NULL)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(entries); name != NULL; name = g_dir_read_name(entries))
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, rts_text_compare_names);
    return names;
}

gboolean rts_folder_make(const char *folder, GError **error)
{
    return g_mkdir_with_parents(folder, 0777) == 0 || rts_fail_errno(error, "cannot make the folder %s", folder);
}

static gboolean is_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static gboolean list_below(const char *root, const char *prefix, RtsPathFilter wants, gpointer data, GPtrArray *paths,
                           GError **error)
{
    g_autofree char *folder = g_build_filename(root, prefix, NULL);
    g_autoptr(GPtrArray) names = rts_folder_list(folder, error);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (wants != NULL && !wants(path, data))
            continue;
        char *relative = g_build_filename(prefix, names->pdata[i], NULL);
        g_ptr_array_add(paths, relative);
        if (is_folder(path) && !list_below(root, relative, wants, data, paths, error))
            return FALSE;
    }
    return names != NULL;
}

GPtrArray *rts_tree_list_some(const char *root, RtsPathFilter wants, gpointer data, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    return list_below(root, "", wants, data, paths, error) ? g_steal_pointer(&paths) : NULL;
}

GPtrArray *rts_tree_list(const char *root, GError **error)
{
    return rts_tree_list_some(root, NULL, NULL, error);
}

/* A file's bytes or a link's target; anything else has no content. */
static GBytes *read_content(const char *path, struct stat *status, GError **error)
{
    char *content = NULL;
    gsize size = 0;
    if (lstat(path, status) != 0) {
        rts_fail_errno(error, "%s", path);
        return NULL;
    }
    if (S_ISLNK(status->st_mode)) {
        content = g_file_read_link(path, error);
        return content != NULL ? g_bytes_new_take(content, strlen(content) + 1) : NULL;
    }
    if (S_ISREG(status->st_mode) && !g_file_get_contents(path, &content, &size, error))
        return NULL;
    return g_bytes_new_take(content, size);
}

gboolean rts_entry_copy(const char *from, const char *to, GError **error)
{
    struct stat status;
    g_autoptr(GBytes) content = read_content(from, &status, error);
    if (content == NULL)
        return FALSE;
    gsize size = 0;
    const char *bytes = g_bytes_get_data(content, &size);
    unlink(to); /* never write through a link */
    if (S_ISDIR(status.st_mode))
        return rts_folder_make(to, error);
    if (S_ISLNK(status.st_mode))
        return symlink(bytes, to) == 0 || rts_fail_errno(error, "%s", to);
    if (!S_ISREG(status.st_mode))
        return TRUE;
    const int mode = (int)(status.st_mode & 0777) | 0600;
    const struct timespec times[] = {status.st_atim, status.st_mtim};
    return g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, mode, error) &&
           (utimensat(AT_FDCWD, to, times, 0) == 0 || rts_fail_errno(error, "%s", to));
}

gboolean rts_tree_copy(const char *from, const char *to, GError **error)
{
    g_autoptr(GPtrArray) paths = rts_tree_list(from, error);
    if (paths == NULL || !rts_folder_make(to, error))
        return FALSE;
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *source = g_build_filename(from, paths->pdata[i], NULL);
        g_autofree char *target = g_build_filename(to, paths->pdata[i], NULL);
        if (!rts_entry_copy(source, target, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean hash_entry(const char *path, struct stat *status, RtsHash *hash, GError **error)
{
    g_autoptr(GBytes) content = read_content(path, status, error);
    if (content == NULL)
        return FALSE;
    *hash = rts_hash_number(*hash, (status->st_mode & (S_IFMT | (S_ISREG(status->st_mode) ? 0777 : 0))) | 0600);
    *hash = rts_hash_bytes(*hash, g_bytes_get_data(content, NULL), g_bytes_get_size(content));
    return TRUE;
}

gboolean rts_entry_hash(const char *path, RtsHash *hash, GError **error)
{
    struct stat status;
    return hash_entry(path, &status, hash, error);
}

gboolean rts_file_write(const char *path, const void *bytes, gssize size, GError **error)
{
    unlink(path); /* GLib does not shorten a file that it writes in place */
    return g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

gboolean rts_file_put(const char *folder, const char *path, const char *text, GError **error)
{
    g_autofree char *file = g_build_filename(folder, path, NULL), *parent = g_path_get_dirname(file);
    return rts_folder_make(parent, error) && rts_file_write(file, text, -1, error);
}

GBytes *rts_file_read(const char *path, GError **error)
{
    char *content = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &content, &size, error) ? g_bytes_new_take(content, size) : NULL;
}

static gboolean hash_paths(const char *root, const GPtrArray *paths, GPtrArray *folders, RtsHash *hash, GError **error);

/* `folders` are those that are hashed already. One that holds any of them is left out, or this might never end. */
static gboolean hash_target(const char *link, GPtrArray *folders, RtsHash *hash, GError **error)
{
    g_autofree char *target = realpath(link, NULL);
    if (target == NULL || !is_folder(target))
        return target == NULL || rts_entry_hash(target, hash, error);
    for (guint i = 0; i < folders->len; i++)
        if (g_str_equal(target, "/") || rts_path_within(folders->pdata[i], target) != NULL)
            return TRUE;
    g_autoptr(GPtrArray) paths = rts_tree_list(target, error);
    return paths != NULL && hash_paths(target, paths, folders, hash, error);
}

static gboolean hash_paths(const char *root, const GPtrArray *paths, GPtrArray *folders, RtsHash *hash, GError **error)
{
    char *real = realpath(root, NULL);
    g_ptr_array_add(folders, real != NULL ? real : g_strdup(root));
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = g_build_filename(root, paths->pdata[i], NULL);
        struct stat status;
        *hash = rts_hash_text(*hash, paths->pdata[i]);
        if (!hash_entry(path, &status, hash, error) ||
            (S_ISLNK(status.st_mode) && !hash_target(path, folders, hash, error)))
            return FALSE;
    }
    return TRUE;
}

gboolean rts_paths_hash(const char *root, const GPtrArray *paths, RtsHash *hash, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    return hash_paths(root, paths, folders, hash, error);
}

gboolean rts_tree_hash(const char *root, RtsHash *hash, GError **error)
{
    g_autoptr(GPtrArray) paths = rts_tree_list(root, error);
    return paths != NULL && rts_paths_hash(root, paths, hash, error);
}

void rts_tree_remove(const char *root)
{
    if (unlink(root) == 0 || !is_folder(root))
        return;
    chmod(root, 0700);
    g_autoptr(GPtrArray) names = rts_folder_list(root, NULL);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(root, names->pdata[i], NULL);
        rts_tree_remove(path);
    }
    rmdir(root);
}
