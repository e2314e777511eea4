/*
 * Each dependency has a name, whose first letter gives its kind, and a stamp of its state. A file's stamp comes from
 * its status, as make's and git's do: nothing can change a file and keep its time of change.
 */
#include "harness/watch/dependencies.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/files.h"

#define SAVED_TYPE "a(ayt)"

enum { LOOKED = 'l', READ = 'r', VARIABLE = 'v', BLIND = 'b' };

struct RtsDependencies {
    GMutex lock;
    GHashTable *stamps; /* from name to RtsHash */
    GHashTable *made;   /* the paths whose first use was to make them */
    const char *blind_spot;
};

RtsDependencies *rts_dependencies_new(void)
{
    RtsDependencies *dependencies = g_new0(RtsDependencies, 1);
    g_mutex_init(&dependencies->lock);
    dependencies->stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    dependencies->made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return dependencies;
}

void rts_dependencies_free(RtsDependencies *dependencies)
{
    g_mutex_clear(&dependencies->lock);
    g_hash_table_unref(dependencies->stamps);
    g_hash_table_unref(dependencies->made);
    g_free(dependencies);
}

static gboolean matches_any(const char *text, const char *const *patterns)
{
    while (*patterns != NULL && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

GStrv rts_passed_environment(void)
{
    static const char *const fleeting[] = {"_=*",
                                           "PWD=*",
                                           "OLDPWD=*",
                                           "SHLVL=*",
                                           "MAKEFLAGS=*",
                                           "MFLAGS=*",
                                           "MAKELEVEL=*",
                                           "MAKE_TERM*",
                                           "MAKEOVERRIDES=*",
                                           "TERM*",
                                           "COLORTERM=*",
                                           "COLUMNS=*",
                                           "LINES=*",
                                           "LS_COLORS=*",
                                           "PS[0-4]=*",
                                           "TMUX*",
                                           "STY=*",
                                           "WINDOW*",
                                           "DISPLAY=*",
                                           "WAYLAND_*",
                                           "DBUS_*",
                                           "GNOME_*",
                                           "KONSOLE_*",
                                           "VSCODE_*",
                                           "XDG_SESSION_*",
                                           "XAUTHORITY=*",
                                           "SSH_*",
                                           "GPG_TTY=*",
                                           "SUDO_*",
                                           "INVOCATION_ID=*",
                                           "JOURNAL_STREAM=*",
                                           "SYSTEMD_*",
                                           "SLURM*",
                                           "PARALLEL_*",
                                           "HOSTNAME=*",
                                           "LIBCLANG_NOTHREADS=*",
                                           "HYPERFINE_*",
                                           "PYTEST_CURRENT_TEST=*",
                                           NULL};
    g_autoptr(GStrvBuilder) passed = g_strv_builder_new();
    g_auto(GStrv) all = g_get_environ();
    for (char **variable = all; *variable != NULL; variable++)
        if (!matches_any(*variable, fleeting))
            g_strv_builder_add(passed, *variable);
    return g_strv_builder_end(passed);
}

static RtsHash stamp_variable(const char *name)
{
    if (!g_str_equal(name, "*"))
        return rts_hash_text(0, g_getenv(name));
    g_auto(GStrv) environment = rts_passed_environment();
    RtsHash stamp = 0;
    for (char **variable = environment; *variable != NULL; variable++)
        stamp += rts_hash_text(0, *variable); /* in any order */
    return stamp;
}

/* What a folder holds matters only to one who lists it. */
static RtsHash stamp_file(const char *path, gboolean is_read)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    if (S_ISDIR(status.st_mode) ? !is_read : !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return status.st_mode;
    const gint64 state[] = {status.st_mode,         status.st_size,        status.st_mtim.tv_sec,
                            status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return rts_hash_bytes(0, state, sizeof state);
}

static RtsHash stamp_of(const char *name)
{
    return *name == VARIABLE ? stamp_variable(name + 1) : stamp_file(name + 1, *name == READ);
}

static void note(RtsDependencies *dependencies, char kind, const char *what)
{
    g_autofree char *name = g_strconcat((const char[]){kind, '\0'}, what, NULL);
    if (g_hash_table_contains(dependencies->stamps, name))
        return;
    const RtsHash stamp = stamp_of(name);
    g_hash_table_insert(dependencies->stamps, g_steal_pointer(&name), RTS_HASH_KEY(stamp));
}

static gboolean is_the_kernels(const char *path)
{
    return rts_path_within(path, "/proc") != NULL || rts_path_within(path, "/sys") != NULL ||
           (rts_path_within(path, "/dev") != NULL && rts_path_within(path, "/dev/shm") == NULL);
}

void rts_dependencies_add(RtsDependencies *dependencies, const RtsEvent *event)
{
    const char *path = event->path;
    if (is_the_kernels(path))
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dependencies->lock);
    if (event->kind == RTS_EVENT_BLIND)
        dependencies->blind_spot = g_intern_string(path);
    else if (event->kind == RTS_EVENT_CREATE)
        g_hash_table_add(dependencies->made, g_strdup(path));
    else if (!g_hash_table_contains(dependencies->made, path))
        note(dependencies, event->kind == RTS_EVENT_READ ? READ : LOOKED, path);
}

void rts_dependencies_add_variables(RtsDependencies *dependencies, const char *const *names)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dependencies->lock);
    for (; *names != NULL; names++)
        note(dependencies, VARIABLE, *names);
}

