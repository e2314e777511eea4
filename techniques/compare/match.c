/*
 * Nodes are matched as a diff matches lines: by a longest common subsequence in the order of the source, in which equal
 * statements nested alike are preferred. Within a gap, nodes of one kind then pair up as changed.
 */
#include "techniques/compare/match.h"

/* Past this many cells, the middle of a function counts as wholly changed. */
#define MOST_CELLS ((gsize)1 << 26)

/* The nodes that are not inert, from `first` to just before `end` of them. */
typedef struct {
    const RtsGraph *graph;
    const guint *nodes;
    guint first, end;
} Row;

static guint *list_nodes(const RtsGraph *graph, Row *row)
{
    guint *nodes = g_new(guint, graph->nodes->len);
    *row = (Row){graph, nodes, 0, 0};
    for (guint node = RTS_EXIT + 1; node < graph->nodes->len; node++)
        if (RTS_NODE(graph, node)->kind != RTS_NODE_INERT)
            nodes[row->end++] = node;
    return nodes;
}

enum { EQUAL = 2, EQUAL_AND_NESTED_ALIKE = 3 };

static guint likeness(const Row *old, guint i, const Row *new, guint j)
{
    const RtsNode *a = RTS_NODE(old->graph, old->nodes[i]), *b = RTS_NODE(new->graph, new->nodes[j]);
    return a->hash != b->hash ? 0 : a->context != b->context ? EQUAL : EQUAL_AND_NESTED_ALIKE;
}

static void match_gap(guint *counterparts, Row old, Row new)
{
    for (guint i = old.first; i < old.end; i++) {
        guint j = new.first;
        while (j < new.end && RTS_NODE(new.graph, new.nodes[j])->kind != RTS_NODE(old.graph, old.nodes[i])->kind)
            j++;
        if (j < new.end) {
            counterparts[old.nodes[i]] = new.nodes[j];
            new.first = j + 1;
        }
    }
}

static void match_middle(guint *counterparts, Row old, Row new)
{
    const gsize height = old.end - old.first + 1, width = new.end - new.first + 1;
    if (height * width > MOST_CELLS) {
        match_gap(counterparts, old, new);
        return;
    }
    g_autofree guint16 *table = g_new0(guint16, height * width);
#define BEST(i, j) table[((i)-old.first) * width + (j) - new.first] /* the best score from these two nodes on */
    for (guint i = old.end; i-- > old.first;) {
        for (guint j = new.end; j-- > new.first;) {
            const guint matched = BEST(i + 1, j + 1) + likeness(&old, i, &new, j);
            const guint skipped = MAX(BEST(i + 1, j), BEST(i, j + 1));
            BEST(i, j) = (guint16)MAX(matched, skipped);
        }
    }
    Row old_gap = old, new_gap = new;
    for (guint i = old.first, j = new.first; i < old.end &&j < new.end;) {
        const guint score = likeness(&old, i, &new, j);
        if (score > 0 && BEST(i, j) == BEST(i + 1, j + 1) + score) {
            match_gap(counterparts, (Row){old.graph, old.nodes, old_gap.first, i},
                      (Row){new.graph, new.nodes, new_gap.first, j});
            counterparts[old.nodes[i]] = new.nodes[j];
            old_gap.first = ++i;
            new_gap.first = ++j;
        } else if (BEST(i + 1, j) >= BEST(i, j + 1)) {
            i++;
        } else {
            j++;
        }
    }
    match_gap(counterparts, old_gap, new_gap);
}

RtsMatch *rts_match(const RtsChange *change, const RtsFunction *function)
{
    const RtsGraph *base = function->graph, *version = rts_version_graph(change, function);
    if (version != NULL && version->identity == base->identity)
        return NULL;
    RtsMatch *match = g_new(RtsMatch, 1);
    *match = (RtsMatch){base, version, g_new(guint, base->nodes->len),
                        version != NULL ? rts_edge_pairs_new(base, version) : NULL};
    for (guint node = 0; node < base->nodes->len; node++)
        match->counterparts[node] = node <= RTS_EXIT && version != NULL ? node : RTS_NONE;
    if (version == NULL)
        return match;
    Row old, new;
    G_GNUC_UNUSED g_autofree guint *old_nodes = list_nodes(base, &old), *new_nodes = list_nodes(version, &new);
    while (old.first < old.end && new.first < new.end &&
           likeness(&old, old.first, &new, new.first) == EQUAL_AND_NESTED_ALIKE)
        match->counterparts[old.nodes[old.first++]] = new.nodes[new.first++];
    while (old.first < old.end && new.first < new.end &&
           likeness(&old, old.end - 1, &new, new.end - 1) == EQUAL_AND_NESTED_ALIKE)
        match->counterparts[old.nodes[--old.end]] = new.nodes[--new.end];
    match_middle(match->counterparts, old, new);
    return match;
}

void rts_match_free(RtsMatch *match)
{
    g_clear_pointer(&match->edges, rts_edge_pairs_free);
    g_free(match->counterparts);
    g_free(match);
}

gboolean rts_match_node_changed(const RtsMatch *match, guint node)
{
    const guint counterpart = match->counterparts[node];
    return node != RTS_EXIT && RTS_NODE(match->base, node)->kind != RTS_NODE_INERT &&
           (match->version == NULL || counterpart == RTS_NONE ||
            RTS_NODE(match->base, node)->hash != RTS_NODE(match->version, counterpart)->hash);
}

gboolean rts_match_edge_changed(const RtsMatch *match, guint edge)
{
    const RtsEdge *old = RTS_EDGE(match->base, edge);
    if (rts_match_node_changed(match, old->to) || (edge == RTS_ENTRY_EDGE && rts_match_node_changed(match, RTS_ENTRY)))
        return TRUE;
    const guint source = match->counterparts[old->from], target = rts_graph_target(match->base, edge);
    if (match->version == NULL || source == RTS_NONE || rts_match_node_changed(match, target))
        return FALSE;
    const RtsGraph *version = match->version;
    const GArray *others = rts_edges_meeting(match->edges, edge, source);
    for (guint i = 0; i < others->len; i++) {
        const guint reached = rts_graph_target(version, g_array_index(others, guint, i));
        const guint matched =
            RTS_NODE(version, reached)->kind == RTS_NODE_INERT ? RTS_NONE : reached; /* an empty loop */
        if (matched != match->counterparts[target])
            return TRUE;
    }
    return FALSE;
}

void rts_find_changed_edges(const RtsChange *change, RtsFindings *findings)
{
    for (guint i = 0; i < change->base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(change->base, i);
        g_autoptr(RtsMatch) match = rts_match(change, function);
        for (guint edge = 0; match != NULL && edge < function->graph->edges->len; edge++)
            if (rts_match_edge_changed(match, edge) && !rts_edge_is_idle(change, function, edge))
                rts_findings_add(findings, function, rts_graph_target(function->graph, edge),
                                 "a changed edge leads here", rts_profile_took(change->profile, function, edge));
    }
    rts_findings_add_ambients(findings, change);
}
