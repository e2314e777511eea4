/*
 * History-based techniques. Before each session a technique ranks the tests; the replay runs the best that fit the
 * budget, and then tells the technique their verdicts. Nothing here leads to the history itself, so a technique cannot
 * learn a verdict that it did not select. The one exception is `rank_by_verdicts`, which makes it clairvoyant.
 *
 * A test is an index below the count that `start` was given. Indexes follow the natural order of the tests' names.
 */
#pragma once

#include "core/parameters.h"
#include "core/random.h"

/* The tests that may run in a session. */
typedef struct {
    guint session; /* from 0 */
    guint count;
    const guint *tests; /* ascending */
    const float *costs; /* under a budget in time, the duration that each is expected to take; else NULL */
} RtsCandidates;

/* The verdicts of the tests that were selected, in no order. */
typedef struct {
    guint session;
    double share; /* of the candidates, or of their costs, that ran */
    guint pass_count;
    const guint *passed;
    guint fail_count;
    const guint *failed;
} RtsVerdicts;

enum { RTS_MOST_PARAMETERS = 24 };

/*
 * A round is sessions whose shares add up to 1. `history select` takes a test that has not run for many rounds as
 * removed, so a technique that is meant for real use gives every test a turn before that.
 */
enum { RTS_ROUNDS_UNTIL_OVERDUE = 4, RTS_ROUNDS_UNTIL_FORGOTTEN = 6 };

typedef struct {
    const char *name;
    const double *defaults; /* of the parameters */
    guint parameter_count;
    RtsParameters typed; /* those that may follow its name, as in "divran4" */
    const char *usage;   /* how they are written; NULL if there are none */
    /* Whether it ignores the budget and selects the tests that it ranks above 0: one in parameters[0] of them. */
    gboolean divides;

    /* Each of the following may be NULL. The parameters outlive the state, which `stop` frees. */
    gpointer (*start)(guint test_count, const double *parameters, gsl_rng *random);
    void (*stop)(gpointer state);
    /* Sets priorities[i] for candidates->tests[i]. The highest run first, and ties are broken at random. */
    void (*rank)(gpointer state, const RtsCandidates *candidates, double *priorities);
    void (*learn)(gpointer state, const RtsVerdicts *verdicts);
    /* In place of rank, for the bounds that the thesis calls oracles: failing[test] says whether the test would fail.
     */
    void (*rank_by_verdicts)(const RtsCandidates *candidates, const guint8 *failing, double *priorities);
} RtsHistoryMethod;

/* A method with values for its parameters. */
typedef struct {
    char name[64];
    const RtsHistoryMethod *method;
    double parameters[RTS_MOST_PARAMETERS];
} RtsHistoryTechnique;

/* Letter case does not count, and '_' is '-'. */
gboolean rts_history_technique_find(const char *name, RtsHistoryTechnique *technique, GError **error);

/* The names of all methods. The caller frees them. */
GStrv rts_history_technique_names(void);
