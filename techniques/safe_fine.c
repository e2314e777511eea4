/*
 * safe-fine: safe, less the tests whose profile proves that they run as before. These are the rules of that proof
 * (proof.h), and docs/techniques.md says why each is sound. They rest on terms, which the front end gives only to code
 * whose flags and constructs it knows to be harmless; a node without terms can only be equal or not.
 */
#include <math.h>

#include "techniques/compare/walk.h"
#include "techniques/fine/proof.h"

/* How many positions are explored beyond one for each step. Most are wrong guesses at how the two graphs line up. */
enum { SPARE_POSITIONS = 1000 };

/* The position being looked at. */
typedef struct {
    const RtsEvidence *evidence;
    const RtsSteps *base, *version;
    const RtsEdgePairs *edges; /* NULL within an expression */
    RtsProof *proof;
    RtsPosition position;
    const RtsStep *old, *new;
} Here;

static const RtsTestSet *simulate(const RtsEvidence *evidence, const RtsSteps *base, const RtsSteps *version,
                                  const RtsEdgePairs *edges);

static guint count_children(const RtsTerm *term)
{
    guint count = 0;
    for (const RtsTerm *child = term + 1; child < term + term->size; child += child->size)
        count++;
    return count;
}

/* The tests for which two expressions may differ in value or effect. */
static const RtsTestSet *differing(const Here *here, const RtsTerm *old, const RtsTerm *new)
{
    if (old->hash != new->hash && (rts_term_branches(old) || rts_term_branches(new))) {
        g_autoptr(RtsSteps) base = rts_steps_of_expression(here->base->graph, old);
        g_autoptr(RtsSteps) version = rts_steps_of_expression(here->version->graph, new);
        return simulate(here->evidence, base, version, NULL);
    }
    if (old->operation != new->operation || count_children(old) != count_children(new))
        return here->evidence->all;
    RtsTestSet *tests = rts_evidence_set(here->evidence);
    for (guint a = 1, b = 1; old->hash != new->hash &&a < old->size; a += old[a].size, b += new[b].size)
        rts_test_set_add_all(tests, differing(here, &old[a], &new[b]));
    return tests;
}

/* Of the tests that took a switch's default, those with a value that a new case takes. */
static const RtsTestSet *tests_into_case(const Here *here, const RtsTestSet *took, const RtsEdge *new_case)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(RtsRange));
    if (here->old->term == NULL || !rts_add_ranges(here->evidence, here->old->term, 0, ranges))
        return took;
    const RtsRange taken = {(double)new_case->low, (double)new_case->high, NULL};
    RtsTestSet *tests = rts_evidence_set(here->evidence);
    for (guint i = 0; i < ranges->len; i++) {
        const RtsRange *range = &g_array_index(ranges, RtsRange, i);
        const gboolean wraps = range->high >= 0x1p62; /* cases are kept as signed numbers */
        if (wraps || (rts_possible_relations(range, &taken) & RTS_EQUAL))
            rts_test_set_add_all(tests, range->tests);
    }
    rts_test_set_intersect(tests, tests, took);
    return tests;
}

/* Both nodes have computed the same: each transition goes on along the transitions that meet it. */
static void move_along_edges(const Here *here)
{
    for (guint transition = here->old->first_transition;
         transition < here->old->first_transition + here->old->transition_count; transition++) {
        const RtsTransition *old = RTS_TRANSITION(here->base, transition);
        const RtsTestSet *took = rts_tests_on_transition(here->evidence, here->base, transition);
        const GArray *others = rts_edges_meeting(here->edges, old->edge, here->new->node);
        for (guint i = 0; i < others->len; i++) {
            const guint other = g_array_index(others, guint, i);
            const RtsEdge *edge = RTS_EDGE(here->version->graph, other);
            const gboolean is_new_case =
                edge->kind == RTS_EDGE_CASE && RTS_EDGE(here->base->graph, old->edge)->kind == RTS_EDGE_DEFAULT;
            rts_proof_add_move(here->proof, is_new_case ? tests_into_case(here, took, edge) : took,
                               (RtsPosition){.base = old->to, .version = rts_steps_along(here->version, other)});
        }
        if (others->len == 0)
            rts_proof_add_divergence(here->proof, took);
    }
}

