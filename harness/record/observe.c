/*
 * A subject's cache is found by a key of all that the subject's folder holds. What else a measurement rests on
 * (headers, compilers, libraries, variables) is known only once it has been watched, so it is stored with the
 * measurement and checked before each use. If the base's dependencies have changed the whole cache goes; if a
 * version's, that version.
 */
#include "harness/record/observe.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/error.h"
#include "core/files.h"
#include "core/parallel.h"
#include "core/profile.h"
#include "core/progress.h"
#include "harness/execution/runner.h"
#include "harness/record/measure.h"
#include "harness/record/origin.h"
#include "harness/record/store.h"

#ifndef RTS_MEASURING
#define RTS_MEASURING RTS_VERSION
#endif

typedef struct {
    const RtsVariant *variant;
    char *key;
    RtsVersion *version;
    GError *failure;
} Slot;

typedef struct {
    const RtsSubject *subject;
    const RtsLoadOptions *options;
    gboolean judging;
    RtsMeter *meter;
    RtsStore *cache;               /* NULL once the base turns out to depend on what cannot be checked */
    RtsDependencies *dependencies; /* the base's */
    GMutex lock;                   /* over the cache and record->flaky */
    RtsOrigin origin;              /* until a new record takes it */
    RtsRecord *record;
    GPtrArray *unmeasured; /* Slot */
    RtsJobs jobs;
    RtsProgress *progress;
} Observation;

RtsHash rts_hash_measuring(RtsHash hash)
{
    return rts_hash_text(hash, RTS_MEASURING);
}

static char *cache_path(const RtsOrigin *origin, GError **error)
{
    RtsHash key = rts_hash_measuring(rts_hash_number(origin->sources, origin->pool));
    const char *const texts[] = {origin->libclang, origin->flags, origin->machine, g_getenv(RTS_LAUNCH_VARIABLE)};
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        key = rts_hash_text(key, texts[i]);
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "rtslab", NULL);
    return rts_folder_make(folder, error) ? g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x.db", folder, key) : NULL;
}

static void name_tests(const RtsPool *pool, RtsRecord *record)
{
    for (guint i = 0; i < record->pool_size; i++) {
        g_free(record->test_names->pdata[i]);
        record->test_names->pdata[i] = g_strdup(((const RtsTest *)pool->tests->pdata[i])->name);
        record->test_hashes[i] = rts_pool_test_hash(pool, i);
    }
}

/* The description and the names in pool.txt are no part of the cache's key, so a cached record gets them anew. */
static gboolean start_record(Observation *observation, GError **error)
{
    const RtsSubject *subject = observation->subject;
    const RtsPool *pool = observation->record != NULL ? subject->pool : rts_meter_pool(observation->meter, error);
    if (observation->record == NULL && pool == NULL)
        return FALSE;
    if (observation->record == NULL) {
        observation->record = rts_record_new(subject->name, pool->tests->len);
        observation->record->origin = observation->origin;
        observation->origin = (RtsOrigin){0};
    }
    g_free(observation->record->origin.note);
    observation->record->origin.note = g_strdup(subject->note);
    if (pool != NULL)
        name_tests(pool, observation->record);
    return TRUE;
}

/* Takes the cached base, or else leaves an empty cache. Another process that still has the old one cannot write to it.
 */
static gboolean open_cache(Observation *observation, const char *path, GError **error)
{
    g_autoptr(RtsRecord) cached = NULL;
    observation->cache = rts_store_open(path, RTS_STORE_CACHE, error);
    if (observation->cache == NULL ||
        !rts_store_read_base(observation->cache, observation->subject->name, &cached, error))
        return FALSE;
    if (cached != NULL && cached->dependencies != NULL)
        observation->dependencies = rts_dependencies_load(cached->dependencies);
    if (observation->dependencies != NULL) {
        observation->record = g_steal_pointer(&cached);
        return TRUE;
    }
    observation->dependencies = rts_dependencies_new();
    if (cached == NULL)
        return TRUE;
    rts_store_close(observation->cache);
    unlink(path);
    observation->cache = rts_store_open(path, RTS_STORE_CACHE, error);
    return observation->cache != NULL;
}

