/* An order of tests that is worked out as far as it is read, and what an experiment reads from it. */
#pragma once

#include "harness/experiment/suite_set.h"
#include "results/selection/trials.h"

/* Tests that are not in the suite at hand are passed over. */
typedef struct {
    guint *tests;
    guint count, placed, first_round;
    const RtsOrdering *ordering; /* NULL if all are placed */
    const RtsOrderingInput *input;
    gconstpointer state;
} RtsOrder;

void rts_tests_shuffle(guint *tests, guint count, gsl_rng *random);

guint rts_order_at(RtsOrder *order, guint index);

/*
 * Replaces `selected` by the tests at the start that fit the share, rounded as randomN rounds; with -1, by the first
 * round. If the tests' `seconds` are given, the share is one of the suite's time.
 */
void rts_order_select(RtsOrder *order, const RtsSuiteSet *set, guint suite, int percentage, const double *seconds,
                      RtsTestSet *selected);

RtsFirstRevealing rts_order_find(RtsOrder *order, const RtsSuiteSet *set, guint suite, const RtsTestSet *revealing,
                                 const double *seconds);

/* For each test of a record, a bit for each version that it reveals. */
typedef struct {
    guint64 *bits;
    guint words; /* of a test */
} RtsReveals;

/* The caller frees the bits. */
RtsReveals rts_reveals_of(const RtsRecord *record);

/* Finds all versions in one walk. The order holds just the suite's tests, and `firsts` is [version][suite]. */
void rts_order_find_all(RtsOrder *order, const RtsSuiteSet *set, guint suite, RtsReveals reveals, const double *seconds,
                        RtsFirstRevealing *firsts);
