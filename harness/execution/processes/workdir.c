#include "harness/execution/processes/workdir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/error.h"

enum {
    WRITES = IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF,
    DEEPEST = 200,
    MOST_WATCHED_FILES = 500,
    MANY_FILES = 500,
    SPARE_BYTES = 1 << 30,
    LEAST_FREE_BYTES = 1 << 20,
};

#define MEMORY_FOLDER "/dev/shm"

struct RtsWorkdir {
    char *folder;
    char *inputs; /* its real path */
    RtsDependencies *dependencies;
    guint link_depth; /* how many links out of the inputs the copying has followed */
    char *build_folder;
    int events; /* -1 if the kernel has too few watches left; the fingerprint then tells of a write */
    RtsHash fingerprint;
    GHashTable *watched; /* watch -> its path within our folder, "" or starting with a slash */
};

/* A write through another hard link is not reported to the file's folder, so some files are watched too. */
static void watch(RtsWorkdir *workdir, const char *entry, gboolean is_folder)
{
    if (workdir->events < 0 || (!is_folder && g_hash_table_size(workdir->watched) >= MOST_WATCHED_FILES))
        return;
    g_autofree char *path = g_strconcat(workdir->folder, entry, NULL);
    const int number = inotify_add_watch(workdir->events, path, WRITES);
    if (number >= 0) {
        g_hash_table_insert(workdir->watched, GINT_TO_POINTER(number), g_strdup(entry));
    } else {
        close(workdir->events);
        workdir->events = -1;
    }
}

static RtsHash take_fingerprint(const RtsWorkdir *workdir)
{
    g_autoptr(GPtrArray) entries = rts_tree_list(workdir->folder, NULL);
    RtsHash hash = 0;
    for (guint i = 0; entries != NULL && i < entries->len; i++) {
        g_autofree char *path = g_build_filename(workdir->folder, entries->pdata[i], NULL);
        struct stat status = {0};
        lstat(path, &status);
        const gint64 facts[] = {status.st_mode, status.st_size, status.st_mtim.tv_sec, status.st_ctim.tv_nsec};
        hash = rts_hash_bytes(rts_hash_text(hash, path), facts, sizeof facts);
    }
    return hash;
}

static gboolean copy_file(const char *from, const struct stat *status, const char *to, GError **error)
{
    const int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return rts_fail_errno(error, "%s", from);
    const int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status->st_mode & 0777) | 0600);
    ssize_t sent = target < 0 ? -1 : 1;
    for (off_t offset = 0; sent > 0 && offset < status->st_size;)
        sent = sendfile(target, source, &offset, (size_t)(status->st_size - offset));
    const struct timespec times[] = {status->st_mtim, status->st_mtim};
    const gboolean copied = (sent >= 0 && futimens(target, times) == 0) || rts_fail_errno(error, "%s", to);
    close(source);
    if (target >= 0)
        close(target);
    return copied;
}

/* Whether a link with this text, `depth` folders below the inputs, leads to something in them by itself. */
static gboolean stays_inside(const char *text, guint depth)
{
    for (; g_str_has_prefix(text, "../") && depth > 0; depth--)
        text += strlen("../");
    return !g_path_is_absolute(text) && strstr(text, "..") == NULL;
}

static guint depth_of(const char *entry)
{
    guint slashes = 0;
    for (const char *c = entry; *c != '\0'; c++)
        slashes += *c == '/';
    return slashes > 2 ? slashes - 2 : 0;
}

static void depend(const RtsEvent *event, gpointer workdir)
{
    const RtsWorkdir *owner = workdir;
    if (owner->dependencies != NULL && rts_path_within(event->path, owner->inputs) == NULL)
        rts_dependencies_add(owner->dependencies, event);
}

static gboolean copy_input(RtsWorkdir *workdir, const char *entry, GError **error);

static gboolean copy_folder(RtsWorkdir *workdir, const char *from, const char *entry, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(from, 0, error);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *below = g_strconcat(entry, "/", name, NULL);
        if (!copy_input(workdir, below, error))
            return FALSE;
    }
    return entries != NULL;
}

