#include "harness/execution/processes/build_guard.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "core/files.h"

/* A write shows in a file's times only if the kernel's coarse clock has moved on. */
enum { CLOCK_TICK_MICROSECONDS = 10000 };

typedef struct {
    char *path;
    struct stat status;
} Entry;

struct RtsBuildGuard {
    RtsScratch *copy;
    GArray *entries;   /* the folder itself first, and each folder before what it holds */
    GHashTable *paths; /* of the entries */
};

static void add_entry(RtsBuildGuard *guard, const char *folder, const char *name)
{
    Entry entry = {.path = g_build_filename(folder, name, NULL)};
    lstat(entry.path, &entry.status);
    g_array_append_val(guard->entries, entry);
    g_hash_table_add(guard->paths, entry.path);
    const gint64 changed = entry.status.st_ctim.tv_sec * G_USEC_PER_SEC + entry.status.st_ctim.tv_nsec / 1000;
    const gint64 age = g_get_real_time() - changed;
    if (age >= 0 && age < CLOCK_TICK_MICROSECONDS)
        g_usleep((gulong)(CLOCK_TICK_MICROSECONDS - age));
}

RtsBuildGuard *rts_build_guard_new(const char *folder, GError **error)
{
    g_autoptr(RtsBuildGuard) guard = g_new(RtsBuildGuard, 1);
    *guard = (RtsBuildGuard){rts_scratch_new(error), g_array_new(FALSE, FALSE, sizeof(Entry)),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (guard->copy == NULL || !rts_tree_copy(folder, guard->copy, error))
        return NULL;
    g_autoptr(GPtrArray) names = rts_tree_list(folder, error);
    if (names == NULL)
        return NULL;
    add_entry(guard, folder, NULL);
    for (guint i = 0; i < names->len; i++)
        add_entry(guard, folder, names->pdata[i]);
    return g_steal_pointer(&guard);
}

void rts_build_guard_free(RtsBuildGuard *guard)
{
    g_clear_pointer(&guard->copy, rts_scratch_free);
    g_array_unref(guard->entries);
    g_hash_table_unref(guard->paths);
    g_free(guard);
}

#define EACH_ENTRY(entry, guard)                                              \
    Entry *entry = (Entry *)(void *)(guard)->entries->data;                   \
    (entry) < &g_array_index((guard)->entries, Entry, (guard)->entries->len); \
    (entry)++

/* `now` gets the status that it has, with a mode of 0 if it is gone. */
static gboolean has_changed(const Entry *entry, struct stat *now)
{
    const struct stat *then = &entry->status;
    *now = (struct stat){0};
    return lstat(entry->path, now) != 0 || now->st_mode != then->st_mode || now->st_ino != then->st_ino ||
           memcmp(&now->st_mtim, &then->st_mtim, sizeof now->st_mtim) != 0 ||
           memcmp(&now->st_ctim, &then->st_ctim, sizeof now->st_ctim) != 0;
}

gboolean rts_build_guard_is_intact(const RtsBuildGuard *guard)
{
    struct stat now;
    for (EACH_ENTRY(entry, guard))
        if (has_changed(entry, &now))
            return FALSE;
    return TRUE;
}

static gboolean remove_strangers(const RtsBuildGuard *guard, const char *folder, GError **error)
{
    chmod(folder, S_IRWXU);
    g_autoptr(GPtrArray) names = rts_folder_list(folder, error);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (!g_hash_table_contains(guard->paths, path))
            rts_tree_remove(path);
    }
    return names != NULL;
}

static gboolean renew(const RtsBuildGuard *guard, const Entry *entry, GError **error)
{
    const char *name = rts_path_within(entry->path, g_array_index(guard->entries, Entry, 0).path);
    g_autofree char *spare = g_build_filename(guard->copy, name, NULL);
    rts_tree_remove(entry->path);
    return rts_entry_copy(spare, entry->path, error);
}

/* With its old time, an entry shows the next write however soon that comes. */
static void restore_status(Entry *entry)
{
    if (!S_ISLNK(entry->status.st_mode))
        chmod(entry->path, entry->status.st_mode & ALLPERMS);
    const struct timespec times[] = {entry->status.st_atim, entry->status.st_mtim};
    utimensat(AT_FDCWD, entry->path, times, AT_SYMLINK_NOFOLLOW);
    lstat(entry->path, &entry->status);
}

gboolean rts_build_guard_restore(RtsBuildGuard *guard, GError **error)
{
    struct stat now;
    for (EACH_ENTRY(entry, guard)) {
        if (!has_changed(entry, &now))
            continue;
        const gboolean is_still_folder = S_ISDIR(entry->status.st_mode) && S_ISDIR(now.st_mode);
        if (!(is_still_folder ? remove_strangers(guard, entry->path, error) : renew(guard, entry, error)))
            return FALSE;
    }
    for (EACH_ENTRY(entry, guard))
        if (has_changed(entry, &now))
            restore_status(entry);
    return TRUE;
}