/* A file that was seen in two states can be in neither for long enough. */
static void merge(gpointer name, gpointer stamp, gpointer stamps)
{
    gpointer known = NULL;
    const gboolean differs = g_hash_table_lookup_extended(stamps, name, NULL, &known) && known != stamp;
    g_hash_table_insert(stamps, g_strdup(name), differs ? RTS_HASH_KEY(G_MAXUINT64) : stamp);
}

/* So that no two locks are ever held at once. */
static GHashTable *copy_stamps(RtsDependencies *dependencies)
{
    GHashTable *stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dependencies->lock);
    g_hash_table_foreach(dependencies->stamps, merge, stamps);
    return stamps;
}

void rts_dependencies_add_all(RtsDependencies *dependencies, RtsDependencies *more)
{
    if (more == NULL)
        return;
    g_autoptr(GHashTable) stamps = copy_stamps(more);
    const char *blind_spot = rts_dependencies_blind_spot(more);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dependencies->lock);
    g_hash_table_foreach(stamps, merge, dependencies->stamps);
    if (blind_spot != NULL)
        dependencies->blind_spot = blind_spot;
}

const char *rts_dependencies_blind_spot(RtsDependencies *dependencies)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dependencies->lock);
    return dependencies->blind_spot;
}

static gboolean is_known(gpointer name, gpointer stamp, gpointer known)
{
    gpointer other = NULL;
    return g_hash_table_lookup_extended(((RtsDependencies *)known)->stamps, name, NULL, &other) && other == stamp;
}

static void add_entry(gpointer name, gpointer stamp, gpointer entries)
{
    g_variant_builder_add(entries, "(^ayt)", name, (guint64)GPOINTER_TO_SIZE(stamp));
}

GBytes *rts_dependencies_save(RtsDependencies *dependencies, RtsDependencies *known)
{
    g_autoptr(GHashTable) stamps = copy_stamps(dependencies);
    if (known != NULL) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&known->lock);
        g_hash_table_foreach_remove(stamps, is_known, known);
    }
    if (rts_dependencies_blind_spot(dependencies) != NULL)
        g_hash_table_insert(stamps, g_strnfill(1, BLIND), NULL);
    GVariantBuilder entries;
    g_variant_builder_init(&entries, G_VARIANT_TYPE(SAVED_TYPE));
    g_hash_table_foreach(stamps, add_entry, &entries);
    g_autoptr(GVariant) saved = g_variant_ref_sink(g_variant_builder_end(&entries));
    return g_variant_get_data_as_bytes(saved);
}

RtsDependencies *rts_dependencies_load(GBytes *saved)
{
    g_autoptr(GVariant) entries =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(SAVED_TYPE), saved, FALSE));
    if (!g_variant_is_normal_form(entries))
        return NULL;
    g_autoptr(RtsDependencies) dependencies = rts_dependencies_new();
    GVariantIter each;
    g_variant_iter_init(&each, entries);
    const char *name = NULL;
    for (guint64 stamp = 0; g_variant_iter_next(&each, "(^&ayt)", &name, &stamp);) {
        if (*name == '\0' || *name == BLIND || stamp_of(name) != stamp)
            return NULL;
        g_hash_table_insert(dependencies->stamps, g_strdup(name), RTS_HASH_KEY(stamp));
    }
    return g_steal_pointer(&dependencies);
}

gboolean rts_dependencies_hold(GBytes *saved)
{
    g_autoptr(RtsDependencies) dependencies = saved != NULL ? rts_dependencies_load(saved) : NULL;
    return saved == NULL || dependencies != NULL;
}
