#include "harness/record/observe.h"

#include "core/error.h"
#include "core/profile.h"
#include "core/progress.h"
#include "harness/record/cache.h"
#include "harness/record/origin.h"

typedef struct {
    const RtsVariant *variant;
    char *key;
    RtsVersion *version;
    GError *failure;
} Slot;

struct RtsObservation {
    const RtsSubject *subject;
    const RtsLoadOptions *options;
    gboolean judging;
    RtsMeter *meter;
    RtsCache *cache;
    GMutex lock; /* over the cache and record->flaky */
    RtsRecord *record;
    GPtrArray *unmeasured; /* Slot */
    RtsJobs jobs;
    RtsProgress *progress;
};
typedef struct RtsObservation Observation;

/* The description and the names in pool.txt are no part of the cache's key, so a cached record gets them anew. */
static gboolean complete_base(Observation *observation, RtsOrigin *origin, GError **error)
{
    if (observation->record == NULL)
        observation->record = rts_meter_start_record(observation->meter, origin, error);
    RtsRecord *record = observation->record;
    if (record == NULL)
        return FALSE;
    g_free(record->origin.note);
    record->origin.note = g_strdup(observation->subject->note);
    if (observation->subject->pool != NULL)
        rts_record_name_tests(record, observation->subject->pool);
    const RtsProfileParts parts = observation->options->parts;
    if (record->profile != NULL && !(parts & ~record->profile->parts))
        return TRUE;
    g_autoptr(RtsProgress) progress = rts_progress_start(1, "%s: profiling the base", record->name);
    return rts_measure_base(observation->meter, record, parts, observation->cache->dependencies, error) &&
           rts_cache_keep_base(observation->cache, record, error);
}

static gboolean observe_base(Observation *observation, GError **error)
{
    g_auto(RtsOrigin) origin = {0};
    if (!rts_origin_describe(&origin, observation->subject, error))
        return FALSE;
    observation->cache = rts_cache_open(&origin, 0, observation->subject->name, &observation->record, error);
    if (observation->cache == NULL)
        return FALSE;
    g_autofree char *outcomes = g_strconcat(observation->cache->path, ".outcomes", NULL);
    observation->meter = rts_meter_new(observation->subject, outcomes, observation->jobs);
    if (!observation->judging)
        rts_meter_keep_builds(observation->meter, rts_hash_text(0, observation->cache->path));
    const gboolean completed = complete_base(observation, &origin, error);
    rts_cache_unlock(observation->cache);
    return completed;
}

static gboolean keep_version(Observation *observation, const Slot *slot, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&observation->lock);
    rts_meter_add_flaky(observation->meter, observation->record->flaky);
    return observation->cache->store == NULL ||
           rts_store_write_version(observation->cache->store, observation->record, slot->key, slot->version, error);
}

static gboolean find_key(const Observation *observation, Slot *slot, GError **error)
{
    RtsHash hash = 0;
    if (!rts_variant_hash(observation->subject, slot->variant, &hash, error))
        return FALSE;
    slot->key = g_strdup_printf("%016" G_GINT64_MODIFIER "x", hash);
    return TRUE;
}

static gboolean find_version(Observation *observation, Slot *slot, GError **error)
{
    if (!find_key(observation, slot, error))
        return FALSE;
    if (observation->cache->store != NULL &&
        !rts_store_read_version(observation->cache->store, observation->record, slot->key, &slot->version, error))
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
                                        observation->cache->dependencies, &slot->failure);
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

RtsRecord *rts_observe(const RtsSubject *subject, const GPtrArray *variants, gboolean judging,
                       const RtsLoadOptions *options, GError **error)
{
    g_autoptr(RtsCores) own = options->jobs.cores == NULL ? rts_cores_new(options->jobs.count) : NULL;
    g_autoptr(GPtrArray) unmeasured = g_ptr_array_new();
    Observation observation = {subject, options, judging, .unmeasured = unmeasured,
                               .jobs = {options->jobs.count, own != NULL ? own : options->jobs.cores}};
    if (observe_base(&observation, error) && observe_versions(&observation, variants, error))
        warn_of_unparsed_functions(observation.record);
    else
        g_clear_pointer(&observation.record, rts_record_free);
    rts_cache_explain(error);
    g_clear_pointer(&observation.meter, rts_meter_free);
    g_clear_pointer(&observation.cache, rts_cache_close);
    return observation.record;
}

RtsObservation *rts_observation_open(const RtsSubject *subject, const RtsLoadOptions *options, RtsWorkbench *bench,
                                     GError **error)
{
    g_autoptr(RtsObservation) observation = g_new(Observation, 1);
    *observation = (Observation){subject, options, TRUE, .jobs = options->jobs};
    if (!observe_base(observation, error) || !rts_meter_prepare(observation->meter, observation->record, TRUE, error)) {
        rts_cache_explain(error);
        return NULL;
    }
    *bench = rts_meter_workbench(observation->meter, observation->record, observation->cache->dependencies);
    return g_steal_pointer(&observation);
}

gboolean rts_observation_keep(RtsObservation *observation, const RtsVariant *variant, RtsVersion *version,
                              GError **error)
{
    Slot slot = {variant, .version = version};
    const gboolean kept = find_key(observation, &slot, error) && keep_version(observation, &slot, error);
    g_free(slot.key);
    rts_cache_explain(error);
    return kept;
}

void rts_observation_close(RtsObservation *observation)
{
    g_clear_pointer(&observation->meter, rts_meter_free);
    g_clear_pointer(&observation->cache, rts_cache_close);
    g_clear_pointer(&observation->record, rts_record_free);
    g_free(observation);
}
