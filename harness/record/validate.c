#include "harness/record/validate.h"

static gboolean is_condition(const RtsTerm *term)
{
    return term->kind >= RTS_TERM_CONSTANT && term->kind <= RTS_TERM_OR;
}

static gboolean is_valid_term(const RtsGraph *graph, guint index)
{
    const RtsTerm *term = RTS_TERM(graph, index);
    if (term->size == 0 || term->size > graph->terms->len - index)
        return FALSE;
    guint children = 0, conditions = 0;
    for (guint offset = 1; offset < term->size; offset += term[offset].size) {
        if (term[offset].size == 0 || term[offset].size > term->size - offset)
            return FALSE;
        conditions += conditions == children++ && is_condition(&term[offset]);
    }
    switch (term->kind) {
    case RTS_TERM_OTHER:
        return TRUE;
    case RTS_TERM_CONSTANT:
        return children == 0;
    case RTS_TERM_COMPARE:
        return children == 2;
    case RTS_TERM_NOT:
        return children == 1 && conditions == 1;
    case RTS_TERM_AND:
    case RTS_TERM_OR:
        return children == 2 && conditions == 2;
    case RTS_TERM_CHOICE:
        return children == 3 && conditions >= 1;
    default:
        return term->kind == RTS_TERM_STORE && (children == 1 || children == 2);
    }
}

static gboolean is_valid_node(const RtsGraph *graph, guint index)
{
    const RtsNode *node = RTS_NODE(graph, index);
    if ((node->kind == RTS_NODE_ENTRY) != (index == RTS_ENTRY) || (node->kind == RTS_NODE_EXIT) != (index == RTS_EXIT))
        return FALSE;
    if (node->first_edge == RTS_NONE
            ? node->kind == RTS_NODE_INERT || index == RTS_ENTRY
            : node->first_edge >= graph->edges->len || RTS_EDGE(graph, node->first_edge)->from != index)
        return FALSE;
    if (node->term == RTS_NONE)
        return TRUE;
    return node->term < graph->terms->len &&
           (node->kind != RTS_NODE_BRANCH || is_condition(RTS_TERM(graph, node->term))) &&
           (node->kind != RTS_NODE_SWITCH || RTS_TERM(graph, node->term)->kind == RTS_TERM_COMPARE);
}

static gboolean is_valid_edge(const RtsGraph *graph, guint index)
{
    const RtsEdge *edge = RTS_EDGE(graph, index);
    return edge->from < graph->nodes->len && edge->to < graph->nodes->len && edge->to != RTS_ENTRY &&
           (edge->next == RTS_NONE ||
            (edge->next > index && edge->next < graph->edges->len && RTS_EDGE(graph, edge->next)->from == edge->from));
}

gboolean rts_graph_is_valid(const RtsGraph *graph)
{
    gboolean valid = graph->nodes->len > RTS_EXIT;
    for (guint i = 0; valid && i < graph->nodes->len; i++)
        valid = is_valid_node(graph, i);
    for (guint i = 0; valid && i < graph->edges->len; i++)
        valid = is_valid_edge(graph, i);
    for (guint i = 0; valid && i < graph->accesses->len; i++)
        valid = RTS_ACCESS(graph, i)->node < graph->nodes->len;
    for (guint i = 0; valid && i < graph->terms->len; i++)
        valid = is_valid_term(graph, i);
    return valid;
}
