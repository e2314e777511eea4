/* The metrics of Augustsson (2012), Table I and section V.B, and NAPFD. One that is not defined is NaN. */
#pragma once

#include "harness/history/replay.h"

typedef enum {
    RTS_METRIC_FDR,     /* detected fails / fails */
    RTS_METRIC_FDE,     /* detected fails / selected tests */
    RTS_METRIC_TCSR,    /* selected tests / alive tests */
    RTS_METRIC_FOQ,     /* missed fails / unselected tests */
    RTS_METRIC_FDR_BIN, /* tests detected in the window / tests that failed in it */
    RTS_METRIC_NAPFD,   /* Qu, Cohen and Woolf (2007), a fail standing for a fault; the mean over the window */
    RTS_METRIC_COUNT,
} RtsMetric;

typedef struct {
    double values[RTS_METRIC_COUNT];
    gboolean has_fail;
} RtsWindow;

/*
 * Replays the plan, and returns an RtsWindow for each run of `width` sessions, oldest first, with their counts pooled.
 * NAPFD needs the order of the selected tests, which takes time: it is NaN unless `ordered`.
 */
GArray *rts_windows_measure(const RtsReplayPlan *plan, guint width, gboolean ordered);

/* The mean over the windows that have a fail, and in which the metric is defined. */
double rts_windows_mean(const GArray *windows, RtsMetric metric);

/* The share of the windows with a fail whose FDR is at least that much. */
double rts_windows_reaching(const GArray *windows, double fdr);

/*
 * The smallest budget, in steps of 1%, at which at most the share `risk` of the sessions with a fail miss more than the
 * share `miss` of their fails. The plan's budget gives only the kind.
 */
double rts_least_safe_share(const RtsReplayPlan *plan, double risk, double miss);
