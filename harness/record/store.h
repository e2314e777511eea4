/* A record in an SQLite file. A subject's record.db and the cache have this one format. */
#pragma once

#include "harness/record/load.h"

#define RTS_RECORD_FILE "record.db"

typedef enum {
    RTS_STORE_READ,
    RTS_STORE_CACHE,   /* written as it is measured, and quickly */
    RTS_STORE_ARCHIVE, /* written once, and small */
} RtsStoreUse;

/* One thread at a time may use a store. */
RtsStore *rts_store_open(const char *path, RtsStoreUse use, GError **error);
void rts_store_close(RtsStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsStore, rts_store_close)

/* Sets *record to all but the versions or, in a cache that has none yet, to NULL. */
gboolean rts_store_read_base(RtsStore *store, const char *name, RtsRecord **record, GError **error);

/* Writes all but the versions, in place of what was there. */
gboolean rts_store_write_base(RtsStore *store, const RtsRecord *record, GError **error);

/*
 * A version is read or written after `record`, which it is set against. Versions have keys: in an archive, their names.
 * *version is NULL if there is none; its `revealing` is NULL if it has not been run.
 */
gboolean rts_store_read_version(RtsStore *store, const RtsRecord *record, const char *key, RtsVersion **version,
                                GError **error);

/* Also adds record->flaky to the stored set. */
gboolean rts_store_write_version(RtsStore *store, const RtsRecord *record, const char *key, const RtsVersion *version,
                                 GError **error);

/* Fills in an empty identity: the keys in the order of writing, and hashes of what is stored. */
gboolean rts_store_list(RtsStore *store, RtsSubjectIdentity *identity, GError **error);
