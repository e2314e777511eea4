/*
 * The search for a proof, test by test, that the version keeps in step with the base.
 *
 * A position is a step of each, reached with the same state. A rule at a position has moves: some tests go on to
 * another position, and some diverge. A test is cleared at a position if, under some rule, each move that it may take
 * leads to a position where it is cleared.
 */
#pragma once

#include "techniques/fine/evidence.h"

typedef struct {
    guint base, version;
    gboolean base_must_move;  /* the version has gone backwards by itself, and might otherwise do so for ever */
    gboolean base_has_looped; /* the base has, and may not again before they take a step together */
} RtsPosition;

typedef struct RtsProof RtsProof;

/* Positions past the most are not explored: every test diverges there. */
RtsProof *rts_proof_new(const RtsEvidence *evidence, RtsPosition start, guint most_positions);
void rts_proof_free(RtsProof *proof);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsProof, rts_proof_free)

/* Takes the next position that needs its rules, those reached with the fewest differences first. */
gboolean rts_proof_next(RtsProof *proof, RtsPosition *position);

/* Starts a rule at that position. One with no moves clears every test. */
void rts_proof_add_rule(RtsProof *proof, gboolean steps_are_equal);

/* The sets must outlive the proof. */
void rts_proof_add_move(RtsProof *proof, const RtsTestSet *tests, RtsPosition target);
void rts_proof_add_divergence(RtsProof *proof, const RtsTestSet *tests);

/* The tests that are not cleared at the start. The evidence owns them. */
const RtsTestSet *rts_proof_solve(RtsProof *proof);
