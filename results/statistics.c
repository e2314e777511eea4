#include "results/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>

#include "core/random.h"

#define TAIL 0.025
enum { RESAMPLES = 2000, MOST_EXACT = 50 };

static RtsStatistic around(double value, const double *values, guint count)
{
    RtsStatistic result = {.value = value, .low = NAN, .high = NAN, .effect = NAN};
    for (guint i = 0; i < count; i++) {
        result.below += values[i] < value - RTS_TIE;
        result.above += values[i] > value + RTS_TIE;
    }
    result.ties = count - result.below - result.above;
    return result;
}

/* The rank-th smallest of a resample is at most sorted[j - 1] if at least `rank` draws fall on the first j values. */
static double resampled_quantile(const double *sorted, guint count, guint rank, double share)
{
    guint least = 1, most = count;
    while (least < most) {
        const guint j = (least + most) / 2;
        if (gsl_cdf_binomial_Q(rank - 1, (double)j / count, count) >= share)
            most = j;
        else
            least = j + 1;
    }
    return sorted[least - 1];
}

RtsStatistic rts_crossing(const double *sorted, guint count, double level)
{
    if (count == 0)
        return around(NAN, sorted, count);
    const guint lower = MAX((guint)ceil(level * count - RTS_TIE), 1);
    const guint upper = MIN((guint)floor(level * count + RTS_TIE) + 1, count);
    RtsStatistic result = around((sorted[lower - 1] + sorted[upper - 1]) / 2, sorted, count);
    if (count > 1) {
        result.low = resampled_quantile(sorted, count, lower, TAIL);
        result.high = resampled_quantile(sorted, count, upper, 1 - TAIL);
    }
    return result;
}

static void set_interval(RtsStatistic *result, double resampled[RESAMPLES])
{
    gsl_sort(resampled, 1, RESAMPLES);
    result->low = gsl_stats_quantile_from_sorted_data(resampled, 1, RESAMPLES, TAIL);
    result->high = gsl_stats_quantile_from_sorted_data(resampled, 1, RESAMPLES, 1 - TAIL);
}

RtsStatistic rts_mean(const double *values, guint count)
{
    RtsStatistic result = around(count > 0 ? gsl_stats_mean(values, 1, count) : (double)NAN, values, count);
    if (count < 2)
        return result;
    result.low = result.high = result.value;
    if (result.ties == count)
        return result;
    g_autoptr(gsl_rng) random = rts_random_new(0, "bootstrap", NULL);
    double means[RESAMPLES] = {0};
    for (guint i = 0; i < RESAMPLES; i++) {
        for (guint j = 0; j < count; j++)
            means[i] += values[rts_random_below(random, count)];
        means[i] /= count;
    }
    set_interval(&result, means);
    return result;
}

RtsStatistic rts_pooled_mean(const double *means, const double *sizes, guint count)
{
    RtsStatistic result = around(gsl_stats_wmean(sizes, 1, means, 1, count), means, count);
    if (count < 2)
        return result;
    g_autoptr(gsl_rng) random = rts_random_new(0, "bootstrap", NULL);
    double resampled[RESAMPLES] = {0};
    for (guint i = 0; i < RESAMPLES; i++) {
        double size = 0;
        for (guint j = 0; j < count; j++) {
            const guint group = rts_random_below(random, count);
            resampled[i] += means[group] * sizes[group];
            size += sizes[group];
        }
        resampled[i] /= size;
    }
    set_interval(&result, resampled);
    return result;
}

double rts_a12(const double *sorted, const double *other_sorted, guint count)
{
    double wins = 0;
    for (guint i = 0, below = 0, reached = 0; i < count; i++) {
        while (below < count && other_sorted[below] < sorted[i] - RTS_TIE)
            below++;
        while (reached < count && other_sorted[reached] <= sorted[i] + RTS_TIE)
            reached++;
        wins += (below + reached) / 2.0;
    }
    return wins / count / count;
}

static int compare_magnitudes(const void *a, const void *b)
{
    const double one = fabs(*(const double *)a), other = fabs(*(const double *)b);
    return (one > other) - (one < other);
}

/* The chance that the ranks that get a plus, each by the toss of a coin, add up to at most `sum`. */
static double exact_tail(const guint *ranks, guint count, guint sum)
{
    g_autofree double *ways = g_new0(double, sum + 1);
    ways[0] = 1;
    for (guint i = 0; i < count; i++)
        for (guint total = sum; total >= ranks[i]; total--)
            ways[total] += ways[total - ranks[i]];
    double tail = 0;
    for (guint total = 0; total <= sum; total++)
        tail += ways[total];
    return ldexp(tail, -(int)count);
}

