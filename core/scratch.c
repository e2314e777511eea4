/*
 * A scratch folder lies in a holder, which its process keeps locked. A holder that has our mark and no lock was left by
 * a process that died. The mark names the host, since another host's lock may not show on a shared disk.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/files.h"

typedef struct {
    int lock;
    char path[];
} Scratch;

static int lock_holder(const char *holder, int how)
{
    const int lock = open(holder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0 || flock(lock, how) == 0)
        return lock;
    close(lock);
    return -1;
}

static char *mark_of(const char *holder)
{
    return g_strconcat(holder, "/scratch-of-rtslab-on-", g_get_host_name(), NULL);
}

static void remove_abandoned(const char *parent, const char *prefix)
{
    g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        if (!g_str_has_prefix(name, prefix))
            continue;
        g_autofree char *holder = g_build_filename(parent, name, NULL), *mark = mark_of(holder);
        struct stat status;
        const gboolean is_ours = lstat(mark, &status) == 0 && status.st_uid == geteuid();
        const int lock = is_ours ? lock_holder(holder, LOCK_EX | LOCK_NB) : -1;
        if (lock >= 0) {
            rts_tree_remove(holder);
            close(lock);
        }
    }
}

static RtsScratch *scratch_in(const char *parent, const char *prefix, GError **error)
{
    remove_abandoned(parent, prefix);
    g_autofree char *real = realpath(parent, NULL);
    g_autofree char *holder = g_strconcat(real != NULL ? real : parent, "/", prefix, "XXXXXX", NULL);
    if (g_mkdtemp(holder) == NULL) {
        rts_fail_errno(error, "cannot make a folder in %s", parent);
        return NULL;
    }
    const gsize size = strlen(holder) + sizeof "/s";
    Scratch *scratch = g_malloc(sizeof(Scratch) + size);
    g_snprintf(scratch->path, size, "%s/s", holder);
    scratch->lock = lock_holder(holder, LOCK_EX);
    g_autofree char *mark = mark_of(holder);
    if ((scratch->lock < 0 || rts_file_write(mark, "", 0, error)) && rts_folder_make(scratch->path, error))
        return scratch->path;
    rts_scratch_free(scratch->path);
    return NULL;
}

RtsScratch *rts_scratch_in(const char *parent, GError **error)
{
    return scratch_in(parent, "rtslab-", error);
}

RtsScratch *rts_scratch_new(GError **error)
{
    return rts_scratch_in(g_get_tmp_dir(), error);
}

void rts_scratch_free(RtsScratch *scratch)
{
    Scratch *whole = (void *)(scratch - offsetof(Scratch, path));
    g_autofree char *holder = g_path_get_dirname(scratch);
    rts_tree_remove(scratch); /* before the mark, in case we die on the way */
    rts_tree_remove(holder);
    if (whole->lock >= 0)
        close(whole->lock);
    g_free(whole);
}

RtsScratch *rts_scratch_for(const char *destination, GError **error)
{
    g_autoptr(GPtrArray) names = rts_folder_list(destination, NULL);
    if (names != NULL ? names->len > 0 : g_file_test(destination, G_FILE_TEST_EXISTS)) {
        rts_fail(error, RTS_ERROR_INPUT, "%s exists already; name a new folder", destination);
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(destination, NULL), *parent = g_path_get_dirname(absolute);
    return rts_folder_make(parent, error) ? scratch_in(parent, ".rtslab-", error) : NULL;
}

gboolean rts_scratch_commit(const RtsScratch *scratch, const char *destination, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(destination, NULL);
    return rename(scratch, absolute) == 0 || rts_fail_errno(error, "%s", destination);
}

void rts_scratch_rename_in_error(const RtsScratch *scratch, const char *destination, GError **error)
{
    if (error == NULL || *error == NULL)
        return;
    GString *message = g_string_new((*error)->message);
    g_string_replace(message, scratch, destination, 0);
    g_free((*error)->message);
    (*error)->message = g_string_free(message, FALSE);
}
