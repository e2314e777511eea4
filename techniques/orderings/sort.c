#include "techniques/orderings/ordering.h"

typedef struct {
    guint64 key;
    guint test;
} Entry;

/* As numbers, these rise as the scores fall. */
static guint64 key_of(double score)
{
    const union {
        double score;
        guint64 bits;
    } value = {score + 0.0}; /* which makes 0 of -0 */
    return value.bits >> 63 != 0 ? value.bits : value.bits ^ G_MAXINT64;
}

/* A radix sort, of only those bytes in which keys differ. It is several times as fast as comparing. */
void rts_tests_sort(guint *tests, guint count, const double *scores)
{
    g_autofree Entry *entries = g_new(Entry, 2 * (gsize)count + 1);
    Entry *from = entries, *to = entries + count;
    guint64 differences = 0;
    for (guint i = 0; i < count; i++) {
        from[i] = (Entry){key_of(scores[tests[i]]), tests[i]};
        differences |= from[i].key ^ from[0].key;
    }
    for (guint shift = 0; shift < 64; shift += 8) {
        if ((differences >> shift & 0xff) == 0)
            continue;
        guint starts[257] = {0};
        for (guint i = 0; i < count; i++)
            starts[(from[i].key >> shift & 0xff) + 1]++;
        for (guint byte = 1; byte < 256; byte++)
            starts[byte] += starts[byte - 1];
        for (guint i = 0; i < count; i++)
            to[starts[from[i].key >> shift & 0xff]++] = from[i];
        Entry *const sorted = to;
        to = from;
        from = sorted;
    }
    for (guint i = 0; i < count; i++)
        tests[i] = from[i].test;
}

void rts_tests_move_up(guint *tests, guint count, const guint *chosen, guint chosen_count)
{
    g_autofree guint *before = g_memdup2(tests, count * sizeof *tests);
    for (guint i = 0; i < chosen_count; i++) {
        tests[i] = before[chosen[i]];
        before[chosen[i]] = G_MAXUINT;
    }
    for (guint i = 0, next = chosen_count; i < count; i++)
        if (before[i] != G_MAXUINT)
            tests[next++] = before[i];
}
