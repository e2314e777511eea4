/* What the profile shows of one function of the base. Each set may hold more tests than it must, never fewer. */
#pragma once

#include "techniques/fine/steps.h"

typedef struct {
    const RtsChange *change;
    const RtsFunction *function;
    RtsTestSet *all;
    GPtrArray *sets;      /* owns every set that is handed out */
    RtsTestSet **readers; /* for each node: the tests that read what it wrote */
    guint *search_budget; /* how many more steps the searches for known values may visit */
} RtsEvidence;

RtsEvidence *rts_evidence_new(const RtsChange *change, const RtsFunction *function);
void rts_evidence_free(RtsEvidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsEvidence, rts_evidence_free)

/* A new empty set. */
RtsTestSet *rts_evidence_set(const RtsEvidence *evidence);

/* The tests in which a comparison saw one of these relations. */
RtsTestSet *rts_tests_with_relations(const RtsEvidence *evidence, const RtsTerm *comparison, guint relations);

const RtsTestSet *rts_tests_on_transition(const RtsEvidence *evidence, const RtsSteps *steps, guint transition);

typedef struct {
    double low, high; /* as rts_bucket_bounds gives them */
    const RtsTestSet *tests;
} RtsRange;

/* Adds the values of a comparison's operand, as RtsRange. Returns FALSE if they were not profiled. */
gboolean rts_add_ranges(const RtsEvidence *evidence, const RtsTerm *comparison, guint operand, GArray *ranges);

/* The relations that a value of one range may have to a value of the other. */
guint rts_possible_relations(const RtsRange *left, const RtsRange *right);

/* The relations with the operands swapped. */
guint rts_mirror_relations(guint relations);

typedef struct {
    RtsTestSet *may_be[2]; /* false, true */
    RtsTestSet *may_trap;
} RtsOutcomes;

/* For a comparison with no effect, made when the base is about to take a step. The evidence owns the sets. */
RtsOutcomes rts_possible_outcomes(const RtsEvidence *evidence, const RtsSteps *base, guint step,
                                  const RtsTerm *comparison);
