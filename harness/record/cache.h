/* The measurements of one base and its versions that earlier runs have left. */
#pragma once

#include "harness/record/store.h"
#include "harness/watch/dependencies.h"

typedef struct {
    char *path;
    int lock;
    RtsStore *store;               /* NULL once the base turns out to depend on what cannot be checked */
    RtsDependencies *dependencies; /* the base's */
} RtsCache;

/* Folds in the code that measures, so that no measurement outlives a change to that. */
RtsHash rts_hash_measuring(RtsHash hash);

/*
 * `variety` tells apart caches of one origin. *base is NULL unless the cache has one that still holds. Processes take
 * turns from here to rts_cache_unlock, so that one measures and all use the same measurement.
 */
RtsCache *rts_cache_open(const RtsOrigin *origin, guint variety, const char *name, RtsRecord **base, GError **error);
void rts_cache_unlock(RtsCache *cache);
void rts_cache_close(RtsCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsCache, rts_cache_close)

/* Gives the record the cache's dependencies, and stores it if those can be checked. */
gboolean rts_cache_keep_base(RtsCache *cache, RtsRecord *record, GError **error);

/* Tells the user that a damaged file is one of the cache. */
void rts_cache_explain(GError **error);
