#include "techniques/compare/walk.h"

typedef struct {
    guint base, version;
} Pair;

const RtsGraph *rts_version_graph(const RtsChange *change, const RtsFunction *function)
{
    const RtsFunction *counterpart = rts_program_find(change->version, function->key);
    return counterpart != NULL ? counterpart->graph : NULL;
}

gboolean rts_edge_is_idle(const RtsChange *change, const RtsFunction *function, guint edge)
{
    return RTS_EDGE(function->graph, edge)->kind == RTS_EDGE_ASIDE &&
           rts_test_set_count(rts_profile_took(change->profile, function, edge)) == 0;
}

/* Whether one case of the node takes all values that the edge does. */
static gboolean has_case_for(const RtsGraph *graph, guint node, const RtsEdge *wanted)
{
    for (guint i = RTS_NODE(graph, node)->first_edge; i != RTS_NONE; i = RTS_EDGE(graph, i)->next) {
        const RtsEdge *edge = RTS_EDGE(graph, i);
        if (edge->kind == RTS_EDGE_CASE && edge->low <= wanted->low && wanted->high <= edge->high)
            return TRUE;
    }
    return FALSE;
}

gboolean rts_edges_meet(const RtsGraph *base, guint base_edge, const RtsGraph *version, guint version_edge)
{
    const RtsEdge *old = RTS_EDGE(base, base_edge), *new = RTS_EDGE(version, version_edge);
    if (old->kind == RTS_EDGE_CASE && new->kind == RTS_EDGE_DEFAULT)
        return !has_case_for(version, new->from, old);
    if (old->kind == RTS_EDGE_DEFAULT && new->kind == RTS_EDGE_CASE)
        return !has_case_for(base, old->from, new);
    return old->kind == new->kind && old->low <= new->high &&new->low <= old->high;
}

typedef struct {
    const RtsGraph *base, *version;
    GHashTable *visited; /* pairs, since one node may meet several */
    GArray *pending;     /* Pair */
} Walk;

/* Returns whether the edge is harmless, in which case the walk goes on after it. */
static gboolean follow(const Walk *walk, guint edge, guint version_node)
{
    gboolean met = FALSE;
    const guint target = rts_graph_target(walk->base, edge);
    const RtsGraph *version = walk->version;
    for (guint other = RTS_NODE(version, version_node)->first_edge; other != RTS_NONE;
         other = RTS_EDGE(version, other)->next) {
        if (!rts_edges_meet(walk->base, edge, version, other))
            continue;
        const Pair pair = {target, rts_graph_target(version, other)};
        if (RTS_NODE(walk->base, pair.base)->hash != RTS_NODE(version, pair.version)->hash)
            return FALSE;
        if (g_hash_table_add(walk->visited, RTS_HASH_KEY(rts_hash_number(pair.base, pair.version))))
            g_array_append_val(walk->pending, pair);
        met = TRUE;
    }
    return met;
}

static int compare_dangers(gconstpointer left, gconstpointer right)
{
    const RtsDanger *a = left, *b = right;
    return (a->edge > b->edge) - (a->edge < b->edge);
}

GArray *rts_walk(const RtsChange *change, const RtsFunction *function)
{
    GArray *dangers = g_array_new(FALSE, FALSE, sizeof(RtsDanger));
    const RtsGraph *base = function->graph, *version = rts_version_graph(change, function);
    if (version != NULL && version->identity == base->identity)
        return dangers;
    if (version == NULL || RTS_NODE(base, RTS_ENTRY)->hash != RTS_NODE(version, RTS_ENTRY)->hash) {
        const RtsDanger danger = {RTS_ENTRY_EDGE, RTS_ENTRY,
                                  version == NULL
                                      ? "the function is gone"
                                      : "the function's header, a type in it or its compiler flags changed"};
        return g_array_append_val(dangers, danger);
    }
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pair));
    g_autofree gboolean *dangerous = g_new0(gboolean, base->edges->len);
    const Walk walk = {base, version, visited, pending};
    const char *reason = rts_graph_is_opaque(base) || rts_graph_is_opaque(version)
                             ? "the function changed, and was not understood statement by statement"
                             : "the code that runs here, or a declaration that it uses, changed";
    g_array_append_val(pending, ((Pair){RTS_ENTRY, RTS_ENTRY}));
    for (guint i = 0; i < pending->len; i++) {
        const Pair pair = g_array_index(pending, Pair, i);
        for (guint edge = RTS_NODE(base, pair.base)->first_edge; edge != RTS_NONE; edge = RTS_EDGE(base, edge)->next) {
            if (!dangerous[edge] && !rts_edge_is_idle(change, function, edge) && !follow(&walk, edge, pair.version)) {
                dangerous[edge] = TRUE;
                g_array_append_val(dangers, ((RtsDanger){edge, rts_graph_target(base, edge), reason}));
            }
        }
    }
    g_array_sort(dangers, compare_dangers);
    return dangers;
}