static void move_by_relations(const Here *here, const RtsTestSet *tests, guint old_relation, guint new_relation)
{
    const RtsPosition target = {
        rts_steps_after(here->base, here->old, (here->old->term->relations & old_relation) != 0),
        rts_steps_after(here->version, here->new, (here->new->term->relations &new_relation) != 0), FALSE, FALSE};
    rts_proof_add_move(here->proof, tests, target);
}

/* The same operands, under the same or another comparison. */
static void compare_same_operands(const Here *here, gboolean equal)
{
    const RtsTerm *old = here->old->term, *new = here->new->term;
    rts_proof_add_rule(here->proof, equal);
    for (guint operand = 0; !equal && operand < 2; operand++) {
        const RtsTestSet *tests = differing(here, rts_term_child(old, operand), rts_term_child(new, operand));
        rts_proof_add_divergence(here->proof, tests);
        if (tests == here->evidence->all)
            return;
    }
    for (guint relation = RTS_LESS; relation <= RTS_UNORDERED; relation *= 2)
        move_by_relations(here, rts_tests_with_relations(here->evidence, old, relation), relation, relation);
}

static guint relation_to(double value, double constant, guint operand)
{
    const guint relation = isnan(value)        ? RTS_UNORDERED
                           : value == constant ? RTS_EQUAL
                           : value < constant  ? RTS_LESS
                                               : RTS_GREATER;
    return operand == 0 ? relation : rts_mirror_relations(relation);
}

/* The same operand against another constant. The two constants cut a range into at most five parts. */
static void compare_other_constant(const Here *here, guint operand)
{
    const RtsTerm *old = here->old->term, *new = here->new->term;
    const RtsTerm *before = rts_term_child(old, 1 - operand), *after = rts_term_child(new, 1 - operand);
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(RtsRange));
    if (before->kind != RTS_TERM_CONSTANT || after->kind != RTS_TERM_CONSTANT || before->hash == after->hash ||
        !rts_add_ranges(here->evidence, old, operand, ranges))
        return;
    rts_proof_add_rule(here->proof, FALSE);
    const RtsTestSet *changed = differing(here, rts_term_child(old, operand), rts_term_child(new, operand));
    rts_proof_add_divergence(here->proof, changed);
    for (guint was = RTS_LESS; was <= RTS_UNORDERED && changed != here->evidence->all; was *= 2) {
        const RtsTestSet *saw = rts_tests_with_relations(here->evidence, old, was);
        for (guint is = RTS_LESS; is <= RTS_UNORDERED; is *= 2) {
            RtsTestSet *tests = rts_evidence_set(here->evidence);
            for (guint i = 0; i < ranges->len; i++) {
                const RtsRange *range = &g_array_index(ranges, RtsRange, i);
                const double samples[] = {range->low, range->high, before->constant, after->constant,
                                          before->constant / 2 + after->constant / 2};
                for (guint j = 0; j < G_N_ELEMENTS(samples); j++)
                    if ((j < 2 || (samples[j] >= range->low && samples[j] <= range->high)) &&
                        relation_to(samples[j], before->constant, operand) == was &&
                        relation_to(samples[j], after->constant, operand) == is)
                        rts_test_set_add_all(tests, range->tests);
            }
            rts_test_set_intersect(tests, tests, saw);
            move_by_relations(here, tests, was, is);
        }
    }
}

static gboolean is_plain_store(const RtsTerm *term)
{
    return term->kind == RTS_TERM_STORE && rts_term_is_dispensable(term);
}

