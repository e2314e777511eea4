/* Turns priorities into a selection: going from the best test to the worst, each that still fits the budget runs. */
#pragma once

#include "techniques/history/technique.h"

/* A candidate's rank in the order: its priority, then a random number, then its index among the candidates. */
__extension__ typedef unsigned __int128 RtsRank;

static inline guint rts_rank_index(RtsRank rank)
{
    return (guint)rank;
}

/* For qsort: the best first. */
int rts_rank_compare(const void *a, const void *b);

typedef struct {
    guint count;    /* of the selected */
    double cost;    /* theirs, in the budget's unit */
    RtsRank *ranks; /* the selected come first, in no order */
    RtsRank *spare;
} RtsPicker;

RtsPicker *rts_picker_new(guint test_count);
void rts_picker_free(RtsPicker *picker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsPicker, rts_picker_free)

/* The budget is in the candidates' costs or, where they have none, in tests. */
void rts_picker_pick(RtsPicker *picker, const RtsCandidates *candidates, const double *priorities, double budget,
                     gsl_rng *random);

/* That share of total, with room for the error of floating point: 0.29 of 100 tests are 29. */
static inline double rts_share_of(double share, double total)
{
    return share * total * (1 + 1e-12);
}
