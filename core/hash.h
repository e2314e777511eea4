/* Hashes that are the same on every machine. Each call folds more data into a hash; start from 0. */
#pragma once

#include <glib.h>
#include <string.h>
#include <xxhash.h>

typedef guint64 RtsHash;

static inline RtsHash rts_hash_bytes(RtsHash hash, const void *bytes, gsize size)
{
    return XXH3_64bits_withSeed(bytes, size, hash);
}

/* NULL differs from the empty text. */
static inline RtsHash rts_hash_text(RtsHash hash, const char *text)
{
    return rts_hash_bytes(hash, text, text != NULL ? strlen(text) + 1 : 0);
}

/* NULL is like no words. */
static inline RtsHash rts_hash_words(RtsHash hash, char *const *words)
{
    for (; words != NULL && *words != NULL; words++)
        hash = rts_hash_text(hash, *words);
    return rts_hash_text(hash, NULL);
}

static inline RtsHash rts_hash_number(RtsHash hash, guint64 number)
{
    const guint64 both[] = {hash, number};
    return XXH3_64bits(both, sizeof both);
}

/* For hash tables whose keys are hashes. */
G_STATIC_ASSERT(sizeof(gpointer) == sizeof(RtsHash));
#define RTS_HASH_KEY(hash) GSIZE_TO_POINTER(hash)
