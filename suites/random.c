/* Random suites, the kth as large as the kth coverage suite (section 3.2.2 of Graves et al.). */
#include "suites/generator.h"

/* Floyd's way of sampling takes one draw a test, where GSL's takes one for every test of the pool. */
static void generate(const RtsSuiteSource *source, guint count, gsl_rng *const *streams, RtsTestSet *const *suites)
{
    for (guint i = 0; i < count; i++) {
        const guint size = rts_test_set_count(source->coverage->pdata[i]);
        for (guint last = source->pool_size - size; last < source->pool_size; last++) {
            const guint test = rts_random_below(streams[i], last + 1);
            rts_test_set_add(suites[i], rts_test_set_contains(suites[i], test) ? last : test);
        }
    }
}

const RtsSuiteGenerator rts_random_suites = {.name = "random", .follows_coverage = TRUE, .generate = generate};
