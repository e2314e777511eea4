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

typedef struct {
    guint *tests, count;
} Candidates;

/* Keeps those that take the most edges of these requirements. */
static void narrow(Candidates *candidates, const RtsRequirement *first, const RtsRequirement *end)
{
    guint most = 0, kept = 0;
    for (guint i = 0; i < candidates->count; i++) {
        guint edges = 0;
        for (const RtsRequirement *requirement = first; requirement < end; requirement++)
            edges += requirement->edges * (guint)rts_test_set_contains(requirement->tests, candidates->tests[i]);
        if (edges > most)
            kept = 0;
        most = MAX(most, edges);
        if (edges == most)
            candidates->tests[kept++] = candidates->tests[i];
    }
    candidates->count = kept;
}

/* The tests of the suite that tie for the next choice. The caller frees them. */
static Candidates find_best(const GArray *uncovered, const RtsTestSet *suite)
{
    const RtsRequirement *all = &g_array_index(uncovered, RtsRequirement, 0), *last = all + uncovered->len;
    g_autoptr(RtsTestSet) takers = rts_test_set_new(suite->pool_size);
    for (const RtsRequirement *rarest = all; rarest < last && rarest->takers == all->takers; rarest++)
        rts_test_set_add_all(takers, rarest->tests);
    rts_test_set_intersect(takers, takers, suite);
    Candidates candidates = {0};
    candidates.tests = rts_test_set_members(takers, &candidates.count);
    for (const RtsRequirement *first = all, *end = all; first < last && candidates.count > 1; first = end) {
        while (end < last && end->takers == first->takers)
            end++;
        narrow(&candidates, first, end);
    }
    return candidates;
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
    g_autoptr(RtsTestSet) suite = rts_test_set_new(pool_size);
    g_autofree guint *indexes = g_new(guint, pool_size), *chosen = g_new(guint, count);
    for (guint i = 0; i < count; i++) {
        rts_test_set_add(suite, tests[i]);
        indexes[tests[i]] = i;
    }
    g_autoptr(GArray) uncovered = g_array_new(FALSE, FALSE, sizeof(RtsRequirement));
    for (guint i = 0; i < requirements->len; i++) {
        RtsRequirement requirement = g_array_index(requirements, RtsRequirement, i);
        requirement.takers = rts_test_set_count_common(requirement.tests, suite);
        if (requirement.takers > 0)
            g_array_append_val(uncovered, requirement);
    }
    g_array_sort(uncovered, compare_takers);
    guint chosen_count = 0;
    while (uncovered->len > 0) {
        const Candidates best = find_best(uncovered, suite);
        guint index = count;
        for (guint i = 0; i < best.count; i++)
            index = MIN(index, indexes[best.tests[i]]);
        g_free(best.tests);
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
