#include "techniques/fine/steps.h"

const RtsTerm *rts_term_child(const RtsTerm *term, guint index)
{
    const RtsTerm *child = term + 1;
    for (; index > 0; index--)
        child += child->size;
    return child;
}

gboolean rts_term_branches(const RtsTerm *term)
{
    return term->kind >= RTS_TERM_COMPARE && term->kind <= RTS_TERM_CHOICE;
}

static guint add_step(const RtsSteps *steps, RtsStepKind kind, RtsHash hash, const RtsTerm *term, guint node)
{
    const RtsStep step = {kind, hash, term, node, 0, 0, RTS_NONE};
    return g_array_append_val(steps->steps, step)->len - 1;
}

/* A step's transitions are added one after the other. */
static void add_transition(const RtsSteps *steps, guint from, guint to, guint edge)
{
    RtsStep *step = RTS_STEP(steps, from);
    if (step->transition_count++ == 0)
        step->first_transition = steps->transitions->len;
    if (edge != RTS_NONE)
        steps->by_edge[edge] = steps->transitions->len;
    g_array_append_val(steps->transitions, ((RtsTransition){from, to, edge, RTS_NONE}));
}

/* Returns the first step. */
static guint add_condition(const RtsSteps *steps, const RtsTerm *term, guint node, guint if_true, guint if_false)
{
    if (term->kind == RTS_TERM_CONSTANT)
        return term->constant != 0 ? if_true : if_false;
    if (term->kind == RTS_TERM_NOT)
        return add_condition(steps, term + 1, node, if_false, if_true);
    if (term->kind == RTS_TERM_COMPARE) {
        const guint comparison = add_step(steps, RTS_STEP_COMPARISON, term->hash, term, node);
        add_transition(steps, comparison, if_false, RTS_NONE);
        add_transition(steps, comparison, if_true, RTS_NONE);
        return comparison;
    }
    const guint second = add_condition(steps, rts_term_child(term, 1), node, if_true, if_false);
    return term->kind == RTS_TERM_AND ? add_condition(steps, term + 1, node, second, if_false)
                                      : add_condition(steps, term + 1, node, if_true, second);
}

static guint add_value(const RtsSteps *steps, const RtsTerm *term)
{
    if (!rts_term_branches(term))
        return add_step(steps, RTS_STEP_RESULT, term->hash, term, RTS_NONE);
    const gboolean chooses = term->kind == RTS_TERM_CHOICE;
    const guint if_true =
        chooses ? add_value(steps, rts_term_child(term, 1)) : add_step(steps, RTS_STEP_RESULT, TRUE, NULL, RTS_NONE);
    const guint if_false =
        chooses ? add_value(steps, rts_term_child(term, 2)) : add_step(steps, RTS_STEP_RESULT, FALSE, NULL, RTS_NONE);
    return add_condition(steps, chooses ? term + 1 : term, RTS_NONE, if_true, if_false);
}

static RtsSteps *steps_new(const RtsGraph *graph)
{
    RtsSteps *steps = g_new(RtsSteps, 1);
    *steps = (RtsSteps){graph, g_array_new(FALSE, FALSE, sizeof(RtsStep)),
                        g_array_new(FALSE, FALSE, sizeof(RtsTransition)), NULL, 0};
    return steps;
}

/* Leads each transition past jumps, unless they go round for ever, and lists it among its step's arrivals. */
static RtsSteps *finish(RtsSteps *steps)
{
    for (guint i = steps->transitions->len; i-- > 0;) { /* from the last, so that a row of jumps is passed just once */
        RtsTransition *transition = RTS_TRANSITION(steps, i);
        for (guint hops = 0; RTS_STEP(steps, transition->to)->kind == RTS_STEP_JUMP && hops < steps->steps->len; hops++)
            transition->to = RTS_TRANSITION(steps, RTS_STEP(steps, transition->to)->first_transition)->to;
        if (RTS_STEP(steps, transition->from)->kind != RTS_STEP_JUMP) {
            transition->next_arrival = RTS_STEP(steps, transition->to)->first_arrival;
            RTS_STEP(steps, transition->to)->first_arrival = i;
        }
    }
    return steps;
}

static void add_node_transitions(const RtsSteps *steps, guint index)
{
    const RtsGraph *graph = steps->graph;
    const RtsNode *node = RTS_NODE(graph, index);
    const RtsTerm *term = RTS_STEP(steps, index)->term;
    guint targets[2] = {RTS_EXIT, RTS_EXIT};
    for (guint edge = node->first_edge; edge != RTS_NONE; edge = RTS_EDGE(graph, edge)->next) {
        if (node->kind == RTS_NODE_BRANCH && term != NULL)
            targets[RTS_EDGE(graph, edge)->kind == RTS_EDGE_TRUE] = RTS_EDGE(graph, edge)->to;
        else
            add_transition(steps, index, RTS_EDGE(graph, edge)->to, edge);
    }
    if (node->kind == RTS_NODE_BRANCH && term != NULL)
        add_transition(steps, index, add_condition(steps, term, index, targets[TRUE], targets[FALSE]), RTS_NONE);
}

/* Step n stands for node n; a branch's is a jump to its first comparison. */
RtsSteps *rts_steps_of_function(const RtsGraph *graph)
{
    RtsSteps *steps = steps_new(graph);
    steps->by_edge = g_new0(guint, graph->edges->len);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const RtsNode *node = RTS_NODE(graph, i);
        const RtsTerm *term = node->term != RTS_NONE ? RTS_TERM(graph, node->term) : NULL;
        const gboolean jumps = node->kind == RTS_NODE_INERT || (node->kind == RTS_NODE_BRANCH && term != NULL);
        add_step(steps, jumps ? RTS_STEP_JUMP : RTS_STEP_NODE, node->hash, term, i);
    }
    for (guint i = 0; i < graph->nodes->len; i++)
        add_node_transitions(steps, i);
    return finish(steps);
}

RtsSteps *rts_steps_of_expression(const RtsGraph *graph, const RtsTerm *term)
{
    RtsSteps *steps = steps_new(graph);
    steps->start = add_value(steps, term);
    return finish(steps);
}

void rts_steps_free(RtsSteps *steps)
{
    g_array_unref(steps->steps);
    g_array_unref(steps->transitions);
    g_free(steps->by_edge);
    g_free(steps);
}

guint rts_steps_along(const RtsSteps *steps, guint edge)
{
    return RTS_TRANSITION(steps, steps->by_edge[edge])->to;
}

guint rts_steps_after(const RtsSteps *steps, const RtsStep *comparison, gboolean outcome)
{
    return RTS_TRANSITION(steps, comparison->first_transition + (outcome ? 1 : 0))->to;
}