static gboolean complete_base(Observation *observation, GError **error)
{
    if (!start_record(observation, error))
        return FALSE;
    RtsRecord *record = observation->record;
    if (record->profile != NULL && !(observation->options->parts & ~record->profile->parts))
        return TRUE;
    g_autoptr(RtsProgress) progress = rts_progress_start(1, "%s: profiling the base", record->name);
    if (!rts_measure_base(observation->meter, record, observation->options->parts, observation->dependencies, error))
        return FALSE;
    g_clear_pointer(&record->dependencies, g_bytes_unref);
    record->dependencies = rts_dependencies_save(observation->dependencies, NULL);
    if (rts_dependencies_hold(record->dependencies))
        return rts_store_write_base(observation->cache, record, error);
    const char *blind_spot = rts_dependencies_blind_spot(observation->dependencies);
    if (blind_spot != NULL)
        rts_warn("%s: not every file that the build and the tests use can be watched (%s), so nothing is cached",
                 record->name, blind_spot);
    g_clear_pointer(&observation->cache, rts_store_close);
    return TRUE;
}

/* Processes that want the same base take turns, so that one measures it and all use the same measurement. */
static gboolean observe_base(Observation *observation, const char *path, GError **error)
{
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    const int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        return rts_fail_errno(error, "%s", lock_path);
    flock(lock, LOCK_EX);
    const gboolean observed = open_cache(observation, path, error) && complete_base(observation, error);
    close(lock);
    return observed;
}

static gboolean keep_version(Observation *observation, const Slot *slot, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&observation->lock);
    rts_meter_add_flaky(observation->meter, observation->record->flaky);
    return observation->cache == NULL ||
           rts_store_write_version(observation->cache, observation->record, slot->key, slot->version, error);
}

static gboolean find_version(Observation *observation, Slot *slot, GError **error)
{
    RtsHash hash = 0;
    if (!rts_variant_hash(observation->subject, slot->variant, &hash, error))
        return FALSE;
    slot->key = g_strdup_printf("%016" G_GINT64_MODIFIER "x", hash);
    if (observation->cache != NULL &&
        !rts_store_read_version(observation->cache, observation->record, slot->key, &slot->version, error))
        return FALSE;
    if (slot->version != NULL && (slot->version->revealing != NULL || !observation->judging) &&
        rts_dependencies_hold(slot->version->dependencies))
        return TRUE;
    g_clear_pointer(&slot->version, rts_version_free);
    g_ptr_array_add(observation->unmeasured, slot);
    return TRUE;
}

static gboolean measure_version(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    Observation *observation = data;
    Slot *slot = observation->unmeasured->pdata[index];
    slot->version = rts_measure_version(observation->meter, observation->record, slot->variant,
                                        observation->dependencies, &slot->failure);
    rts_progress_advance(observation->progress, 1);
    if (slot->version != NULL)
        return keep_version(observation, slot, error);
    if (observation->options->failures != NULL && g_error_matches(slot->failure, RTS_ERROR, RTS_ERROR_BUILD))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&slot->failure));
    return FALSE;
}

static gboolean measure_versions(Observation *observation, GError **error)
{
    const guint count = observation->unmeasured->len;
    if (count == 0)
        return TRUE;
    g_autoptr(RtsProgress) progress =
        rts_progress_start(count, "%s: observing %u versions", observation->subject->name, count);
    observation->progress = progress;
    return rts_meter_prepare(observation->meter, observation->record, observation->judging, error) &&
           rts_parallel_for(observation->jobs, count, measure_version, observation, error);
}

