#include "suites/generator.h"

const RtsSuiteGenerator *const rts_suite_generators[] = {
    &rts_coverage_suites,
    &rts_random_suites,
    &rts_pool_suites,
    NULL,
};

const RtsSuiteGenerator *rts_suite_generator_find(const char *kind)
{
    const RtsSuiteGenerator *const *generator = rts_suite_generators;
    while (*generator != NULL && !g_str_equal((*generator)->name, kind))
        generator++;
    return *generator;
}

GPtrArray *rts_suites_generate(const RtsSuiteGenerator *generator, const RtsSuiteSource *source, guint count,
                               guint64 seed, const char *subject)
{
    if (generator->is_single)
        count = 1;
    if (generator->follows_coverage)
        count = MIN(count, source->coverage->len);
    GPtrArray *suites = g_ptr_array_new_full(count, g_free);
    g_autoptr(GPtrArray) streams = g_ptr_array_new_full(count, (GDestroyNotify)gsl_rng_free);
    for (guint i = 0; i < count; i++) {
        g_autofree char *number = g_strdup_printf("%u", i + 1);
        g_ptr_array_add(streams, rts_random_new(seed, "suite", subject, generator->name, number, NULL));
        g_ptr_array_add(suites, rts_test_set_new(source->pool_size));
    }
    generator->generate(source, count, (gsl_rng *const *)streams->pdata, (RtsTestSet *const *)suites->pdata);
    return suites;
}
