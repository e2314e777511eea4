#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort.h>
#include <math.h>

#include "core/random.h"
#include "results/selection/random_rule.h"
#include "results/statistics.h"
#include "tests/support/support.h"

#define assert_near(value, wanted, tolerance)                          \
    do {                                                               \
        if (!(fabs((value) - (wanted)) <= (tolerance)))                \
            fail_msg("%.12g is not %.12g", (value), (double)(wanted)); \
    } while (0)

static void crossing_is_the_median_or_the_least_value_that_wins_the_share(G_GNUC_UNUSED void **state)
{
    const double values[] = {-1, 2, 2, 2, 5, 7, 8, 20, 30, 40};
    assert_near(rts_crossing(values, 10, 0.5).value, 6, 0);
    assert_near(rts_crossing(values, 10, 0.75).value, 20, 0);
    assert_near(rts_crossing(values, 10, 0.9).value, 35, 0);
    assert_near(rts_crossing(values, 10, 0.95).value, 40, 0);
    const RtsStatistic tied = rts_crossing(values, 5, 0.5);
    assert_true(tied.value == 2 && tied.below == 1 && tied.ties == 3 && tied.above == 1);
}

static void crossing_interval_equals_that_of_all_resamples(G_GNUC_UNUSED void **state)
{
    enum { N = 7, RESAMPLES = 823543 };
    const double values[N] = {1, 2, 4, 8, 16, 32, 64};
    for (const double *level = (const double[]){0.5, 0.75, 0.2, 0}; *level > 0; level++) {
        guint at_most[N] = {0}; /* resamples whose statistic is at most each value */
        for (guint code = 0; code < RESAMPLES; code++) {
            guint drawn[N] = {0};
            for (guint i = 0, rest = code; i < N; i++, rest /= N)
                drawn[rest % N]++;
            for (guint j = 0, seen = 0; j < N; j++) {
                seen += drawn[j];
                at_most[j] += seen >= *level * N;
            }
        }
        guint low = 0, high = 0;
        while (at_most[low] < 0.025 * RESAMPLES)
            low++;
        while (at_most[high] < 0.975 * RESAMPLES)
            high++;
        assert_near(rts_crossing(values, N, *level).low, values[low], 0);
        assert_near(rts_crossing(values, N, *level).high, values[high], 0);
    }
}

static void intervals_cover_the_truth_about_95_times_in_100(G_GNUC_UNUSED void **state)
{
    enum { N = 40, SAMPLES = 2000 };
    g_autoptr(gsl_rng) random = rts_random_new(1, "coverage", NULL);
    guint covered = 0;
    for (guint sample = 0; sample < SAMPLES; sample++) {
        double values[N];
        for (guint i = 0; i < N; i++)
            values[i] = gsl_ran_exponential(random, 1);
        gsl_sort(values, 1, N);
        const RtsStatistic median = rts_crossing(values, N, 0.5);
        covered += median.low <= log(2) && log(2) <= median.high;
    }
    assert_in_range(covered, SAMPLES * 94 / 100, SAMPLES * 98 / 100);
}

static void mean_interval_agrees_with_normal_theory(G_GNUC_UNUSED void **state)
{
    double values[100];
    for (guint i = 0; i < 100; i++)
        values[i] = i;
    const double margin = 1.96 * sqrt((100.0 * 100 - 1) / 12 / 100);
    const RtsStatistic mean = rts_mean(values, 100);
    assert_near(mean.value, 49.5, 1e-12);
    assert_near(mean.low, 49.5 - margin, 0.5);
    assert_near(mean.high, 49.5 + margin, 0.5);
}

static void degenerate_samples_give_no_number(G_GNUC_UNUSED void **state)
{
    const double zeros[] = {0, 1e-15, 0};
    assert_true(isnan(rts_crossing(zeros, 0, 0.5).value) && isnan(rts_mean(zeros, 0).value));
    assert_true(isnan(rts_crossing(zeros, 1, 0.5).low) && isnan(rts_mean(zeros, 1).high));
    assert_true(isnan(rts_signed_rank_test(zeros, 3).value) && isnan(rts_signed_rank_test(zeros, 3).effect));
}

