/*
 * The paper's minimization (section 3.2.3): one random test of the suite through each changed edge. The result is to be
 * minimal, so an edge that an earlier pick takes needs no other.
 */
#include "techniques/compare/match.h"

static void pick_one_each(const RtsFindings *findings, const RtsSuite *suite, gsl_rng *random, RtsTestSet *selected)
{
    for (guint i = 0; i < findings->places->len; i++) {
        const RtsTestSet *through = RTS_FINDING(findings, i)->tests;
        const guint count = rts_test_set_count_common(through, suite->tests);
        if (count > 0 && rts_test_set_count_common(through, selected) == 0)
            rts_test_set_add(selected, rts_test_set_nth_common(through, suite->tests, rts_random_below(random, count)));
    }
}

const RtsTechnique rts_minimization = {
    .name = "minimization",
    .summary = "one random test through each changed edge",
    .needs = RTS_PROFILE_EDGES,
    .minimizes = TRUE,
    .analyse = rts_find_changed_edges,
    .select = pick_one_each,
};
