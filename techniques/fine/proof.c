/*
 * Positions are explored first. Then the tests that are not cleared spread backwards along the moves, from where they
 * diverge, until nothing grows: a test that can go round a loop for ever without diverging is cleared.
 */
#include "techniques/fine/proof.h"

typedef struct {
    const RtsTestSet *tests;    /* NULL starts a rule */
    guint target;               /* RTS_NONE: they diverge */
    guint source, next_arrival; /* the state that it leaves; another move to its target, or RTS_NONE */
} Move;

typedef struct {
    RtsPosition position;
    gboolean explored, stale;
    guint first_move, end_move, first_arrival;
    RtsTestSet *uncleared;
} State;

struct RtsProof {
    const RtsEvidence *evidence;
    GArray *states, *moves;
    GHashTable *numbers; /* from a position to its state, plus 1 */
    GQueue pending;
    guint current, budget;
    gboolean steps_are_equal;
};

#define STATE(index) (&g_array_index(proof->states, State, (index)))

static guint visit(RtsProof *proof, RtsPosition position)
{
    const gpointer key = RTS_HASH_KEY(rts_hash_bytes(0, &position, sizeof position));
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(proof->numbers, key));
    if (number == 0) {
        number = g_array_append_val(proof->states, ((State){.position = position, .first_arrival = RTS_NONE}))->len;
        g_hash_table_insert(proof->numbers, key, GUINT_TO_POINTER(number));
    }
    if (!STATE(number - 1)->explored)
        (proof->steps_are_equal ? g_queue_push_head : g_queue_push_tail)(&proof->pending, GUINT_TO_POINTER(number - 1));
    return number - 1;
}

RtsProof *rts_proof_new(const RtsEvidence *evidence, RtsPosition start, guint most_positions)
{
    RtsProof *proof = g_new(RtsProof, 1);
    *proof = (RtsProof){
        .evidence = evidence,
        .states = g_array_new(FALSE, FALSE, sizeof(State)),
        .moves = g_array_new(FALSE, FALSE, sizeof(Move)),
        .numbers = g_hash_table_new(NULL, NULL),
        .pending = G_QUEUE_INIT,
        .budget = most_positions,
    };
    visit(proof, start);
    return proof;
}

void rts_proof_free(RtsProof *proof)
{
    g_array_unref(proof->states);
    g_array_unref(proof->moves);
    g_hash_table_unref(proof->numbers);
    g_queue_clear(&proof->pending);
    g_free(proof);
}

gboolean rts_proof_next(RtsProof *proof, RtsPosition *position)
{
    while (proof->budget > 0 && !g_queue_is_empty(&proof->pending)) {
        proof->current = GPOINTER_TO_UINT(g_queue_pop_head(&proof->pending));
        State *state = STATE(proof->current);
        if (state->explored)
            continue;
        proof->budget--;
        state->explored = TRUE;
        state->first_move = state->end_move = proof->moves->len;
        *position = state->position;
        return TRUE;
    }
    return FALSE;
}

static void add(RtsProof *proof, const RtsTestSet *tests, guint target)
{
    const Move move = {tests, target, proof->current, target != RTS_NONE ? STATE(target)->first_arrival : RTS_NONE};
    if (target != RTS_NONE)
        STATE(target)->first_arrival = proof->moves->len;
    STATE(proof->current)->end_move = g_array_append_val(proof->moves, move)->len;
}

void rts_proof_add_rule(RtsProof *proof, gboolean steps_are_equal)
{
    proof->steps_are_equal = steps_are_equal;
    add(proof, NULL, RTS_NONE);
}

void rts_proof_add_move(RtsProof *proof, const RtsTestSet *tests, RtsPosition target)
{
    if (rts_test_set_next(tests, 0) < tests->pool_size)
        add(proof, tests, visit(proof, target));
}

void rts_proof_add_divergence(RtsProof *proof, const RtsTestSet *tests)
{
    add(proof, tests, RTS_NONE);
}

/* Returns whether more tests are now known not to be cleared at the state. */
static gboolean update(const RtsProof *proof, const State *state, RtsTestSet *const scratch[3])
{
    RtsTestSet *under_all = scratch[0], *under_rule = scratch[1], *by_move = scratch[2];
    rts_test_set_fill(under_all);
    rts_test_set_clear(under_rule);
    for (guint i = state->end_move; i-- > state->first_move;) {
        const Move *move = &g_array_index(proof->moves, Move, i);
        if (move->tests == NULL) {
            rts_test_set_intersect(under_all, under_all, under_rule);
            rts_test_set_clear(under_rule);
        } else {
            rts_test_set_intersect(by_move, move->tests,
                                   move->target != RTS_NONE ? STATE(move->target)->uncleared : move->tests);
            rts_test_set_add_all(under_rule, by_move);
        }
    }
    const gboolean grew =
        memcmp(under_all->words, state->uncleared->words, under_all->word_count * sizeof(guint64)) != 0;
    rts_test_set_add_all(state->uncleared, under_all);
    return grew;
}

const RtsTestSet *rts_proof_solve(RtsProof *proof)
{
    const RtsEvidence *evidence = proof->evidence;
    RtsTestSet *const scratch[] = {rts_evidence_set(evidence), rts_evidence_set(evidence), rts_evidence_set(evidence)};
    g_queue_clear(&proof->pending);
    for (guint i = 0; i < proof->states->len; i++) {
        STATE(i)->stale = STATE(i)->first_move < STATE(i)->end_move;
        STATE(i)->uncleared = STATE(i)->stale ? rts_evidence_set(evidence) : evidence->all;
        if (STATE(i)->stale)
            g_queue_push_head(&proof->pending, STATE(i));
    }
    for (State *state; (state = g_queue_pop_head(&proof->pending)) != NULL;) {
        state->stale = FALSE;
        for (guint i = update(proof, state, scratch) ? state->first_arrival : RTS_NONE; i != RTS_NONE;) {
            const Move *move = &g_array_index(proof->moves, Move, i);
            if (!STATE(move->source)->stale)
                g_queue_push_tail(&proof->pending, STATE(move->source));
            STATE(move->source)->stale = TRUE;
            i = move->next_arrival;
        }
    }
    return STATE(0)->uncleared;
}
