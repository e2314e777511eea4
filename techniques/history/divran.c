/* DivRanN: one fixed random split of the tests into N parts, which run in turn. */
#include <gsl/gsl_randist.h>

#include "techniques/history/technique.h"

enum { MOST_PARTS = 1000 };

typedef struct {
    guint part_count;
    guint parts[]; /* by test */
} Split;

static gboolean parse_parts(const char *suffix, double *parameters)
{
    guint64 parts = 0;
    const gboolean read = g_ascii_string_to_unsigned(suffix, 10, 1, MOST_PARTS, &parts, NULL);
    parameters[0] = (double)parts;
    return read;
}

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
    .parse = parse_parts,
    .usage = "divranN, with N from 1 to 1000",
    .divides = TRUE,
    .start = start,
    .stop = g_free,
    .rank = rank,
};