/* The cache knows a version by its content alone. A test that is found to be flaky counts for no earlier version. */
static void finish_slot(const Observation *observation, Slot *slot)
{
    RtsVersion *version = slot->version;
    if (slot->failure != NULL && observation->options->failures != NULL)
        g_ptr_array_add(observation->options->failures, g_steal_pointer(&slot->failure));
    g_clear_error(&slot->failure);
    g_free(slot->key);
    if (version == NULL)
        return;
    g_free(version->name);
    version->name = g_strdup(slot->variant->name);
    g_strfreev(version->faults);
    version->faults = g_strdupv(slot->variant->faults);
    version->origin = rts_version_origin_copy(&slot->variant->origin);
    if (version->revealing != NULL)
        rts_version_leave_out_flaky(version, observation->record->flaky);
    for (char **source = version->uncompiled; source != NULL && *source != NULL; source++)
        rts_warn("%s: %s changes %s, which the build never compiles", observation->subject->name, version->name,
                 *source);
    g_ptr_array_add(observation->record->versions, version);
}

static gboolean observe_versions(Observation *observation, const GPtrArray *variants, GError **error)
{
    g_autofree Slot *slots = g_new0(Slot, variants->len);
    gboolean observed = TRUE;
    for (guint i = 0; observed && i < variants->len; i++) {
        slots[i].variant = variants->pdata[i];
        observed = find_version(observation, &slots[i], error);
    }
    observed = observed && measure_versions(observation, error);
    for (guint i = 0; i < variants->len; i++)
        finish_slot(observation, &slots[i]);
    return observed;
}

static void warn_of_unparsed_functions(const RtsRecord *record)
{
    const RtsFunction *first = NULL;
    guint opaque = 0;
    for (guint i = 0; i < record->base->functions->len; i++)
        if (rts_graph_is_opaque(RTS_FUNCTION(record->base, i)->graph) && opaque++ == 0)
            first = RTS_FUNCTION(record->base, i);
    if (first != NULL)
        rts_warn("%s: functions that did not parse count as one statement each: %u, such as %s (%s:%u)", record->name,
                 opaque, first->name, first->file, first->line);
}

static RtsRecord *observe(const RtsSubject *subject, const GPtrArray *variants, gboolean judging,
                          const RtsLoadOptions *options, GError **error)
{
    g_autoptr(RtsCores) own = options->jobs.cores == NULL ? rts_cores_new(options->jobs.count) : NULL;
    g_autoptr(GPtrArray) unmeasured = g_ptr_array_new();
    Observation observation = {subject, options, judging, .unmeasured = unmeasured,
                               .jobs = {options->jobs.count, own != NULL ? own : options->jobs.cores}};
    RtsOrigin *origin = &observation.origin;
    g_autofree char *path = rts_origin_describe(origin, subject, error) ? cache_path(origin, error) : NULL;
    g_autofree char *outcomes = g_strconcat(path, ".outcomes", NULL);
    g_autoptr(RtsMeter) meter = observation.meter = rts_meter_new(subject, outcomes, observation.jobs);
    if (path == NULL || !observe_base(&observation, path, error) || !observe_versions(&observation, variants, error))
        g_clear_pointer(&observation.record, rts_record_free);
    g_clear_pointer(&observation.cache, rts_store_close);
    g_clear_pointer(&observation.dependencies, rts_dependencies_free);
    rts_origin_clear(origin);
    return observation.record;
}

RtsRecord *rts_observe(const RtsSubject *subject, const GPtrArray *variants, gboolean judging,
                       const RtsLoadOptions *options, GError **error)
{
    g_autoptr(GError) cause = NULL;
    RtsRecord *record = observe(subject, variants, judging, options, &cause);
    if (g_error_matches(cause, RTS_ERROR, RTS_ERROR_STORE))
        g_prefix_error(&cause, "in the cache, where any file may be deleted: ");
    if (record != NULL)
        warn_of_unparsed_functions(record);
    else
        g_propagate_error(error, g_steal_pointer(&cause));
    return record;
}
