/* A set of pool tests. In code a test is an index from 0; users see that index plus 1. */
#pragma once

#include <glib.h>

typedef struct {
    guint pool_size;
    guint word_count;
    guint64 words[]; /* bits past pool_size are 0 */
} RtsTestSet;

/* An empty set. Free it with rts_test_set_free or g_free. */
RtsTestSet *rts_test_set_new(guint pool_size);
RtsTestSet *rts_test_set_copy(const RtsTestSet *set);
void rts_test_set_free(RtsTestSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsTestSet, rts_test_set_free)

static inline void rts_test_set_add(RtsTestSet *set, guint test)
{
    set->words[test / 64] |= (guint64)1 << test % 64;
}

static inline void rts_test_set_remove(RtsTestSet *set, guint test)
{
    set->words[test / 64] &= ~((guint64)1 << test % 64);
}

static inline gboolean rts_test_set_contains(const RtsTestSet *set, guint test)
{
    return (set->words[test / 64] >> test % 64 & 1) != 0;
}

void rts_test_set_clear(RtsTestSet *set);
void rts_test_set_fill(RtsTestSet *set);

/* Sets that meet in one call have the same pool size. */
void rts_test_set_add_all(RtsTestSet *set, const RtsTestSet *other);
void rts_test_set_remove_all(RtsTestSet *set, const RtsTestSet *other);
void rts_test_set_intersect(RtsTestSet *result, const RtsTestSet *a, const RtsTestSet *b);
guint rts_test_set_count(const RtsTestSet *set);
guint rts_test_set_count_common(const RtsTestSet *a, const RtsTestSet *b);

/* The first member that is at least `from`, or pool_size. */
guint rts_test_set_next(const RtsTestSet *set, guint from);

/* The common member of a and b that has `rank` common members before it, or pool_size. */
guint rts_test_set_nth_common(const RtsTestSet *a, const RtsTestSet *b, guint rank);

/* For hash tables of sets. */
guint rts_test_set_hash(gconstpointer set);
gboolean rts_test_set_equal(gconstpointer a, gconstpointer b);

/* The members, ascending. The caller frees them. */
guint *rts_test_set_members(const RtsTestSet *set, guint *count);

/* The stored form is the first this many bytes of words: test t is bit t % 8 of byte t / 8. */
static inline gsize rts_test_set_byte_count(guint pool_size)
{
    return ((gsize)pool_size + 7) / 8;
}

RtsTestSet *rts_test_set_from_bytes(guint pool_size, const void *bytes);
