#include <math.h>

#include "harness/record/load.h"
#include "suites/generator.h"
#include "suites/prediction.h"
#include "tests/support/experiment.h"

enum { COUNT = 4000 };

static int load_sample(void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    sample_write(folder, ".");
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) failures = g_ptr_array_new();
    *state = rts_record_load(
        folder, &(RtsLoadOptions){.jobs = RTS_JOBS(2), .parts = RTS_PROFILE_EDGES, .failures = failures}, &error);
    assert_no_error(error);
    return 0;
}

static int free_sample(void **state)
{
    rts_record_free(*state);
    return 0;
}

static GPtrArray *generate(const RtsRecord *record, const GPtrArray *groups, const GPtrArray *coverage, guint count,
                           guint64 seed)
{
    const RtsSuiteSource source = {record->pool_size, record->profile, groups, coverage};
    return rts_suites_generate(coverage != NULL ? &rts_random_suites : &rts_coverage_suites, &source, count, seed, "s");
}

/* Five standard deviations of a binomial count. */
static void assert_frequency(const GPtrArray *suites, guint test, double chance)
{
    guint holding = 0;
    for (guint i = 0; i < suites->len; i++)
        holding += (guint)rts_test_set_contains(suites->pdata[i], test);
    assert_true(fabs(holding - suites->len * chance) <= 5 * sqrt(suites->len * chance * (1 - chance)));
}

static void coverage_suites_draw_once_for_every_edge(void **state)
{
    const RtsRecord *record = *state;
    g_autoptr(GPtrArray) suites = generate(record, record->groups, NULL, COUNT, 1);
    for (guint test = 0; test < SAMPLE_POOL; test++) {
        double never_drawn = 1;
        for (guint edge = 0; edge < rts_profile_edge_count(record->profile); edge++) {
            const RtsTestSet *tests = rts_profile_edge_tests(record->profile, edge);
            if (rts_test_set_contains(tests, test)) {
                never_drawn *= 1 - 1.0 / rts_test_set_count(tests);
                for (guint i = 0; i < 100; i++)
                    assert_true(rts_test_set_count_common(tests, suites->pdata[i]) > 0);
            }
        }
        assert_frequency(suites, test, 1 - never_drawn);
    }
}

static void random_suites_are_uniform_and_as_large(void **state)
{
    const RtsRecord *record = *state;
    g_autoptr(GPtrArray) coverage = generate(record, record->groups, NULL, COUNT, 1);
    g_autoptr(GPtrArray) suites = generate(record, record->groups, coverage, COUNT, 1);
    double mean_size = 0;
    for (guint i = 0; i < COUNT; i++) {
        assert_int_equal(rts_test_set_count(suites->pdata[i]), rts_test_set_count(coverage->pdata[i]));
        mean_size += (double)rts_test_set_count(suites->pdata[i]) / COUNT;
    }
    for (guint test = 0; test < SAMPLE_POOL; test++)
        assert_frequency(suites, test, mean_size / SAMPLE_POOL);
}

static void a_pool_with_groups_gives_one_test_of_each(void **state)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
    for (guint test = 0; test < SAMPLE_POOL; test++) {
        if (test % 10 == 0)
            g_ptr_array_add(groups, rts_test_set_new(SAMPLE_POOL));
        rts_test_set_add(groups->pdata[test / 10], test);
    }
    g_autoptr(GPtrArray) suites = generate(*state, groups, NULL, COUNT, 1);
    for (guint i = 0; i < COUNT * groups->len; i++)
        assert_int_equal(rts_test_set_count_common(suites->pdata[i / groups->len], groups->pdata[i % groups->len]), 1);
    for (guint test = 0; test < SAMPLE_POOL; test++)
        assert_frequency(suites, test, 0.1);
}

static void a_suite_follows_from_the_seed_and_its_number(void **state)
{
    const RtsRecord *record = *state;
    g_autoptr(GPtrArray) few = generate(record, record->groups, NULL, 3, 1),
                         many = generate(record, record->groups, NULL, 30, 1),
                         other = generate(record, record->groups, NULL, 3, 2);
    const RtsTestSet *third = few->pdata[2];
    assert_memory_equal(third->words, ((const RtsTestSet *)many->pdata[2])->words, 16);
    assert_memory_not_equal(third->words, ((const RtsTestSet *)other->pdata[2])->words, 16);
}

static void prediction_is_the_mean_share_through_a_covered_edge(void **state)
{
    const RtsRecord *record = *state;
    const guint members[] = {0, 1, 2, 15}; /* none takes the third branch */
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(suites, rts_test_set_new(SAMPLE_POOL));
    assert_true(isnan(rts_predict_safe_size(record->profile, suites)));
    double pairs = 0, covered = 0;
    for (guint edge = 0; edge < rts_profile_edge_count(record->profile); edge++) {
        const double before = pairs;
        for (guint i = 0; i < G_N_ELEMENTS(members); i++) {
            rts_test_set_add(suites->pdata[0], members[i]);
            pairs += rts_test_set_contains(rts_profile_edge_tests(record->profile, edge), members[i]);
        }
        covered += pairs > before;
    }
    assert_true(covered < rts_profile_edge_count(record->profile));
    assert_true(fabs(rts_predict_safe_size(record->profile, suites) - pairs / covered / 4) < 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coverage_suites_draw_once_for_every_edge),
        cmocka_unit_test(random_suites_are_uniform_and_as_large),
        cmocka_unit_test(a_pool_with_groups_gives_one_test_of_each),
        cmocka_unit_test(a_suite_follows_from_the_seed_and_its_number),
        cmocka_unit_test(prediction_is_the_mean_share_through_a_covered_edge),
    };
    return cmocka_run_group_tests(tests, load_sample, free_sample);
}
