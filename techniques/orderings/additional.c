/*
 * Additional coverage (Rothermel, Untch, Chu and Harrold, 2001): once no test adds an edge, all edges count as new
 * again. Its first round is the greedy reduction of the suite.
 */
#include "techniques/orderings/coverage.h"

static guint by_edges(G_GNUC_UNUSED const RtsOrderingInput *input, gconstpointer state, guint *tests, guint count)
{
    return rts_coverage_cover(state, NULL, tests, count);
}

static guint by_edges_a_second(const RtsOrderingInput *input, gconstpointer state, guint *tests, guint count)
{
    return rts_coverage_cover(state, input->test_seconds, tests, count);
}

const RtsOrdering rts_additional = {
    .name = "additional",
    .summary = "next the test that takes the most edges not yet taken",
    .needs = RTS_PROFILE_EDGES,
    .start = rts_coverage_new,
    .stop = rts_coverage_free,
    .order = by_edges,
};

const RtsOrdering rts_additional_time = {
    .name = "additional-time",
    .summary = "next the test that takes the most new edges for each second",
    .needs = RTS_PROFILE_EDGES,
    .start = rts_coverage_new,
    .stop = rts_coverage_free,
    .order = by_edges_a_second,
};

const RtsOrdering rts_greedy_reduction = {
    .name = "greedy-reduction",
    .summary = "few tests that take all of the suite's edges, chosen greedily",
    .needs = RTS_PROFILE_EDGES,
    .reduces = TRUE,
    .start = rts_coverage_new,
    .stop = rts_coverage_free,
    .order = by_edges,
};
