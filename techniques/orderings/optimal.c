/* The bound for every ordering: a revealing test comes first, and the quickest of them. */
#include "techniques/orderings/ordering.h"

static guint order(const RtsOrderingInput *input, G_GNUC_UNUSED gconstpointer state, guint *tests, guint count)
{
    g_autofree double *scores = g_new(double, input->change.pool_size);
    for (guint i = 0; i < count; i++)
        scores[tests[i]] =
            rts_test_set_contains(input->revealing, tests[i]) ? 1 / (1 + input->test_seconds[tests[i]]) : 0;
    rts_tests_sort(tests, count, scores);
    return count;
}

const RtsOrdering rts_optimal = {
    .name = "optimal",
    .summary = "the revealing tests first; a bound, which knows the verdicts",
    .knows_change = TRUE,
    .clairvoyant = TRUE,
    .order = order,
};
