#include "harness/subject/working_tree.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/subject/git.h"

static gboolean has_file(const char *folder, const char *path)
{
    g_autofree char *file = g_build_filename(folder, path, NULL);
    return g_file_test(file, G_FILE_TEST_EXISTS);
}

static gboolean is_source(const char *path, gpointer subject)
{
    const char *name = strrchr(path, '/') + 1;
    const char *const *others = RTS_WORDS(".git", ".hg", ".svn", "CMakeCache.txt", "CMakeFiles", "autom4te.cache");
    return !g_strv_contains(others, name) && g_strcmp0(path, subject) != 0 && !g_str_has_prefix(name, ".rtslab-") &&
           !(has_file(path, "CMakeCache.txt") && !has_file(path, "CMakeLists.txt")) &&
           !has_file(path, "meson-private/coredata.dat");
}

static GPtrArray *list_sources(const char *tree, const char *subject, GError **error)
{
    g_autofree char *real_tree = realpath(tree, NULL), *real_subject = realpath(subject, NULL);
    return rts_tree_list_some(real_tree != NULL ? real_tree : tree, is_source, real_subject, error);
}

gboolean rts_working_tree_hash(const char *tree, const char *subject, RtsHash *hash, GError **error)
{
    g_autoptr(GPtrArray) paths = list_sources(tree, subject, error);
    return paths != NULL && rts_paths_hash(tree, paths, hash, error);
}

gboolean rts_file_is_compiled(const char *path)
{
    char start[8] = "";
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const gboolean has_start = file >= 0 && read(file, start, sizeof start) == sizeof start;
    if (file >= 0)
        close(file);
    return (has_start && (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "!<arch>\n", 8) == 0)) ||
           g_str_has_suffix(path, ".lo") || g_str_has_suffix(path, ".la");
}

/* A link that leaves the tree would dangle in the copy, or let a build write into the original. */
static gboolean copy_source(const char *tree, const char *from, const char *to, GError **error)
{
    g_autofree char *link = g_file_read_link(from, NULL);
    g_autofree char *target = link != NULL ? realpath(from, NULL) : NULL,
                    *root = link != NULL ? realpath(tree, NULL) : NULL;
    if (target == NULL || root == NULL)
        return rts_entry_copy(from, to, error);
    const gboolean stays = g_str_has_prefix(target, root) && strchr("/", target[strlen(root)]) != NULL;
    if ((stays && !g_path_is_absolute(link)) || g_str_has_prefix(root, target))
        return rts_entry_copy(from, to, error);
    return g_file_test(target, G_FILE_TEST_IS_DIR) ? rts_tree_copy(target, to, error)
                                                   : rts_entry_copy(target, to, error);
}

gboolean rts_working_tree_copy(const char *tree, const char *subject, const char *base, const char *to, GError **error)
{
    g_autoptr(GPtrArray) paths = list_sources(tree, subject, error);
    if (paths == NULL || !rts_folder_make(to, error))
        return FALSE;
    g_autoptr(GHashTable) ignored = base != NULL ? rts_git_ignored(tree) : NULL;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *source = g_build_filename(tree, path, NULL), *copy = g_build_filename(to, path, NULL);
        const gboolean compiled = rts_file_is_compiled(source);
        if (base != NULL && (compiled || g_hash_table_contains(ignored, path)) && !has_file(base, path))
            continue;
        if (!copy_source(tree, source, copy, error))
            return FALSE;
        const struct timespec long_ago[] = {{.tv_sec = RTS_LONG_AGO}, {.tv_sec = RTS_LONG_AGO}};
        if (compiled)
            utimensat(AT_FDCWD, copy, long_ago, AT_SYMLINK_NOFOLLOW);
    }
    return TRUE;
}
