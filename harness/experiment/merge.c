/* Joining the shards of an experiment. */
#include <sys/stat.h>

#include "core/error.h"
#include "harness/experiment/experiment.h"
#include "plots/outputs.h"

typedef struct {
    const RtsStudy *study;
    char *name, *identity;
    const char *first;    /* the shard that the others are held against */
    const char **folders; /* in the order of their numbers */
    guint count;
} Shards;

static void shards_clear(Shards *shards)
{
    g_free(shards->name);
    g_free(shards->identity);
    g_free((gpointer)shards->folders);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shards, shards_clear)

static gboolean same_folder(const char *a, const char *b)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/* Opens a shard that fits those seen so far, and notes its number. */
static RtsResults *open_shard(Shards *shards, const char *folder, GError **error)
{
    g_autoptr(RtsResults) results = rts_results_open_finished(folder, FALSE, error);
    if (results == NULL)
        return NULL;
    g_autofree char *shard = rts_setting_get(results->database, "shard");
    guint number = 0, count = 0;
    if (!rts_shard_parse(shard, &number, &count, NULL)) {
        rts_fail(error, RTS_ERROR_STORE, "%s is damaged: it does not say which shard it is", folder);
        return NULL;
    }
    if (shards->first == NULL) {
        *shards = (Shards){rts_study_of(results, error),
                           rts_setting_get(results->database, "experiment"),
                           rts_setting_get(results->database, "identity"),
                           folder,
                           g_new0(const char *, count),
                           count};
        if (shards->study == NULL)
            return NULL;
    }
    if (count != shards->count)
        rts_fail(error, RTS_ERROR_INPUT, "%s is shard %s, but %s is one of %u", folder, shard, shards->first,
                 shards->count);
    else if (!rts_setting_is(results->database, "identity", shards->identity))
        rts_fail(error, RTS_ERROR_INPUT,
                 "%s does not match %s: the experiment, its settings, its inputs or rtslab's version differ", folder,
                 shards->first);
    else if (shards->folders[number] != NULL && shards->folders[number] != folder)
        rts_fail(error, RTS_ERROR_INPUT, "%s and %s are both shard %s", shards->folders[number], folder, shard);
    else {
        shards->folders[number] = folder;
        return g_steal_pointer(&results);
    }
    return NULL;
}

static gboolean check_shards(Shards *shards, const char *target, char *const *folders, GError **error)
{
    for (; *folders != NULL; folders++) {
        g_autoptr(RtsResults) results = open_shard(shards, *folders, error);
        if (results == NULL)
            return FALSE;
        if (same_folder(target, results->folder))
            return rts_fail(error, RTS_ERROR_USAGE, "%s is a shard; name a new folder for the results first", target);
    }
    for (guint i = 0; i < shards->count; i++)
        if (shards->folders[i] == NULL)
            return rts_fail(error, RTS_ERROR_INPUT, "shard %u/%u is missing", i + 1, shards->count);
    return TRUE;
}

static gboolean check_target(const RtsResults *target, const Shards *shards, GError **error)
{
    g_autofree char *name = rts_setting_get(target->database, "experiment");
    g_autofree char *shard = rts_setting_get(target->database, "shard");
    if (*name == '\0' || (g_str_equal(name, shards->name) && g_str_equal(shard, RTS_WHOLE)))
        return TRUE;
    return rts_fail(error, RTS_ERROR_INPUT, "%s holds %sthe experiment '%s'; name another folder for the results",
                    target->folder, g_str_equal(shard, RTS_WHOLE) ? "" : "a shard of ", name);
}

static gboolean add_shard(sqlite3 *database, Shards *shards, guint number, GError **error)
{
    g_autoptr(RtsResults) shard = open_shard(shards, shards->folders[number], error); /* no run changes it meanwhile */
    return shard != NULL && rts_results_add_shard(database, shard->database, number == 0, shards->study->merge, error);
}

gboolean rts_shards_merge(const char *folder, char *const *folders, guint jobs, gboolean *failed, GError **error)
{
    g_auto(Shards) shards = {0};
    if (!check_shards(&shards, folder, folders, error))
        return FALSE;
    g_assert(shards.study != NULL); /* there is at least one shard */
    g_autoptr(RtsResults) results = rts_results_open(folder, shards.study->name, error);
    if (results == NULL || !check_target(results, &shards, error))
        return FALSE;
    rts_outputs_remove(folder);
    for (guint i = 0; i < shards.count; i++)
        if (!add_shard(results->database, &shards, i, error))
            return FALSE;
    if (!rts_results_finish(results->database, shards.study->analyse, "merged", jobs, error))
        return FALSE;
    *failed = !rts_results_warn(results, shards.study->outline);
    return rts_report_write(results, shards.study->outline, jobs, FALSE, error) &&
           rts_headline_print(results, shards.study->outline, error);
}
