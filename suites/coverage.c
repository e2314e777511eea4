/*
 * Coverage suites, as in section 3.2.2 of Graves et al.: one random test through each edge, whether or not the suite
 * covers that edge already. A pool with groups gives one test of each group instead, as the paper's player did.
 */
#include "suites/generator.h"

static void add_one_of(const RtsTestSet *tests, guint count, gsl_rng *const *streams, RtsTestSet *const *suites)
{
    guint size = 0;
    g_autofree guint *members = rts_test_set_members(tests, &size);
    for (guint i = 0; size > 0 && i < count; i++)
        rts_test_set_add(suites[i], members[rts_random_below(streams[i], size)]);
}

static void generate(const RtsSuiteSource *source, guint count, gsl_rng *const *streams, RtsTestSet *const *suites)
{
    for (guint group = 0; group < source->groups->len; group++)
        add_one_of(source->groups->pdata[group], count, streams, suites);
    for (guint edge = 0; source->groups->len == 0 && edge < rts_profile_edge_count(source->profile); edge++)
        add_one_of(rts_profile_edge_tests(source->profile, edge), count, streams, suites);
}

const RtsSuiteGenerator rts_coverage_suites = {.name = RTS_COVERAGE_KIND, .generate = generate};
