#include "techniques/fine/steps.h"

const RtsTerm *rts_term_child(const RtsTerm *term, guint place)
{
    const RtsTerm *child = term + 1;
    for (; place > 0; place--)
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

/* A step's ways are added one after the other. */
static void add_way(const RtsSteps *steps, guint from, guint to, guint edge)
{
    RtsStep *step = RTS_STEP(steps, from);
    if (step->way_count++ == 0)
        step->first_way = steps->ways->len;
    g_array_append_val(steps->ways, ((RtsWay){from, to, edge, RTS_NONE}));
}

/* Returns the first step. */
static guint add_condition(const RtsSteps *steps, const RtsTerm *term, guint node, guint if_true, guint if_false)
{
    if (term->kind == RTS_TERM_CONSTANT)
        return term->constant != 0 ? if_true : if_false;
    if (term->kind == RTS_TERM_NOT)
        return add_condition(steps, term + 1, node, if_false, if_true);
    if (term->kind == RTS_TERM_COMPARE) {
        const guint test = add_step(steps, RTS_STEP_TEST, term->hash, term, node);
        add_way(steps, test, if_false, RTS_NONE);
        add_way(steps, test, if_true, RTS_NONE);
        return test;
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
    *steps =
        (RtsSteps){graph, g_array_new(FALSE, FALSE, sizeof(RtsStep)), g_array_new(FALSE, FALSE, sizeof(RtsWay)), 0};
    return steps;
}

/* Leads each way past jumps, unless they go round for ever, and lists it among its step's arrivals. */
static RtsSteps *finish(RtsSteps *steps)
{
    for (guint i = 0; i < steps->ways->len; i++) {
        RtsWay *way = RTS_WAY(steps, i);
        for (guint hops = 0; RTS_STEP(steps, way->to)->kind == RTS_STEP_JUMP && hops < steps->steps->len; hops++)
            way->to = RTS_WAY(steps, RTS_STEP(steps, way->to)->first_way)->to;
        if (RTS_STEP(steps, way->from)->kind != RTS_STEP_JUMP) {
            way->next_arrival = RTS_STEP(steps, way->to)->first_arrival;
            RTS_STEP(steps, way->to)->first_arrival = i;
        }
    }
    return steps;
}

static void add_node_ways(const RtsSteps *steps, guint index)
{
    const RtsGraph *graph = steps->graph;
    const RtsNode *node = RTS_NODE(graph, index);
    const RtsTerm *term = RTS_STEP(steps, index)->term;
    guint targets[2] = {RTS_EXIT, RTS_EXIT};
    for (guint edge = node->first_edge; edge != RTS_NONE; edge = RTS_EDGE(graph, edge)->next) {
        if (node->kind == RTS_NODE_BRANCH && term != NULL)
            targets[RTS_EDGE(graph, edge)->kind == RTS_EDGE_TRUE] = RTS_EDGE(graph, edge)->to;
        else
            add_way(steps, index, RTS_EDGE(graph, edge)->to, edge);
    }
    if (node->kind == RTS_NODE_BRANCH && term != NULL)
        add_way(steps, index, add_condition(steps, term, index, targets[TRUE], targets[FALSE]), RTS_NONE);
}

/* Step n stands for node n; a branch's is a jump to its first comparison. */
RtsSteps *rts_steps_of_function(const RtsGraph *graph)
{
    RtsSteps *steps = steps_new(graph);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const RtsNode *node = RTS_NODE(graph, i);
        const RtsTerm *term = node->term != RTS_NONE ? RTS_TERM(graph, node->term) : NULL;
        const gboolean jumps = node->kind == RTS_NODE_INERT || (node->kind == RTS_NODE_BRANCH && term != NULL);
        add_step(steps, jumps ? RTS_STEP_JUMP : RTS_STEP_NODE, node->hash, term, i);
    }
    for (guint i = 0; i < graph->nodes->len; i++)
        add_node_ways(steps, i);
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
    g_array_unref(steps->ways);
    g_free(steps);
}

guint rts_steps_after(const RtsSteps *steps, const RtsStep *test, gboolean outcome)
{
    return RTS_WAY(steps, test->first_way + (outcome ? 1 : 0))->to;
}