/* Hollander and Wolfe's depression scores: W = 40 of 45, and one-sided p = 10/512. */
static void signed_rank_test_matches_the_textbook(G_GNUC_UNUSED void **state)
{
    const double differences[] = {0.952, -0.147, 1.022, 0.43, 0.62, 0.59, 0.49, -0.08, 0.01};
    const RtsStatistic test = rts_signed_rank_test(differences, 9);
    assert_near(test.value, 20.0 / 512, 1e-15);
    assert_near(test.effect, (40.0 - 5) / 45, 1e-15);
}

static double rank_sum(const double *differences, guint count, guint64 positive)
{
    double sum = 0;
    for (guint i = 0; i < count; i++)
        for (guint j = 0; j < count && differences[i] != 0 && (positive >> i & 1); j++)
            sum += differences[j] == 0                            ? 0
                   : fabs(differences[j]) == fabs(differences[i]) ? (i == j ? 1 : 0.5)
                                                                  : fabs(differences[j]) < fabs(differences[i]);
    return sum;
}

/* The share of sign patterns, all or 4000 random ones, whose rank sum is as far from the middle as the sample's. */
static double by_flipping_signs(const double *differences, guint count, gsl_rng *random)
{
    guint64 signs = 0;
    for (guint i = 0; i < count; i++)
        signs |= (guint64)(differences[i] > 0) << i;
    const double middle = rank_sum(differences, count, G_MAXUINT64) / 2;
    const double observed = fabs(rank_sum(differences, count, signs) - middle);
    const guint patterns = count <= 12 ? 1u << count : 4000;
    guint as_far = 0;
    for (guint i = 0; i < patterns; i++) {
        const guint64 pattern = count <= 12 ? i : (guint64)gsl_rng_get(random) << 32 | gsl_rng_get(random);
        as_far += fabs(rank_sum(differences, count, pattern) - middle) >= observed;
    }
    return (double)as_far / patterns;
}

static void signed_rank_test_with_ties_and_zeros_equals_flipping_signs(G_GNUC_UNUSED void **state)
{
    g_autoptr(gsl_rng) random = rts_random_new(1, "signs", NULL);
    double differences[64];
    for (guint round = 0; round < 42; round++) {
        const guint count = round < 40 ? 3 + round % 9 : 64;
        for (guint i = 0; i < count; i++)
            differences[i] = i == 0 ? 1 : (double)rts_random_below(random, count > 12 ? 20 : 8) - (count > 12 ? 8 : 3);
        assert_near(rts_signed_rank_test(differences, count).value, by_flipping_signs(differences, count, random),
                    count > 12 ? 0.025 : 1e-12);
    }
}

static double miss_by_enumeration(guint size, guint revealing, guint taken)
{
    guint subsets = 0, missing = 0;
    for (guint subset = 0; subset < 1u << size; subset++) {
        subsets += (guint)__builtin_popcount(subset) == taken;
        missing += (guint)__builtin_popcount(subset) == taken && (subset & ((1u << revealing) - 1)) == 0;
    }
    return revealing > 0 && subsets > 0 ? (double)missing / subsets : 0;
}