RtsStatistic rts_signed_rank_test(const double *differences, guint count)
{
    RtsStatistic result = around(0, differences, count);
    result.value = NAN;
    const guint used = count - (guint)result.ties;
    if (used == 0)
        return result;
    g_autofree double *all = g_memdup2(differences, count * sizeof *all);
    qsort(all, count, sizeof *all, compare_magnitudes);
    const double *sorted = all + count - used;

    g_autofree guint *ranks = g_new(guint, used); /* doubled, so that the mean rank of ties is whole */
    double positive = 0, total = 0, squares = 0;
    for (guint i = 0, first = 0, end = 0; i < used; i++) {
        if (i == end)
            for (first = i; end < used && fabs(sorted[end]) - fabs(sorted[first]) <= RTS_TIE;)
                end++;
        ranks[i] = first + 1 + end;
        positive += sorted[i] > 0 ? ranks[i] : 0;
        total += ranks[i];
        squares += (double)ranks[i] * ranks[i];
    }
    const double smaller = MIN(positive, total - positive);
    const double tail = used <= MOST_EXACT ? exact_tail(ranks, used, (guint)smaller)
                                           : gsl_cdf_ugaussian_P((smaller - total / 2) / sqrt(squares / 4));
    result.value = MIN(2 * tail, 1);
    result.effect = (2 * positive - total) / total;
    return result;
}

/* The same as SQL functions. An aggregate's result is an RtsStatistic in a blob. */
typedef enum { CROSSING, MEAN, POOLED_MEAN, SIGNED_RANK_TEST, A12 } Aggregate;

typedef struct {
    GArray *first, *last; /* of the arguments */
} Sample;

static void collect(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    Sample *sample = sqlite3_aggregate_context(context, sizeof *sample);
    if (sample == NULL || sqlite3_value_type(arguments[0]) == SQLITE_NULL)
        return;
    if (sample->first == NULL)
        *sample = (Sample){g_array_new(FALSE, FALSE, sizeof(double)), g_array_new(FALSE, FALSE, sizeof(double))};
    g_array_append_vals(sample->first, &(double){sqlite3_value_double(arguments[0])}, 1);
    g_array_append_vals(sample->last, &(double){sqlite3_value_double(arguments[count - 1])}, 1);
}

static RtsStatistic compute(Aggregate aggregate, double *first, double *last, guint count)
{
    gsl_sort2(first, 1, last, 1, count); /* so that no result depends on the order of rows */
    switch (aggregate) {
    case CROSSING:
        return rts_crossing(first, count, *last);
    case MEAN:
        return rts_mean(first, count);
    case POOLED_MEAN:
        return rts_pooled_mean(first, last, count);
    case SIGNED_RANK_TEST:
        return rts_signed_rank_test(first, count);
    default:
        gsl_sort(last, 1, count);
        return around(rts_a12(first, last, count), NULL, 0);
    }
}

static void conclude(sqlite3_context *context)
{
    const Sample *sample = sqlite3_aggregate_context(context, 0);
    if (sample == NULL || sample->first == NULL)
        return;
    g_autoptr(GArray) first = sample->first, last = sample->last;
    const RtsStatistic result = compute(GPOINTER_TO_UINT(sqlite3_user_data(context)), &g_array_index(first, double, 0),
                                        &g_array_index(last, double, 0), first->len);
    sqlite3_result_blob(context, &result, sizeof result, SQLITE_TRANSIENT);
}

static void read_member(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments)
{
    const char *statistic = sqlite3_value_blob(arguments[0]);
    double member = 0;
    if (sqlite3_value_bytes(arguments[0]) == sizeof(RtsStatistic)) {
        memcpy(&member, statistic + GPOINTER_TO_UINT(sqlite3_user_data(context)), sizeof member);
        sqlite3_result_double(context, member); /* NaN becomes NULL */
    }
}

gboolean rts_statistics_register(sqlite3 *database, GError **error)
{
    static const struct {
        const char *name;
        int arguments;
        guint data;
        void (*scalar)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {
        {"crossing", 2, CROSSING, NULL},
        {"mean", 1, MEAN, NULL},
        {"pooled_mean", 2, POOLED_MEAN, NULL},
        {"a12", 2, A12, NULL},
        {"signed_rank_test", 1, SIGNED_RANK_TEST, NULL},
        {"value_of", 1, offsetof(RtsStatistic, value), read_member},
        {"low_of", 1, offsetof(RtsStatistic, low), read_member},
        {"high_of", 1, offsetof(RtsStatistic, high), read_member},
        {"below_of", 1, offsetof(RtsStatistic, below), read_member},
        {"above_of", 1, offsetof(RtsStatistic, above), read_member},
        {"ties_of", 1, offsetof(RtsStatistic, ties), read_member},
        {"effect_of", 1, offsetof(RtsStatistic, effect), read_member},
    };
    for (guint i = 0; i < G_N_ELEMENTS(functions); i++) {
        const gboolean aggregates = functions[i].scalar == NULL;
        if (sqlite3_create_function(database, functions[i].name, functions[i].arguments,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, GUINT_TO_POINTER(functions[i].data),
                                    functions[i].scalar, aggregates ? collect : NULL,
                                    aggregates ? conclude : NULL) != SQLITE_OK)
            return rts_database_fail(database, error);
    }
    return TRUE;
}
