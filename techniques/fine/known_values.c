/*
 * An expression's values at a step are among those that an equal one had in that step, or else in the last comparisons
 * before it on each path, if nothing that ran in between can have changed it. That the base got through the expression
 * also shows that it does not trap.
 */
#include "techniques/fine/evidence.h"

#include "techniques/compare/reach.h"

/* Looks for one operand or, where `second` is set, for both in one comparison. */
typedef struct {
    const RtsEvidence *evidence;
    const RtsSteps *steps;
    const RtsTerm *first, *second;
    GArray *ranges;             /* RtsRange, of one operand */
    RtsTestSet *by_relation[4]; /* of both, by the bit of the relation */
    RtsTestSet *unknown;
} Search;

static gboolean take_ranges(Search *search, const RtsTerm *comparison)
{
    for (guint operand = 0; operand < 2; operand++)
        if (rts_term_child(comparison, operand)->hash == search->first->hash &&
            rts_add_ranges(search->evidence, comparison, operand, search->ranges))
            return TRUE;
    return FALSE;
}

static gboolean take_relations(Search *search, const RtsTerm *comparison)
{
    const RtsHash left = rts_term_child(comparison, 0)->hash, right = rts_term_child(comparison, 1)->hash;
    const gboolean same = left == search->first->hash && right == search->second->hash;
    const gboolean swapped = right == search->first->hash && left == search->second->hash;
    for (guint bit = 0; (same || swapped) && bit < G_N_ELEMENTS(search->by_relation); bit++)
        rts_test_set_add_all(
            search->by_relation[bit],
            rts_tests_with_relations(search->evidence, comparison, same ? 1U << bit : rts_mirror_relations(1U << bit)));
    return same || swapped;
}

static gboolean take_comparison(Search *search, const RtsTerm *comparison)
{
    return comparison->kind == RTS_TERM_COMPARE &&
           (search->second != NULL ? take_relations(search, comparison) : take_ranges(search, comparison));
}

/* Returns whether the step has what is sought. An entry has a comparison for each parameter. */
static gboolean take_step(Search *search, const RtsStep *step)
{
    if (step->term == NULL || step->kind == RTS_STEP_JUMP)
        return FALSE;
    if (step->node != RTS_ENTRY)
        return take_comparison(search, step->term);
    for (const RtsTerm *child = step->term + 1; child < step->term + step->term->size; child += child->size)
        if (take_comparison(search, child))
            return TRUE;
    return FALSE;
}

/* Only its own function's probed stores can change an automatic variable that never escapes. */
static gboolean leaves_alone(const RtsSteps *steps, const RtsStep *step, const RtsTerm *term)
{
    if (term == NULL || term->kind == RTS_TERM_CONSTANT ||
        (step->term != NULL && !(step->term->flags & RTS_TERM_EFFECT)))
        return TRUE;
    if (term->variable == 0 || !(term->flags & RTS_TERM_PRIVATE) || step->node == RTS_NONE ||
        RTS_NODE(steps->graph, step->node)->blind)
        return FALSE;
    guint count = 0;
    for (const RtsAccess *access = rts_node_accesses(steps->graph, step->node, &count); count > 0; count--, access++)
        if ((access->flags & RTS_ACCESS_WRITE) && access->variable == term->variable)
            return FALSE;
    return TRUE;
}

static gboolean is_clear(const Search *search, const RtsStep *step)
{
    return leaves_alone(search->steps, step, search->first) && leaves_alone(search->steps, step, search->second);
}

static void search_from(Search *search, guint start)
{
    const RtsSteps *steps = search->steps;
    /* A step with an effect may have called exit or longjmp before it got to compare. */
    const RtsStep *own = RTS_STEP(steps, start);
    if (own->term != NULL && !(own->term->flags & RTS_TERM_EFFECT) && take_step(search, own))
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(guint)), start);
    for (guint i = 0; i < pending->len; i++) {
        const guint index = g_array_index(pending, guint, i);
        if (index == steps->start)
            rts_test_set_fill(search->unknown);
        for (guint transition = RTS_STEP(steps, index)->first_arrival; transition != RTS_NONE;
             transition = RTS_TRANSITION(steps, transition)->next_arrival) {
            if (*search->evidence->search_budget == 0) {
                rts_test_set_fill(search->unknown);
                return;
            }
            --*search->evidence->search_budget;
            const guint before = RTS_TRANSITION(steps, transition)->from;
            if (!is_clear(search, RTS_STEP(steps, before))) {
                rts_test_set_add_all(search->unknown, rts_tests_on_transition(search->evidence, steps, transition));
            } else if (g_hash_table_add(seen, GUINT_TO_POINTER(before)) &&
                       !take_step(search, RTS_STEP(steps, before))) {
                g_array_append_val(pending, before);
            }
        }
    }
}

