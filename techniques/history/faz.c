/*
 * Faz, after Fazlalizadeh et al. (2009), as equation 1 of Augustsson (2012) has it:
 *
 *     priority = alpha * fails / runs + beta * the previous priority + gamma * sessions sat out
 *
 * Faz-tweak is the same with the weights of that thesis's section V.B.
 */
#include "techniques/history/technique.h"

enum { ALPHA, BETA, GAMMA, WEIGHT_COUNT };

typedef struct {
    double priority;
    guint fails;
    guint runs;
    guint sat_out;
} Test;

typedef struct {
    const double *weights;
    Test tests[];
} Faz;

static gpointer start(guint test_count, const double *weights, G_GNUC_UNUSED gsl_rng *random)
{
    Faz *faz = g_malloc0(sizeof(Faz) + test_count * sizeof(Test));
    faz->weights = weights;
    return faz;
}

static void rank(gpointer state, const RtsCandidates *candidates, double *priorities)
{
    Faz *faz = state;
    const double alpha = faz->weights[ALPHA], beta = faz->weights[BETA], gamma = faz->weights[GAMMA];
    for (guint i = 0; i < candidates->count; i++) {
        Test *test = &faz->tests[candidates->tests[i]];
        const double effectiveness = (double)test->fails / MAX(test->runs, 1);
        test->priority = alpha * effectiveness + beta * test->priority + gamma * test->sat_out;
        test->sat_out++;
        priorities[i] = test->priority;
    }
}

static void note_runs(Faz *faz, const guint *tests, guint count, guint fails)
{
    for (guint i = 0; i < count; i++) {
        Test *test = &faz->tests[tests[i]];
        test->runs++;
        test->fails += fails;
        test->sat_out = 0;
    }
}

static void learn(gpointer state, const RtsVerdicts *verdicts)
{
    note_runs(state, verdicts->passed, verdicts->pass_count, 0);
    note_runs(state, verdicts->failed, verdicts->fail_count, 1);
}

const RtsHistoryMethod rts_faz = {
    .name = "faz",
    .defaults = (const double[]){0.3, 0.3, 0.3},
    .parameter_count = WEIGHT_COUNT,
    .typed = {WEIGHT_COUNT, 0, 1, .whole = FALSE},
    .usage = "faz:ALPHA/BETA/GAMMA, with weights from 0 to 1",
    .start = start,
    .stop = g_free,
    .rank = rank,
    .learn = learn,
};

const RtsHistoryMethod rts_faz_tweak = {
    .name = "faz-tweak",
    .defaults = (const double[]){0.9, 0.05, 0.1},
    .parameter_count = WEIGHT_COUNT,
    .start = start,
    .stop = g_free,
    .rank = rank,
    .learn = learn,
};
