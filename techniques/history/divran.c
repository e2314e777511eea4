/* DivRanN: one fixed random split of the tests into N parts, which run in turn. */
#include <gsl/gsl_randist.h>

#include "techniques/history/technique.h"

enum { MOST_PARTS = 1000 };

typedef struct {
    guint part_count;
    guint parts[]; /* by test */
} Split;

static gpointer start(guint test_count, const double *parameters, gsl_rng *random)
{
    Split *split = g_malloc(sizeof(Split) + test_count * sizeof(guint));
    split->part_count = (guint)parameters[0];
    for (guint test = 0; test < test_count; test++)
        split->parts[test] = test % split->part_count;
    gsl_ran_shuffle(random, split->parts, test_count, sizeof(guint));
    return split;
}

static void rank(gpointer state, const RtsCandidates *candidates, double *priorities)
{
    const Split *split = state;
    const guint due = candidates->session % split->part_count;
    for (guint i = 0; i < candidates->count; i++)
        priorities[i] = split->parts[candidates->tests[i]] == due;
}

const RtsHistoryMethod rts_divran = {
    .name = "divran",
    .defaults = (const double[]){3},
    .parameter_count = 1,
    .typed = {1, 1, MOST_PARTS, .whole = TRUE},
    .usage = "divranN, with N from 1 to 1000",
    .divides = TRUE,
    .start = start,
    .stop = g_free,
    .rank = rank,
};
