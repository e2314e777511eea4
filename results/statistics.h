/* Statistics of a sample. Intervals are 95% percentile bootstrap intervals; what is not defined is NaN. */
#pragma once

#include "core/database.h"

/* Values nearer to each other than this are ties: they differ only by rounding. */
#define RTS_TIE 1e-9

typedef struct {
    double value, low, high;
    double below, above, ties; /* how many of the sample lie there */
    double effect;
} RtsStatistic;

/*
 * The least value that a share `level` of the sorted sample does not exceed, or the middle of the gap where several
 * do: at 0.5, the median. Its bootstrap distribution is computed exactly.
 */
RtsStatistic rts_crossing(const double *sorted, guint count, double level);

/* The mean, with an interval from 2000 resamples of a fixed stream. */
RtsStatistic rts_mean(const double *values, guint count);

/* The mean of all values of groups with these means and sizes. Its interval is from resampling whole groups. */
RtsStatistic rts_pooled_mean(const double *means, const double *sizes, guint count);

/* Vargha and Delaney's A12: the chance that a value of the first sample exceeds one of the other. Ties count half. */
double rts_a12(const double *sorted, const double *other_sorted, guint count);

/*
 * Wilcoxon's signed-rank test of paired differences: the two-sided p-value, exact up to 50 differences that are not
 * zero, with the rank-biserial correlation as the effect, and the counts around zero.
 */
RtsStatistic rts_signed_rank_test(const double *differences, guint count);

/*
 * Gives SQL the aggregates crossing(x, level), mean(x), pooled_mean(mean, size), a12(x, y) and signed_rank_test(x),
 * which skip NULL; and value_of(), low_of() and so on to read their results.
 */
gboolean rts_statistics_register(sqlite3 *database, GError **error);
