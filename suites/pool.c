/* One suite, with every test. */
#include "suites/generator.h"

static void generate(G_GNUC_UNUSED const RtsSuiteSource *source, G_GNUC_UNUSED guint count,
                     G_GNUC_UNUSED gsl_rng *const *streams, RtsTestSet *const *suites)
{
    rts_test_set_fill(suites[0]);
}

const RtsSuiteGenerator rts_pool_suites = {.name = RTS_POOL_KIND, .is_single = TRUE, .generate = generate};
