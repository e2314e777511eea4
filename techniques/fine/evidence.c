#include "techniques/fine/evidence.h"

#include <math.h>

/* The searches of one function together visit this many steps for each node, which keeps the time linear. */
enum { SEARCH_BUDGET_PER_NODE = 64, LEAST_SEARCH_BUDGET = 1 << 18 };

static void find_readers(const RtsEvidence *evidence)
{
    const RtsGraph *graph = evidence->function->graph;
    for (guint node = 0; node < graph->nodes->len; node++)
        evidence->readers[node] = rts_evidence_set(evidence);
    const GArray *pairs = evidence->change->profile->pairs;
    for (guint i = 0; i < pairs->len; i++) {
        const RtsFact *pair = &g_array_index(pairs, RtsFact, i);
        const guint index = pair->detail - evidence->function->first_access; /* wraps round for an earlier function's */
        if (index < graph->accesses->len && (RTS_ACCESS(graph, index)->flags & RTS_ACCESS_WRITE))
            rts_test_set_add_all(evidence->readers[RTS_ACCESS(graph, index)->node], pair->tests);
    }
}

RtsEvidence *rts_evidence_new(const RtsChange *change, const RtsFunction *function)
{
    const guint nodes = function->graph->nodes->len, budget = LEAST_SEARCH_BUDGET + SEARCH_BUDGET_PER_NODE * nodes;
    RtsEvidence *evidence = g_new(RtsEvidence, 1);
    *evidence = (RtsEvidence){change,
                              function,
                              NULL,
                              g_ptr_array_new_with_free_func(g_free),
                              g_new(RtsTestSet *, nodes),
                              g_memdup2(&budget, sizeof budget)};
    evidence->all = rts_evidence_set(evidence);
    rts_test_set_fill(evidence->all);
    find_readers(evidence);
    return evidence;
}

void rts_evidence_free(RtsEvidence *evidence)
{
    g_ptr_array_unref(evidence->sets);
    g_free(evidence->readers);
    g_free(evidence->search_budget);
    g_free(evidence);
}

RtsTestSet *rts_evidence_set(const RtsEvidence *evidence)
{
    RtsTestSet *set = rts_test_set_new(evidence->change->pool_size);
    g_ptr_array_add(evidence->sets, set);
    return set;
}

static const RtsFact *facts_of(const RtsEvidence *evidence, const RtsTerm *comparison, guint *count)
{
    const guint index = (guint)(comparison - RTS_TERM(evidence->function->graph, 0));
    return rts_facts_at(evidence->change->profile->values, evidence->function->first_term + index, count);
}

RtsTestSet *rts_tests_with_relations(const RtsEvidence *evidence, const RtsTerm *comparison, guint relations)
{
    RtsTestSet *tests = rts_evidence_set(evidence);
    if (!(comparison->flags & RTS_TERM_VALUED))
        rts_test_set_fill(tests);
    guint count = 0;
    for (const RtsFact *fact = facts_of(evidence, comparison, &count); count > 0; count--, fact++)
        if (fact->detail / RTS_SIDE_UNIT == RTS_SIDE_RELATION && (fact->detail & relations))
            rts_test_set_add_all(tests, fact->tests);
    return tests;
}

const RtsTestSet *rts_tests_on_transition(const RtsEvidence *evidence, const RtsSteps *steps, guint transition)
{
    const RtsStep *step = RTS_STEP(steps, RTS_TRANSITION(steps, transition)->from);
    if (step->kind != RTS_STEP_COMPARISON)
        return rts_profile_took(evidence->change->profile, evidence->function, RTS_TRANSITION(steps, transition)->edge);
    const guint relations = step->term->relations;
    return rts_tests_with_relations(evidence, step->term,
                                    transition == step->first_transition ? ~relations : relations);
}

gboolean rts_add_ranges(const RtsEvidence *evidence, const RtsTerm *comparison, guint operand, GArray *ranges)
{
    if (!(comparison->flags & rts_term_child(comparison, operand)->flags & RTS_TERM_VALUED))
        return FALSE;
    guint count = 0;
    for (const RtsFact *fact = facts_of(evidence, comparison, &count); count > 0; count--, fact++) {
        RtsRange range = {.tests = fact->tests};
        rts_bucket_bounds(fact->detail % RTS_SIDE_UNIT, &range.low, &range.high);
        if (fact->detail / RTS_SIDE_UNIT == RTS_SIDE_LEFT + operand)
            g_array_append_val(ranges, range);
    }
    return TRUE;
}

guint rts_possible_relations(const RtsRange *left, const RtsRange *right)
{
    if (isnan(left->low) || isnan(left->high) || isnan(right->low) || isnan(right->high))
        return RTS_LESS | RTS_EQUAL | RTS_GREATER | RTS_UNORDERED;
    return (left->low < right->high ? RTS_LESS : 0) | (left->high > right->low ? RTS_GREATER : 0) |
           (left->low <= right->high && right->low <= left->high ? RTS_EQUAL : 0);
}

guint rts_mirror_relations(guint relations)
{
    return (relations & (RTS_EQUAL | RTS_UNORDERED)) | (relations & RTS_LESS ? RTS_GREATER : 0) |
           (relations & RTS_GREATER ? RTS_LESS : 0);
}
