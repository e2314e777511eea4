/* A technique at work: it ranks, the budget picks, and it learns. Both the replay and tonight's selection use one. */
#pragma once

#include "harness/history/picker.h"

typedef struct {
    const RtsHistoryMethod *method;
    gpointer state;
    gsl_rng *random;
    double *priorities;
    RtsPicker *picker;
} RtsSelector;

/* The technique must outlive the selector. */
RtsSelector *rts_selector_new(const RtsHistoryTechnique *technique, guint test_count, guint64 seed);
void rts_selector_free(RtsSelector *selector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSelector, rts_selector_free)

/* Only an oracle is shown `failing`. */
void rts_selector_rank(RtsSelector *selector, const RtsCandidates *candidates, const guint8 *failing);

/* Fills the picker from the last ranking. */
void rts_selector_pick(RtsSelector *selector, const RtsCandidates *candidates, double budget);

void rts_selector_learn(RtsSelector *selector, const RtsVerdicts *verdicts);
