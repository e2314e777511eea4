/*
 * Sorting each session's tests would take most of an evaluation's time, and the order among the selected seldom
 * matters. So this is quickselect with weights: part the tests at a pivot, take the better part whole if it fits, and
 * else look into it. The selection is the same as by sorting.
 */
#include "harness/history/picker.h"

#include <math.h>

typedef struct {
    RtsPicker *picker;
    const float *costs;
    double budget; /* what is left of it */
} Pick;

RtsPicker *rts_picker_new(guint test_count)
{
    RtsPicker *picker = g_new0(RtsPicker, 1);
    picker->ranks = g_new(RtsRank, test_count);
    picker->spare = g_new(RtsRank, test_count);
    return picker;
}

void rts_picker_free(RtsPicker *picker)
{
    g_free(picker->ranks);
    g_free(picker->spare);
    g_free(picker);
}

int rts_rank_compare(const void *a, const void *b)
{
    const RtsRank x = *(const RtsRank *)a, y = *(const RtsRank *)b;
    return (x < y) - (x > y);
}

/* A number that is ordered as the priority is. */
static guint64 ordered_bits(double priority)
{
    guint64 bits = 0;
    priority += 0.0; /* -0 ties with 0 */
    memcpy(&bits, &priority, sizeof bits);
    return bits ^ ((guint64)((gint64)bits >> 63) | (guint64)1 << 63);
}

/* Random high bits from one draw a session, by the mixing of SplitMix64: a draw a test would cost as much as the rest.
 */
static guint64 tie_breaker(guint64 salt, guint index)
{
    guint64 bits = salt + index * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return bits >> 32 << 32;
}

/* Moves the ranks that are at least the pivot to the front, without a branch, and returns their number. */
static guint partition(RtsRank *ranks, guint count, RtsRank pivot, RtsRank *spare)
{
    gsize better = 0;
    for (guint i = 0; i < count; i++) {
        const RtsRank rank = ranks[i];
        ranks[better] = spare[i - better] = rank;
        better += rank >= pivot;
    }
    memcpy(ranks + better, spare, (count - better) * sizeof *ranks);
    return (guint)better;
}

/* A pivot near where a budget in tests ends, or else in the middle. It is never the worst of two or more ranks. */
static RtsRank choose_pivot(const Pick *pick, const RtsRank *ranks, guint count)
{
    enum { LARGEST_SAMPLE = 16, RANKS_PER_SAMPLE = 16 };
    RtsRank sample[LARGEST_SAMPLE];
    const guint size = CLAMP(count / RANKS_PER_SAMPLE, 2, LARGEST_SAMPLE);
    for (guint i = 0; i < size; i++) {
        const RtsRank rank = ranks[(2 * i + 1) * count / (2 * size)];
        guint slot = i;
        for (; slot > 0 && sample[slot - 1] < rank; slot--)
            sample[slot] = sample[slot - 1];
        sample[slot] = rank;
    }
    const guint wanted = pick->costs == NULL ? (guint)(pick->budget * size / count) : size / 2;
    return sample[MIN(wanted, size - 2)];
}

/* Selects all of the ranks, if they fit. They lie at or after the end of the selected. */
static gboolean take_all(Pick *pick, const RtsRank *ranks, guint count)
{
    double cost = pick->costs == NULL ? count : 0;
    for (guint i = 0; pick->costs != NULL && i < count && cost <= pick->budget; i++)
        cost += pick->costs[rts_rank_index(ranks[i])];
    if (cost > pick->budget)
        return FALSE;
    RtsRank *end = pick->picker->ranks + pick->picker->count;
    if (end != ranks)
        memmove(end, ranks, count * sizeof *ranks);
    pick->picker->count += count;
    pick->picker->cost += cost;
    pick->budget -= cost;
    return TRUE;
}

/* Keeps the ranks that would fit on their own, and returns their number. */
static guint keep_affordable(const Pick *pick, RtsRank *ranks, guint count)
{
    if (pick->costs == NULL)
        return pick->budget >= 1 ? count : 0;
    guint kept = 0;
    for (guint i = 0; i < count; i++) {
        ranks[kept] = ranks[i];
        kept += pick->costs[rts_rank_index(ranks[i])] <= pick->budget;
    }
    return kept;
}

static void take_best(Pick *pick, RtsRank *ranks, guint count)
{
    while ((count = keep_affordable(pick, ranks, count)) > 0 && !take_all(pick, ranks, count)) {
        const guint better = partition(ranks, count, choose_pivot(pick, ranks, count), pick->picker->spare);
        take_best(pick, ranks, better);
        ranks += better;
        count -= better;
    }
}

void rts_picker_pick(RtsPicker *picker, const RtsCandidates *candidates, const double *priorities, double budget,
                     gsl_rng *random)
{
    const guint64 salt = gsl_rng_get(random);
    for (guint i = 0; i < candidates->count; i++)
        picker->ranks[i] = (RtsRank)ordered_bits(priorities[i]) << 64 | tie_breaker(salt, i) | i;
    picker->count = 0;
    picker->cost = 0;
    Pick pick = {picker, candidates->costs, candidates->costs != NULL ? budget : floor(budget)};
    take_best(&pick, picker->ranks, candidates->count);
}
