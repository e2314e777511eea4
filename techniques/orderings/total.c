/* Total coverage (Rothermel, Untch, Chu and Harrold, 2001). */
#include "techniques/orderings/coverage.h"

static guint order(G_GNUC_UNUSED const RtsOrderingInput *input, gconstpointer state, guint *tests, guint count)
{
    rts_tests_sort(tests, count, ((const RtsCoverage *)state)->totals);
    return count;
}

const RtsOrdering rts_total = {
    .name = "total",
    .summary = "the tests that take the most edges first",
    .needs = RTS_PROFILE_EDGES,
    .start = rts_coverage_new,
    .stop = rts_coverage_free,
    .order = order,
};
