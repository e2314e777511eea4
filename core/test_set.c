#include "core/test_set.h"

#include "core/hash.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static gsize allocated_size(guint word_count)
{
    return sizeof(RtsTestSet) + word_count * sizeof(guint64);
}

static void clear_past_pool(RtsTestSet *set)
{
    if (set->pool_size % 64 != 0)
        set->words[set->word_count - 1] &= ((guint64)1 << set->pool_size % 64) - 1;
}

RtsTestSet *rts_test_set_new(guint pool_size)
{
    const guint word_count = (pool_size + 63) / 64;
    RtsTestSet *set = g_malloc0(allocated_size(word_count));
    set->pool_size = pool_size;
    set->word_count = word_count;
    return set;
}

RtsTestSet *rts_test_set_copy(const RtsTestSet *set)
{
    return g_memdup2(set, allocated_size(set->word_count));
}

RtsTestSet *rts_test_set_from_bytes(guint pool_size, const void *bytes)
{
    RtsTestSet *set = rts_test_set_new(pool_size);
    memcpy(set->words, bytes, rts_test_set_byte_count(pool_size));
    clear_past_pool(set);
    return set;
}

void rts_test_set_free(RtsTestSet *set)
{
    g_free(set);
}

void rts_test_set_clear(RtsTestSet *set)
{
    memset(set->words, 0, set->word_count * sizeof(guint64));
}

void rts_test_set_fill(RtsTestSet *set)
{
    memset(set->words, 0xff, set->word_count * sizeof(guint64));
    clear_past_pool(set);
}

void rts_test_set_add_all(RtsTestSet *set, const RtsTestSet *other)
{
    for (guint i = 0; i < set->word_count; i++)
        set->words[i] |= other->words[i];
}

void rts_test_set_remove_all(RtsTestSet *set, const RtsTestSet *other)
{
    for (guint i = 0; i < set->word_count; i++)
        set->words[i] &= ~other->words[i];
}

void rts_test_set_intersect(RtsTestSet *result, const RtsTestSet *a, const RtsTestSet *b)
{
    for (guint i = 0; i < result->word_count; i++)
        result->words[i] = a->words[i] & b->words[i];
}

guint rts_test_set_count(const RtsTestSet *set)
{
    return rts_test_set_count_common(set, set);
}

guint rts_test_set_count_common(const RtsTestSet *a, const RtsTestSet *b)
{
    guint count = 0;
    for (guint i = 0; i < a->word_count; i++)
        count += (guint)__builtin_popcountll(a->words[i] & b->words[i]);
    return count;
}

guint rts_test_set_next(const RtsTestSet *set, guint from)
{
    guint64 mask = ~(guint64)0 << from % 64;
    for (guint i = from / 64; i < set->word_count; i++, mask = ~(guint64)0)
        if (set->words[i] & mask)
            return i * 64 + (guint)__builtin_ctzll(set->words[i] & mask);
    return set->pool_size;
}

guint rts_test_set_nth_common(const RtsTestSet *a, const RtsTestSet *b, guint rank)
{
    for (guint i = 0; i < a->word_count; i++) {
        guint64 word = a->words[i] & b->words[i];
        const guint count = (guint)__builtin_popcountll(word);
        if (rank < count) {
            for (; rank > 0; rank--)
                word &= word - 1;
            return i * 64 + (guint)__builtin_ctzll(word);
        }
        rank -= count;
    }
    return a->pool_size;
}

guint rts_test_set_hash(gconstpointer set)
{
    const RtsTestSet *tests = set;
    return (guint)rts_hash_bytes(0, tests->words, tests->word_count * sizeof(guint64));
}

gboolean rts_test_set_equal(gconstpointer a, gconstpointer b)
{
    const RtsTestSet *left = a, *right = b;
    return memcmp(left->words, right->words, left->word_count * sizeof(guint64)) == 0;
}

guint *rts_test_set_members(const RtsTestSet *set, guint *count)
{
    guint *members = g_new(guint, rts_test_set_count(set));
    *count = 0;
    for (guint i = 0; i < set->word_count; i++)
        for (guint64 word = set->words[i]; word != 0; word &= word - 1)
            members[(*count)++] = i * 64 + (guint)__builtin_ctzll(word);
    return members;
}
