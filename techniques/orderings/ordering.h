/* Orderings: which tests of a suite to run first. One joins by a file of its own and a row in orderings.c. */
#pragma once

#include "techniques/technique.h"

typedef struct {
    RtsChange change;            /* its version is the base itself, unless the ordering knows the change */
    const double *test_seconds;  /* for each test of the pool */
    const RtsTestSet *revealing; /* only for a clairvoyant ordering */
} RtsOrderingInput;

typedef struct {
    const char *name;
    const char *summary;
    RtsProfileParts needs;
    /*
     * Whether it looks at the version. It then orders the whole pool, once for each version, and a suite's tests keep
     * that order. Any other orders each suite, once for all versions.
     */
    gboolean knows_change;
    gboolean clairvoyant; /* it is shown the verdicts, and so is only a bound */
    gboolean reduces;     /* its first round is a reduced suite, which its bare name selects */
    /* Optional: what all suites share. Threads may use it at once. The input outlives it. */
    gpointer (*start)(const RtsOrderingInput *input);
    GDestroyNotify stop;
    /*
     * Moves the tests that are to run next to the front, in order, and returns their number. If more are needed it is
     * called again with the rest, until it returns 0. The tests come in a random order that is to decide ties.
     */
    guint (*order)(const RtsOrderingInput *input, gconstpointer state, guint *tests, guint count);
} RtsOrdering;

/* All orderings, and then NULL. */
const RtsOrdering *const *rts_orderings(void);

/* NULL if there is none of this name. */
const RtsOrdering *rts_ordering_find(const char *name);

/* Sorts by the score of each test of the pool, highest first. Ties keep their order. */
void rts_tests_sort(guint *tests, guint count, const double *scores);

/* Moves the tests at these indexes to the front. The rest keep their order. */
void rts_tests_move_up(guint *tests, guint count, const guint *chosen, guint chosen_count);
