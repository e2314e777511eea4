/*
 * The suite reduction of Harrold, Gupta and Soffa (1993). Edges are covered from the rarest in the suite to the most
 * common. Of the tests that take an uncovered edge of the present rarity, the one that takes the most is chosen; a tie
 * goes to the one that takes the most of the next rarity, and so on.
 */
#include "techniques/orderings/coverage.h"

static int compare_takers(gconstpointer a, gconstpointer b)
{
    const guint one = ((const RtsRequirement *)a)->takers, other = ((const RtsRequirement *)b)->takers;
    return (one > other) - (one < other);
}

/* Keeps the candidates that take the most edges of these requirements. `scores` is by test, and is left at 0. */
static void narrow(RtsTestSet *candidates, const RtsRequirement *first, const RtsRequirement *end, guint *scores)
{
    guint most = 0;
    for (; first < end; first++)
        for (guint i = 0; i < candidates->word_count; i++)
            for (guint64 word = candidates->words[i] & first->tests->words[i]; word != 0; word &= word - 1) {
                guint *score = &scores[i * 64 + (guint)__builtin_ctzll(word)];
                *score += first->edges;
                most = MAX(most, *score);
            }
    for (guint i = 0; i < candidates->word_count; i++)
        for (guint64 word = candidates->words[i]; word != 0; word &= word - 1) {
            const guint test = i * 64 + (guint)__builtin_ctzll(word);
            if (scores[test] < most)
                rts_test_set_remove(candidates, test);
            scores[test] = 0;
        }
}

/* Sets `candidates` to the tests that tie for the next choice. */
static void find_best(const GArray *uncovered, const RtsTestSet *suite, RtsTestSet *candidates, guint *scores)
{
    const RtsRequirement *all = &g_array_index(uncovered, RtsRequirement, 0), *last = all + uncovered->len;
    rts_test_set_clear(candidates);
    for (const RtsRequirement *rarest = all; rarest < last && rarest->takers == all->takers; rarest++)
        rts_test_set_add_all(candidates, rarest->tests);
    rts_test_set_intersect(candidates, candidates, suite);
    for (const RtsRequirement *first = all, *end = all; first < last && rts_test_set_count(candidates) > 1;
         first = end) {
        while (end < last && end->takers == first->takers)
            end++;
        narrow(candidates, first, end, scores);
    }
}

static void remove_covered(GArray *uncovered, guint test)
{
    guint kept = 0;
    for (guint i = 0; i < uncovered->len; i++)
        if (!rts_test_set_contains(g_array_index(uncovered, RtsRequirement, i).tests, test))
            g_array_index(uncovered, RtsRequirement, kept++) = g_array_index(uncovered, RtsRequirement, i);
    g_array_set_size(uncovered, kept);
}

static guint reduce(const RtsOrderingInput *input, gconstpointer state, guint *tests, guint count)
{
    const GArray *requirements = ((const RtsCoverage *)state)->requirements;
    const guint pool_size = input->change.pool_size;
    g_autoptr(RtsTestSet) suite = rts_test_set_new(pool_size), candidates = rts_test_set_new(pool_size);
    for (guint i = 0; i < count; i++)
        rts_test_set_add(suite, tests[i]);
    g_autoptr(GArray) uncovered = g_array_new(FALSE, FALSE, sizeof(RtsRequirement));
    for (guint i = 0; i < requirements->len; i++) {
        RtsRequirement requirement = g_array_index(requirements, RtsRequirement, i);
        requirement.takers = rts_test_set_count_common(requirement.tests, suite);
        if (requirement.takers > 0)
            g_array_append_val(uncovered, requirement);
    }
    g_array_sort(uncovered, compare_takers);
    g_autofree guint *scores = g_new0(guint, pool_size), *chosen = g_new(guint, count);
    guint chosen_count = 0;
    while (uncovered->len > 0) {
        find_best(uncovered, suite, candidates, scores);
        guint index = 0;
        while (!rts_test_set_contains(candidates, tests[index]))
            index++;
        chosen[chosen_count++] = index;
        remove_covered(uncovered, tests[index]);
    }
    rts_tests_move_up(tests, count, chosen, chosen_count);
    return chosen_count;
}

const RtsOrdering rts_hgs_reduction = {
    .name = "hgs-reduction",
    .summary = "few tests that take all of the suite's edges, from the rarest edge on",
    .needs = RTS_PROFILE_EDGES,
    .reduces = TRUE,
    .start = rts_coverage_new,
    .stop = rts_coverage_free,
    .order = reduce,
};
