/*
 * A subject's cache is found by a key of all that the subject's folder holds. What else a measurement rests on
 * (headers, compilers, libraries, variables) is known only once it has been watched, so it is stored with the
 * measurement and checked before each use. If the base's dependencies have changed the whole cache goes; if a
 * version's, that version.
 */
#include "harness/record/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/error.h"
#include "core/files.h"
#include "harness/execution/runner.h"

#ifndef RTS_MEASURING
#define RTS_MEASURING RTS_VERSION
#endif

RtsHash rts_hash_measuring(RtsHash hash)
{
    return rts_hash_text(hash, RTS_MEASURING);
}

static char *find_path(const RtsOrigin *origin, guint variety, GError **error)
{
    RtsHash key = rts_hash_measuring(rts_hash_number(rts_hash_number(origin->sources, origin->pool), variety));
    const char *const texts[] = {origin->libclang, origin->flags, origin->machine, g_getenv(RTS_LAUNCH_VARIABLE)};
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        key = rts_hash_text(key, texts[i]);
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "rtslab", NULL);
    return rts_folder_make(folder, error) ? g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x.db", folder, key) : NULL;
}

/* Takes the cached base, or else leaves an empty store. A process that still has the old one cannot write to it. */
static gboolean open_store(RtsCache *cache, const char *name, RtsRecord **base, GError **error)
{
    g_autoptr(RtsRecord) cached = NULL;
    cache->store = rts_store_open(cache->path, RTS_STORE_CACHE, error);
    if (cache->store == NULL || !rts_store_read_base(cache->store, name, &cached, error))
        return FALSE;
    if (cached != NULL && cached->dependencies != NULL)
        cache->dependencies = rts_dependencies_load(cached->dependencies);
    if (cache->dependencies != NULL) {
        *base = g_steal_pointer(&cached);
        return TRUE;
    }
    cache->dependencies = rts_dependencies_new();
    if (cached == NULL)
        return TRUE;
    rts_store_close(cache->store);
    unlink(cache->path);
    cache->store = rts_store_open(cache->path, RTS_STORE_CACHE, error);
    return cache->store != NULL;
}

RtsCache *rts_cache_open(const RtsOrigin *origin, guint variety, const char *name, RtsRecord **base, GError **error)
{
    *base = NULL;
    g_autoptr(RtsCache) cache = g_new(RtsCache, 1);
    *cache = (RtsCache){find_path(origin, variety, error), .lock = -1};
    if (cache->path == NULL)
        return NULL;
    g_autofree char *lock_path = g_strconcat(cache->path, ".lock", NULL);
    cache->lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (cache->lock < 0) {
        rts_fail_errno(error, "%s", lock_path);
        return NULL;
    }
    flock(cache->lock, LOCK_EX);
    return open_store(cache, name, base, error) ? g_steal_pointer(&cache) : NULL;
}

void rts_cache_unlock(RtsCache *cache)
{
    if (cache->lock >= 0)
        close(cache->lock);
    cache->lock = -1;
}

void rts_cache_close(RtsCache *cache)
{
    g_clear_pointer(&cache->store, rts_store_close);
    g_clear_pointer(&cache->dependencies, rts_dependencies_free);
    rts_cache_unlock(cache);
    g_free(cache->path);
    g_free(cache);
}

gboolean rts_cache_keep_base(RtsCache *cache, RtsRecord *record, GError **error)
{
    g_clear_pointer(&record->dependencies, g_bytes_unref);
    record->dependencies = rts_dependencies_save(cache->dependencies, NULL);
    if (rts_dependencies_hold(record->dependencies))
        return rts_store_write_base(cache->store, record, error);
    const char *blind_spot = rts_dependencies_blind_spot(cache->dependencies);
    if (blind_spot != NULL)
        rts_warn("%s: not every file that the build and the tests use can be watched (%s), so nothing is cached",
                 record->name, blind_spot);
    g_clear_pointer(&cache->store, rts_store_close);
    return TRUE;
}

void rts_cache_explain(GError **error)
{
    if (error != NULL && g_error_matches(*error, RTS_ERROR, RTS_ERROR_STORE))
        g_prefix_error(error, "in the cache, where any file may be deleted: ");
}
