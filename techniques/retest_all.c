/* Retest-all, against which every saving is measured. */
#include "techniques/technique.h"

static void take_suite(G_GNUC_UNUSED const RtsFindings *findings, const RtsSuite *suite, G_GNUC_UNUSED gsl_rng *random,
                       RtsTestSet *selected)
{
    rts_test_set_add_all(selected, suite->tests);
}

const RtsTechnique rts_retest_all = {
    .name = "retest-all",
    .summary = "every test",
    .safe = TRUE,
    .select = take_suite,
};