static void exact_rule_equals_enumeration_and_is_inverted(G_GNUC_UNUSED void **state)
{
    g_autoptr(gsl_rng) random = rts_random_new(1, "rule", NULL);
    for (guint round = 0; round < 100; round++) {
        RtsTrial trials[5] = {{0}};
        double whole = 0, wanted = 0;
        const double share = gsl_rng_uniform(random);
        for (RtsTrial *trial = trials; trial < trials + 5; trial++) {
            trial->suite_size = 1 + rts_random_below(random, 9);
            trial->suite_revealing = rts_random_below(random, MIN(trial->suite_size, 3) + 1);
            whole += trial->suite_size / 5.0;
            const double taken = share * trial->suite_size, up = taken - floor(taken);
            wanted += (1 - up) * miss_by_enumeration(trial->suite_size, trial->suite_revealing, (guint)taken) / 5 +
                      up * miss_by_enumeration(trial->suite_size, trial->suite_revealing, (guint)taken + 1) / 5;
        }
        g_autoptr(RtsRandomRule) rule = rts_exact_rule_new(trials, 5);
        assert_near(rts_random_rule_loss(rule, share * whole), wanted, 1e-12);
        assert_near(rts_random_rule_loss(rule, 2 * whole), 0, 0);
        const double size = rts_random_rule_size(rule, wanted);
        assert_near(rts_random_rule_loss(rule, size), wanted, 1e-9);
        assert_true(size == 0 || rts_random_rule_loss(rule, size - 1e-4) > wanted);
    }
}

static void mixture_rule_takes_the_first_crossing(G_GNUC_UNUSED void **state)
{
    const RtsRuleLevel levels[] = {{0, 0.8}, {10, 0.3}, {20, 0.4}, {30, 0}, {40, 0}};
    g_autoptr(RtsRandomRule) rule = rts_mixture_rule_new(levels, 5);
    assert_near(rts_random_rule_loss(rule, 2), 0.7, 1e-12);
    assert_near(rts_random_rule_loss(rule, 25), 0.2, 1e-12);
    assert_near(rts_random_rule_loss(rule, 99), 0, 0);
    assert_near(rts_random_rule_size(rule, 0.9), 0, 0);
    assert_near(rts_random_rule_size(rule, 0.35), 9, 1e-12);
    assert_near(rts_random_rule_size(rule, 0.1), 27.5, 1e-12);
    assert_near(rts_random_rule_size(rule, 0), 30, 0);
}

/* Two of three groups have the mean 0. All three draws miss the other with chance 8/27, and all hit it with 1/27. */
static void pooled_mean_resamples_whole_groups(G_GNUC_UNUSED void **state)
{
    const RtsStatistic pooled = rts_pooled_mean((const double[]){0, 0, 1}, (const double[]){10, 10, 80}, 3);
    assert_near(pooled.value, 0.8, 1e-12);
    assert_true(pooled.low == 0 && pooled.high == 1);
    /* Of four groups, three draws of the last have chance 12/256 and four 1/256, so the bound is at three. */
    assert_near(rts_pooled_mean((const double[]){0, 0, 0, 1}, (const double[]){5, 5, 5, 15}, 4).high, 0.9, 1e-12);
    assert_true(isnan(rts_pooled_mean((const double[]){1}, (const double[]){5}, 1).low));
}

static void a12_counts_all_pairs(G_GNUC_UNUSED void **state)
{
    const double one[] = {1, 2, 2, 5, 9}, other[] = {0, 2, 2, 6, 9};
    double wins = 0;
    for (guint i = 0; i < 25; i++)
        wins += (one[i / 5] > other[i % 5]) + 0.5 * (one[i / 5] == other[i % 5]);
    assert_near(rts_a12(one, other, 5), wins / 25, 1e-12);
    assert_near(rts_a12(one, one, 5), 0.5, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pooled_mean_resamples_whole_groups),
        cmocka_unit_test(a12_counts_all_pairs),
        cmocka_unit_test(crossing_is_the_median_or_the_least_value_that_wins_the_share),
        cmocka_unit_test(crossing_interval_equals_that_of_all_resamples),
        cmocka_unit_test(intervals_cover_the_truth_about_95_times_in_100),
        cmocka_unit_test(mean_interval_agrees_with_normal_theory),
        cmocka_unit_test(degenerate_samples_give_no_number),
        cmocka_unit_test(signed_rank_test_matches_the_textbook),
        cmocka_unit_test(signed_rank_test_with_ties_and_zeros_equals_flipping_signs),
        cmocka_unit_test(exact_rule_equals_enumeration_and_is_inverted),
        cmocka_unit_test(mixture_rule_takes_the_first_crossing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