static gboolean is_other_value_stored(const RtsTerm *old, const RtsTerm *new)
{
    return is_plain_store(old) && is_plain_store(new) && old[1].hash == new[1].hash && !(new->flags &RTS_TERM_TRAP) &&
           (count_children(new) == 1 || !(rts_term_child(new, 1)->flags & RTS_TERM_TRAP));
}

static void compare_nodes(const Here *here)
{
    const RtsTerm *old = here->old->term, *new = here->new->term;
    const guint kind = RTS_NODE(here->base->graph, here->old->node)->kind;
    if (old == NULL || new == NULL || kind == RTS_NODE_ENTRY ||
        kind != RTS_NODE(here->version->graph, here->new->node)->kind)
        return;
    const RtsTestSet *tests = kind == RTS_NODE_SWITCH ? differing(here, old + 1, new + 1) : differing(here, old, new);
    if (is_other_value_stored(old, new)) {
        RtsTestSet *readers = rts_evidence_set(here->evidence);
        rts_test_set_intersect(readers, here->evidence->readers[here->old->node], tests);
        tests = readers;
    }
    if (tests == here->evidence->all)
        return;
    rts_proof_add_rule(here->proof, FALSE);
    rts_proof_add_divergence(here->proof, tests);
    move_along_edges(here);
}

/* Terms are in the order of the source, so every cycle of steps that have terms has such a transition. */
static gboolean leads_back(const RtsStep *from, const RtsStep *to)
{
    return to->term != NULL && to->term <= from->term;
}

/* The version lacks a step that has no effect, or a store. */
static void skip_base_step(const Here *here)
{
    const RtsStep *old = here->old;
    const gboolean is_statement =
        old->kind == RTS_STEP_NODE && RTS_NODE(here->base->graph, old->node)->kind == RTS_NODE_STATEMENT;
    if ((old->kind != RTS_STEP_COMPARISON && !is_statement) || old->term == NULL || !rts_term_is_dispensable(old->term))
        return;
    rts_proof_add_rule(here->proof, FALSE);
    if (old->term->kind == RTS_TERM_STORE)
        rts_proof_add_divergence(here->proof, here->evidence->readers[old->node]);
    for (guint i = old->first_transition; i < old->first_transition + old->transition_count; i++) {
        const RtsTestSet *tests = rts_tests_on_transition(here->evidence, here->base, i);
        const guint next = RTS_TRANSITION(here->base, i)->to;
        const gboolean loops = leads_back(old, RTS_STEP(here->base, next));
        if (loops && here->position.base_has_looped) /* perhaps until an alarm, where the version goes on */
            rts_proof_add_divergence(here->proof, tests);
        else
            rts_proof_add_move(
                here->proof, tests,
                (RtsPosition){next, here->position.version, FALSE, loops || here->position.base_has_looped});
    }
}

/* The base lacks a comparison that has no effect. */
static void skip_version_comparison(const Here *here)
{
    const RtsStep *new = here->new;
    if (new->kind != RTS_STEP_COMPARISON || (new->term->flags &RTS_TERM_EFFECT) || here->position.base_must_move)
        return;
    const RtsOutcomes outcomes = rts_possible_outcomes(here->evidence, here->base, here->position.base, new->term);
    rts_proof_add_rule(here->proof, FALSE);
    rts_proof_add_divergence(here->proof, outcomes.may_trap);
    for (gboolean outcome = FALSE; outcome <= TRUE; outcome++) {
        const guint next = rts_steps_after(here->version, new, outcome);
        const RtsStep *step = RTS_STEP(here->version, next);
        rts_proof_add_move(here->proof, outcomes.may_be[outcome],
                           (RtsPosition){here->position.base, next,
                                         step->kind == RTS_STEP_COMPARISON && leads_back(new, step),
                                         here->position.base_has_looped});
    }
}