/* Copies what the inputs have for an entry, if anything. */
static gboolean copy_input(RtsWorkdir *workdir, const char *entry, GError **error)
{
    g_autofree char *from = g_strconcat(workdir->inputs, entry + strlen("/" RTS_WORKDIR_INPUTS), NULL);
    g_autofree char *to = g_strconcat(workdir->folder, entry, NULL);
    struct stat status;
    if (lstat(from, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR || rts_fail_errno(error, "%s", from);
    const gboolean is_link = S_ISLNK(status.st_mode);
    if (is_link || workdir->link_depth > 0)
        rts_watch_report(&(RtsEvent){.kind = RTS_EVENT_READ, .path = from}, depend, workdir);
    if (is_link) {
        g_autofree char *text = g_file_read_link(from, NULL);
        if (text != NULL && stays_inside(text, depth_of(entry)))
            return symlink(text, to) == 0 || rts_fail_errno(error, "%s", to);
        if (stat(from, &status) != 0)
            return errno == ENOENT || rts_fail_errno(error, "%s", from);
    }
    if (S_ISDIR(status.st_mode) && depth_of(entry) > DEEPEST)
        return rts_fail(error, RTS_ERROR_INPUT, "%s: folders are nested more than %d deep", from, DEEPEST);
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
        return TRUE;
    workdir->link_depth += (guint)is_link;
    const gboolean copied = S_ISREG(status.st_mode)
                                ? copy_file(from, &status, to, error)
                                : rts_folder_make(to, error) && copy_folder(workdir, from, entry, error);
    workdir->link_depth -= (guint)is_link;
    watch(workdir, entry, S_ISDIR(status.st_mode));
    return copied;
}

/* Makes an entry as it should be, whatever is there. */
static gboolean renew(RtsWorkdir *workdir, const char *entry, GError **error)
{
    g_autofree char *path = g_strconcat(workdir->folder, entry, NULL);
    rts_tree_remove(path);
    const gboolean is_top = g_str_equal(entry, "/" RTS_WORKDIR_INPUTS);
    if (workdir->inputs != NULL && (is_top || g_str_has_prefix(entry, "/" RTS_WORKDIR_INPUTS "/")))
        return copy_input(workdir, entry, error);
    if (g_str_equal(entry, "/" RTS_WORKDIR_PROGRAM) && workdir->build_folder != NULL)
        return symlink(workdir->build_folder, path) == 0 || rts_fail_errno(error, "%s", path);
    if (!is_top && *entry != '\0')
        return TRUE;
    const gboolean made =
        rts_folder_make(path, error) &&
        (is_top || (renew(workdir, "/" RTS_WORKDIR_INPUTS, error) && renew(workdir, "/" RTS_WORKDIR_PROGRAM, error)));
    watch(workdir, entry, TRUE);
    return made;
}

static void note_event(RtsWorkdir *workdir, const struct inotify_event *event, GHashTable *changed)
{
    const char *folder = g_hash_table_lookup(workdir->watched, GINT_TO_POINTER(event->wd));
    if (event->mask & IN_IGNORED)
        g_hash_table_remove(workdir->watched, GINT_TO_POINTER(event->wd));
    else if (changed != NULL && (event->mask & IN_Q_OVERFLOW))
        g_hash_table_add(changed, g_strdup(""));
    else if (changed != NULL && folder != NULL)
        g_hash_table_add(changed, g_strconcat(folder, event->len > 0 ? "/" : NULL, event->name, NULL));
}

/* Adds the entries that were written to `changed`. With NULL, the writes were ours. */
static void read_events(RtsWorkdir *workdir, GHashTable *changed)
{
    if (workdir->events < 0) {
        const RtsHash before = workdir->fingerprint;
        workdir->fingerprint = take_fingerprint(workdir);
        if (changed != NULL && workdir->fingerprint != before)
            g_hash_table_add(changed, g_strdup(""));
        return;
    }

    _Alignas(struct inotify_event) char buffer[8192];
    for (ssize_t size; (size = read(workdir->events, buffer, sizeof buffer)) > 0;) {
        for (const char *next = buffer; next < buffer + size;) {
            const struct inotify_event *event = (const void *)next;
            note_event(workdir, event, changed);
            next += sizeof *event + event->len;
        }
    }
}

static gboolean is_below_any(const char *entry, GHashTable *entries)
{
    g_autofree char *above = g_strdup(entry);
    for (char *slash; (slash = strrchr(above, '/')) != NULL;) {
        *slash = '\0';
        if (g_hash_table_contains(entries, above))
            return TRUE;
    }
    return FALSE;
}

/* Then an input that is not watched may have been written through it. */
static gboolean is_linked(gpointer entry, G_GNUC_UNUSED gpointer value, gpointer data)
{
    const RtsWorkdir *workdir = data;
    g_autofree char *path = g_strconcat(workdir->folder, entry, NULL);
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 1;
}

/* A test that could not write would seem to reveal a fault, or to vary. */
static gboolean check_room(const RtsWorkdir *workdir, GError **error)
{
    struct statvfs disk;
    return statvfs(workdir->folder, &disk) != 0 || disk.f_blocks == 0 ||
           disk.f_bavail * disk.f_frsize >= LEAST_FREE_BYTES ||
           rts_fail(error, RTS_ERROR_SYSTEM, "%s: no space left for tests to write; TMPDIR can name another place",
                    workdir->folder);
}

int rts_workdir_writes(const RtsWorkdir *workdir)
{
    return workdir->events;
}

gboolean rts_workdir_restore(RtsWorkdir *workdir, gboolean *was_written, GError **error)
{
    g_autoptr(GHashTable) changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    read_events(workdir, changed);
    if (g_hash_table_find(changed, is_linked, workdir) != NULL)
        g_hash_table_add(changed, g_strdup(""));
    if (was_written != NULL)
        *was_written = g_hash_table_size(changed) > 0;
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, changed);
    /* A folder that changed may have become a link, so nothing is done through it. */
    for (gpointer entry; g_hash_table_iter_next(&entries, &entry, NULL);)
        if (!is_below_any(entry, changed) && !renew(workdir, entry, error))
            return FALSE;
    if (g_hash_table_size(changed) > 0)
        read_events(workdir, NULL);
    return check_room(workdir, error);
}

gboolean rts_workdir_link(RtsWorkdir *workdir, const char *build_folder, GError **error)
{
    if (g_strcmp0(workdir->build_folder, build_folder) == 0)
        return TRUE;
    g_free(workdir->build_folder);
    workdir->build_folder = g_strdup(build_folder);
    const gboolean linked = renew(workdir, "/" RTS_WORKDIR_PROGRAM, error);
    read_events(workdir, NULL);
    return linked;
}

static gboolean suits_memory(const char *inputs, guint jobs)
{
    struct statvfs memory;
    if (inputs == NULL || g_getenv("TMPDIR") != NULL || access(MEMORY_FOLDER, W_OK) != 0 ||
        statvfs(MEMORY_FOLDER, &memory) != 0 || (memory.f_flag & ST_NOEXEC))
        return FALSE;
    g_autoptr(GPtrArray) paths = rts_tree_list(inputs, NULL);
    guint64 size = 0;
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        g_autofree char *path = g_build_filename(inputs, paths->pdata[i], NULL);
        struct stat status;
        size += stat(path, &status) == 0 ? (guint64)status.st_size + memory.f_bsize : 0;
    }
    return paths != NULL && paths->len >= MANY_FILES &&
           size * jobs + SPARE_BYTES < memory.f_bavail * memory.f_bsize / 4;
}

RtsScratch *rts_workdir_scratch_new(const char *inputs, guint jobs, GError **error)
{
    return suits_memory(inputs, jobs) ? rts_scratch_in(MEMORY_FOLDER, error) : rts_scratch_new(error);
}

RtsWorkdir *rts_workdir_new(const char *folder, const char *inputs, RtsDependencies *dependencies, GError **error)
{
    g_autoptr(RtsWorkdir) workdir = g_new0(RtsWorkdir, 1);
    workdir->folder = g_strdup(folder);
    workdir->dependencies = dependencies;
    workdir->watched = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    workdir->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inputs != NULL && (workdir->inputs = realpath(inputs, NULL)) == NULL) {
        rts_fail_errno(error, "%s", inputs);
        return NULL;
    }
    return renew(workdir, "", error) ? g_steal_pointer(&workdir) : NULL;
}

void rts_workdir_free(RtsWorkdir *workdir)
{
    rts_tree_remove(workdir->folder);
    if (workdir->events >= 0)
        close(workdir->events);
    g_hash_table_unref(workdir->watched);
    g_free(workdir->build_folder);
    free(workdir->inputs);
    g_free(workdir->folder);
    g_free(workdir);
}