static RtsOutcomes outcomes_new(const RtsEvidence *evidence)
{
    return (RtsOutcomes){{rts_evidence_set(evidence), rts_evidence_set(evidence)}, rts_evidence_set(evidence)};
}

static void add_relations(const RtsOutcomes *outcomes, const RtsTerm *comparison, guint relations,
                          const RtsTestSet *tests)
{
    if (relations & comparison->relations)
        rts_test_set_add_all(outcomes->may_be[TRUE], tests);
    if (relations & ~(guint)comparison->relations)
        rts_test_set_add_all(outcomes->may_be[FALSE], tests);
}

static void add_unknown(const RtsOutcomes *outcomes, const RtsTerm *term, const RtsTestSet *tests)
{
    rts_test_set_add_all(outcomes->may_be[TRUE], tests);
    rts_test_set_add_all(outcomes->may_be[FALSE], tests);
    if (term->flags & RTS_TERM_TRAP)
        rts_test_set_add_all(outcomes->may_trap, tests);
}

static RtsOutcomes outcomes_by_relations(const RtsEvidence *evidence, const RtsSteps *base, guint step,
                                         const RtsTerm *comparison)
{
    const RtsOutcomes outcomes = outcomes_new(evidence);
    Search search = {evidence, base, comparison + 1, rts_term_child(comparison, 1),
                     .unknown = rts_evidence_set(evidence)};
    for (guint bit = 0; bit < G_N_ELEMENTS(search.by_relation); bit++)
        search.by_relation[bit] = rts_evidence_set(evidence);
    search_from(&search, step);
    for (guint bit = 0; bit < G_N_ELEMENTS(search.by_relation); bit++)
        add_relations(&outcomes, comparison, 1U << bit, search.by_relation[bit]);
    add_unknown(&outcomes, comparison, search.unknown);
    return outcomes;
}

static GArray *find_ranges(const RtsEvidence *evidence, const RtsSteps *base, guint step, const RtsTerm *operand,
                           const RtsOutcomes *outcomes)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(RtsRange));
    if (operand->kind == RTS_TERM_CONSTANT)
        return g_array_append_val(ranges, ((RtsRange){operand->constant, operand->constant, evidence->all}));
    Search search = {evidence, base, operand, .ranges = ranges, .unknown = rts_evidence_set(evidence)};
    search_from(&search, step);
    add_unknown(outcomes, operand, search.unknown);
    return ranges;
}

static RtsOutcomes outcomes_by_ranges(const RtsEvidence *evidence, const RtsSteps *base, guint step,
                                      const RtsTerm *comparison)
{
    const RtsOutcomes outcomes = outcomes_new(evidence);
    g_autoptr(GArray) lefts = find_ranges(evidence, base, step, comparison + 1, &outcomes);
    g_autoptr(GArray) rights = find_ranges(evidence, base, step, rts_term_child(comparison, 1), &outcomes);
    RtsTestSet *both = rts_evidence_set(evidence);
    for (guint i = 0; i < lefts->len; i++) {
        for (guint j = 0; j < rights->len; j++) {
            const RtsRange *left = &g_array_index(lefts, RtsRange, i), *right = &g_array_index(rights, RtsRange, j);
            rts_test_set_intersect(both, left->tests, right->tests);
            add_relations(&outcomes, comparison, rts_possible_relations(left, right), both);
        }
    }
    return outcomes;
}

RtsOutcomes rts_possible_outcomes(const RtsEvidence *evidence, const RtsSteps *base, guint step,
                                  const RtsTerm *comparison)
{
    const RtsOutcomes outcomes = outcomes_by_relations(evidence, base, step, comparison);
    const RtsOutcomes other = outcomes_by_ranges(evidence, base, step, comparison);
    rts_test_set_intersect(outcomes.may_be[FALSE], outcomes.may_be[FALSE], other.may_be[FALSE]);
    rts_test_set_intersect(outcomes.may_be[TRUE], outcomes.may_be[TRUE], other.may_be[TRUE]);
    rts_test_set_intersect(outcomes.may_trap, outcomes.may_trap, other.may_trap);
    return outcomes;
}