static void add_rules(const Here *here)
{
    const RtsStepKind kind = here->old->kind == here->new->kind ? here->old->kind : RTS_STEP_JUMP;
    const gboolean equal = kind != RTS_STEP_JUMP && here->old->hash == here->new->hash;
    if (kind == RTS_STEP_COMPARISON) {
        compare_same_operands(here, equal);
        compare_other_constant(here, 0);
        compare_other_constant(here, 1);
    } else if (equal) {
        rts_proof_add_rule(here->proof, TRUE);
        move_along_edges(here); /* of which a result has none */
    } else if (kind == RTS_STEP_NODE) {
        compare_nodes(here);
    } else if (kind == RTS_STEP_RESULT && here->old->term != NULL && here->new->term != NULL) {
        rts_proof_add_rule(here->proof, FALSE);
        rts_proof_add_divergence(here->proof, differing(here, here->old->term, here->new->term));
    }
    if (!equal && here->old->node != RTS_ENTRY) {
        skip_base_step(here);
        skip_version_comparison(here);
    }
}

static const RtsTestSet *simulate(const RtsEvidence *evidence, const RtsSteps *base, const RtsSteps *version,
                                  const RtsEdgePairs *edges)
{
    g_autoptr(RtsProof) proof = rts_proof_new(evidence, (RtsPosition){.base = base->start, .version = version->start},
                                              base->steps->len + version->steps->len + SPARE_POSITIONS);
    Here here = {evidence, base, version, edges, proof, {0}, NULL, NULL};
    while (rts_proof_next(proof, &here.position)) {
        here.old = RTS_STEP(base, here.position.base);
        here.new = RTS_STEP(version, here.position.version);
        add_rules(&here);
    }
    return rts_proof_solve(proof);
}

/* The tests for which the version's function may do something else than the base's. */
static const RtsTestSet *tests_diverging(const RtsEvidence *evidence, const RtsGraph *version)
{
    g_autoptr(RtsSteps) base_steps = rts_steps_of_function(evidence->function->graph);
    g_autoptr(RtsSteps) version_steps = rts_steps_of_function(version);
    g_autoptr(RtsEdgePairs) edges = rts_edge_pairs_new(evidence->function->graph, version);
    return simulate(evidence, base_steps, version_steps, edges);
}

static void add_function(const RtsChange *change, const RtsFunction *function, const GArray *dangers,
                         RtsFindings *findings)
{
    const RtsProfile *profile = change->profile;
    const RtsGraph *version = rts_version_graph(change, function);
    g_autoptr(RtsEvidence) evidence = rts_evidence_new(change, function);
    RtsTestSet *uncleared = rts_evidence_set(evidence), *tests = rts_evidence_set(evidence);
    rts_test_set_add_all(uncleared, version != NULL ? tests_diverging(evidence, version) : evidence->all);
    /* The rules take it that each expression that a test began was finished and seen. */
    rts_test_set_add_all(uncleared, profile->crashed);
    rts_test_set_add_all(uncleared, profile->unsure);
    for (guint i = 0; i < dangers->len; i++) {
        const RtsDanger *danger = &g_array_index(dangers, RtsDanger, i);
        rts_test_set_intersect(tests, uncleared, rts_profile_took(profile, function, danger->edge));
        rts_findings_add(findings, function, danger->node, danger->reason, tests);
    }
}

static void find_divergences(const RtsChange *change, RtsFindings *findings)
{
    for (guint i = 0; i < change->base->functions->len; i++) {
        g_autoptr(GArray) dangers = rts_walk(change, RTS_FUNCTION(change->base, i));
        if (dangers->len > 0)
            add_function(change, RTS_FUNCTION(change->base, i), dangers, findings);
    }
    rts_findings_make_safe(findings, change);
}

const RtsTechnique rts_safe_fine = {
    .name = "safe-fine",
    .summary = "the tests that reach a change and may feel it",
    .needs = RTS_PROFILE_ALL,
    .safe = TRUE,
    .analyse = find_divergences,
};
