/*
 * A stored commit is compressed against its parent, so commits are always read in order. In the cache a commit's key
 * holds its parent's measured times: once a parent is measured again, its old descendants are not found. A live chain
 * that is opened in the middle is a chain of its own, from the parent there, so shards need not wait for each other.
 */
#include "harness/record/chain.h"

#include "core/error.h"
#include "core/profile.h"
#include "core/progress.h"
#include "harness/record/cache.h"
#include "harness/record/measure.h"
#include "harness/record/origin.h"

struct RtsChain {
    RtsRecord *record;
    guint next; /* the index of the next commit */
    /* Of a stored chain: */
    RtsStore *store;
    RtsSubjectIdentity *listed;
    /* Of a live one: */
    RtsSubject *subject;
    RtsSubject shifted; /* the same, with the commit at which the meter starts as its base */
    const RtsVariant *parent;
    guint start;           /* the index of the first commit that has a parent which builds */
    GPtrArray *parentless; /* why each wanted commit before that one is stepped over */
    RtsCache *cache;
    RtsMeter *meter; /* NULL, or else at the parent */
    RtsCores *cores;
    RtsJobs jobs;
    RtsProfileParts parts;
    RtsProgress *progress;
};

void rts_chain_close(RtsChain *chain)
{
    g_clear_pointer(&chain->progress, rts_progress_finish);
    g_clear_pointer(&chain->record, rts_record_free);
    g_clear_pointer(&chain->store, rts_store_close);
    g_clear_pointer(&chain->listed, rts_subject_identity_free);
    g_clear_pointer(&chain->meter, rts_meter_free);
    g_clear_pointer(&chain->cache, rts_cache_close);
    g_clear_pointer(&chain->cores, rts_cores_free);
    g_clear_pointer(&chain->parentless, g_ptr_array_unref);
    g_clear_pointer(&chain->subject, rts_subject_free);
    g_free(chain);
}

const RtsRecord *rts_chain_record(const RtsChain *chain)
{
    return chain->record;
}

const RtsVersion *rts_chain_commit(const RtsChain *chain)
{
    return chain->record->versions->len > 0 ? chain->record->versions->pdata[0] : NULL;
}

static RtsVariant *variant_at(const RtsChain *chain, guint index)
{
    return chain->subject->variants->pdata[index];
}

static void start_meter(RtsChain *chain)
{
    chain->shifted = *chain->subject;
    chain->shifted.base = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(chain->parent));
    chain->meter = rts_meter_new(&chain->shifted, NULL, chain->jobs);
}

static gboolean observe_start(RtsChain *chain, GError **error)
{
    start_meter(chain);
    g_auto(RtsOrigin) origin = {0};
    if (!rts_origin_describe(&origin, &chain->shifted, error))
        return FALSE;
    chain->cache = rts_cache_open(&origin, chain->parts, chain->subject->name, &chain->record, error);
    if (chain->cache == NULL || chain->record != NULL) {
        g_clear_pointer(&chain->meter, rts_meter_free);
        return chain->cache != NULL;
    }
    chain->record = rts_meter_start_record(chain->meter, &origin, error);
    return chain->record != NULL &&
           rts_measure_base(chain->meter, chain->record, chain->parts, chain->cache->dependencies, error) &&
           rts_cache_keep_base(chain->cache, chain->record, error);
}

/* Leaves the chain as it was if it fails. */
static gboolean try_start(RtsChain *chain, const RtsVariant *variant, GError **error)
{
    chain->parent = variant;
    if (observe_start(chain, error))
        return TRUE;
    g_clear_pointer(&chain->record, rts_record_free);
    g_clear_pointer(&chain->meter, rts_meter_free);
    g_clear_pointer(&chain->cache, rts_cache_close);
    return FALSE;
}

/* The start is the last commit before the first wanted one that builds, or else the first after those that does. */
static gboolean find_start(RtsChain *chain, GError **error)
{
    const guint first = chain->next, count = chain->subject->variants->len;
    g_autoptr(GError) cause = NULL;
    for (guint tried = 0; tried <= count; tried++) {
        const guint end = tried <= first ? first - tried : tried; /* the index after the commit */
        g_clear_error(&cause);
        const gboolean started = try_start(chain, end > 0 ? variant_at(chain, end - 1) : chain->subject->base, &cause);
        if (end > first)
            g_ptr_array_add(
                chain->parentless,
                g_strdup(started ? "no commit before it builds, so the chain starts from it" : cause->message));
        if (started) {
            chain->start = MAX(end, first);
            return TRUE;
        }
        if (!g_error_matches(cause, RTS_ERROR, RTS_ERROR_BUILD))
            break;
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

static gboolean open_live(RtsChain *chain, const char *folder, guint first, const RtsLoadOptions *options,
                          GError **error)
{
    chain->subject = rts_subject_open(folder, error);
    if (chain->subject == NULL)
        return FALSE;
    chain->cores = options->jobs.cores == NULL ? rts_cores_new(options->jobs.count) : NULL;
    chain->jobs = (RtsJobs){options->jobs.count, chain->cores != NULL ? chain->cores : options->jobs.cores};
    chain->parts = options->parts & ~(guint)RTS_PROFILE_EDGES ? RTS_PROFILE_ALL : RTS_PROFILE_EDGES;
    chain->next = MIN(first, chain->subject->variants->len);
    chain->parentless = g_ptr_array_new_with_free_func(g_free);
    const guint count = chain->subject->variants->len - chain->next;
    chain->progress = rts_progress_start(count, "%s: observing %u commits", chain->subject->name, count);
    return find_start(chain, error);
}

static gboolean open_stored(RtsChain *chain, const char *folder, guint first, const RtsLoadOptions *options,
                            GError **error)
{
    chain->listed = rts_subject_identity_new();
    chain->record = rts_stored_open(folder, options->parts, &chain->store, chain->listed, error);
    gboolean opened = chain->record != NULL;
    while (opened && chain->next < MIN(first, chain->listed->names->len))
        opened = rts_chain_step(chain, error);
    return opened;
}

/* The current commit becomes the parent, if it builds. Which tests it changed then matters no more. */
static void leave_commit(RtsChain *chain)
{
    RtsVersion *commit = chain->record->versions->len > 0 ? chain->record->versions->pdata[0] : NULL;
    RtsRecord *own = commit != NULL ? g_steal_pointer(&commit->as_base) : NULL;
    if (own == NULL) {
        g_ptr_array_set_size(chain->record->versions, 0);
        return;
    }
    commit->program = NULL;
    GArray *ambients = own->base->ambients;
    while (ambients->len > 0 && g_array_index(ambients, RtsAmbient, ambients->len - 1).kind == RTS_AMBIENT_TEST)
        g_array_set_size(ambients, ambients->len - 1);
    rts_record_free(chain->record);
    chain->record = own;
    if (chain->subject != NULL)
        chain->parent = variant_at(chain, chain->next - 1);
}

RtsChain *rts_chain_open(const char *folder, guint first, const RtsLoadOptions *options, GError **error)
{
    g_autoptr(RtsChain) chain = g_new0(RtsChain, 1);
    if (rts_subject_is_stored(folder) ? !open_stored(chain, folder, first, options, error)
                                      : !open_live(chain, folder, first, options, error))
        return NULL;
    leave_commit(chain);
    return g_steal_pointer(&chain);
}

static char *key_of(const RtsChain *chain, const RtsVariant *variant)
{
    const RtsRecord *parent = chain->record;
    const RtsHash key = rts_hash_bytes(rts_hash_text(0, variant->origin.commit), parent->test_seconds,
                                       parent->pool_size * sizeof(double));
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", rts_hash_text(key, chain->parent->origin.commit));
}

static RtsVersion *stepped_over(const RtsVariant *variant, const char *failure)
{
    RtsVersion *commit = rts_version_new(variant->name);
    commit->failure = g_strdup(failure);
    return commit;
}

static RtsVersion *measure_commit(RtsChain *chain, const RtsVariant *variant, GError **error)
{
    if (chain->meter == NULL)
        start_meter(chain);
    g_autoptr(GError) cause = NULL;
    RtsVersion *commit = rts_measure_commit(chain->meter, chain->record, variant, chain->cache->dependencies, &cause);
    if (g_error_matches(cause, RTS_ERROR, RTS_ERROR_BUILD))
        return stepped_over(variant, cause->message);
    if (commit == NULL)
        g_propagate_prefixed_error(error, g_steal_pointer(&cause), "commit %s: ", variant->name);
    else
        commit->parent = g_strdup("");
    return commit;
}

/* What a failed build depended on is not known, so it is tried again in each run. */
static RtsVersion *recall_or_measure(RtsChain *chain, const RtsVariant *variant, GError **error)
{
    RtsStore *store = chain->cache->store;
    g_autofree char *key = key_of(chain, variant);
    g_autoptr(RtsVersion) commit = NULL;
    if (store != NULL && !rts_store_read_version(store, chain->record, key, &commit, error))
        return NULL;
    if (commit != NULL && rts_dependencies_hold(commit->dependencies)) {
        g_clear_pointer(&chain->meter, rts_meter_free);
        return g_steal_pointer(&commit);
    }
    g_clear_pointer(&commit, rts_version_free);
    commit = measure_commit(chain, variant, error);
    if (commit == NULL || (store != NULL && commit->failure == NULL &&
                           !rts_store_write_version(store, chain->record, key, commit, error)))
        return NULL;
    return g_steal_pointer(&commit);
}

static RtsVersion *observe_commit(RtsChain *chain, GError **error)
{
    const RtsVariant *variant = variant_at(chain, chain->next);
    const gboolean has_parent = chain->next >= chain->start;
    const GPtrArray *reasons = chain->parentless;
    RtsVersion *commit = has_parent
                             ? recall_or_measure(chain, variant, error)
                             : stepped_over(variant, reasons->pdata[reasons->len - (chain->start - chain->next)]);
    if (commit == NULL)
        return NULL;
    g_free(commit->parent);
    commit->parent = g_strdup(has_parent && chain->parent != chain->subject->base ? chain->parent->name : "");
    g_free(commit->name);
    commit->name = g_strdup(variant->name);
    rts_version_origin_clear(&commit->origin);
    commit->origin = rts_version_origin_copy(&variant->origin);
    rts_progress_advance(chain->progress, 1);
    return commit;
}

gboolean rts_chain_step(RtsChain *chain, GError **error)
{
    leave_commit(chain);
    if (chain->next == (chain->store != NULL ? chain->listed->names : chain->subject->variants)->len)
        return TRUE;
    RtsVersion *commit = NULL;
    if (chain->store != NULL) {
        rts_store_read_version(chain->store, chain->record, chain->listed->names->pdata[chain->next], &commit, error);
    } else {
        commit = observe_commit(chain, error);
        rts_cache_explain(error);
    }
    if (commit == NULL)
        return FALSE;
    g_ptr_array_add(chain->record->versions, commit);
    chain->next++;
    return TRUE;
}

gboolean rts_chain_save(RtsChain *chain, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RTS_RECORD_FILE, NULL);
    g_autoptr(RtsStore) store = rts_store_open(path, RTS_STORE_ARCHIVE, error);
    if (store == NULL || !rts_store_write_base(store, chain->record, error))
        return FALSE;
    while (rts_chain_step(chain, error)) {
        const RtsVersion *commit = rts_chain_commit(chain);
        if (commit == NULL)
            return TRUE;
        if (!rts_store_write_version(store, chain->record, commit->name, commit, error))
            break;
    }
    return FALSE;
}

/* Whether the subject is a chain with this commit. Any error is left to those who load it. */
static gboolean find_commit(const char *folder, const char *name, guint *index)
{
    g_autoptr(RtsSubject) subject = rts_subject_is_stored(folder) ? NULL : rts_subject_open(folder, NULL);
    g_autoptr(RtsSubjectIdentity) identity =
        subject == NULL || subject->is_chain ? rts_subject_identify(folder, NULL) : NULL;
    return identity != NULL && identity->is_chain &&
           g_ptr_array_find_with_equal_func(identity->names, name, g_str_equal, index);
}

RtsRecord *rts_record_load_change(const char *folder, const char *word, const RtsLoadOptions *options, GError **error)
{
    guint index = 0;
    if (!find_commit(folder, word, &index))
        return rts_record_load_version(folder, word, options, error);
    g_autoptr(RtsChain) chain = rts_chain_open(folder, index, options, error);
    if (chain == NULL || !rts_chain_step(chain, error))
        return NULL;
    const char *failure = rts_chain_commit(chain)->failure;
    if (failure != NULL)
        rts_fail(error, RTS_ERROR_BUILD, "commit %s: %s", word, failure);
    return failure == NULL ? g_steal_pointer(&chain->record) : NULL;
}
