/*
 * The walk visits pairs of equal nodes, one of each graph, starting at the entries. A test that takes only edges from
 * pair to pair runs the same code in the version, so the others are those that took an edge to an unequal pair.
 */
#include "techniques/compare/walk.h"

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

/* A graph's edges by node, kind and value, so that a case of a long switch is found at once. */
typedef struct {
    const RtsGraph *graph;
    GPtrArray *sorted;
} Edges;

struct RtsEdgePairs {
    Edges base, version;
    GArray *found;
};

static int compare_edges(const RtsEdge *a, const RtsEdge *b)
{
    if (a->from != b->from || a->kind != b->kind)
        return (a->from != b->from ? a->from < b->from : a->kind < b->kind) ? -1 : 1;
    return (a->low > b->high) - (a->high < b->low);
}

static int compare_edge_pointers(gconstpointer a, gconstpointer b)
{
    return compare_edges(*(const RtsEdge *const *)a, *(const RtsEdge *const *)b);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return (*(const guint *)a > *(const guint *)b) - (*(const guint *)a < *(const guint *)b);
}

static Edges sort_edges(const RtsGraph *graph)
{
    const Edges edges = {graph, g_ptr_array_sized_new(graph->edges->len)};
    for (guint i = 0; i < graph->edges->len; i++)
        g_ptr_array_add(edges.sorted, RTS_EDGE(graph, i));
    g_ptr_array_sort(edges.sorted, compare_edge_pointers);
    return edges;
}

RtsEdgePairs *rts_edge_pairs_new(const RtsGraph *base, const RtsGraph *version)
{
    const RtsEdgePairs pairs = {sort_edges(base), sort_edges(version), g_array_new(FALSE, FALSE, sizeof(guint))};
    return g_memdup2(&pairs, sizeof pairs);
}

void rts_edge_pairs_free(RtsEdgePairs *pairs)
{
    g_ptr_array_unref(pairs->base.sorted);
    g_ptr_array_unref(pairs->version.sorted);
    g_array_unref(pairs->found);
    g_free(pairs);
}

/* The one of this rank among the edges that have the wanted one's node and kind and share a value with it; or NULL. */
static const RtsEdge *find_edge(Edges edges, const RtsEdge *wanted, guint rank)
{
    guint low = 0, high = edges.sorted->len;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (compare_edges(edges.sorted->pdata[middle], wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const RtsEdge *found = low + rank < edges.sorted->len ? edges.sorted->pdata[low + rank] : NULL;
    return found != NULL && compare_edges(found, wanted) == 0 ? found : NULL;
}

/* Whether one case of the node takes all values that the edge does. */
static gboolean has_case_for(Edges edges, guint node, const RtsEdge *edge)
{
    const RtsEdge *found = find_edge(edges, &(RtsEdge){edge->low, edge->high, RTS_EDGE_CASE, node, 0, 0}, 0);
    return found != NULL && found->low <= edge->low && edge->high <= found->high;
}

static void add_meeting(const RtsEdgePairs *pairs, const RtsEdge *old, RtsEdge wanted)
{
    const RtsEdge *edge = NULL;
    for (guint rank = 0; (edge = find_edge(pairs->version, &wanted, rank)) != NULL; rank++) {
        const guint number = (guint)(edge - RTS_EDGE(pairs->version.graph, 0));
        if (old->kind != RTS_EDGE_DEFAULT || edge->kind != RTS_EDGE_CASE || !has_case_for(pairs->base, old->from, edge))
            g_array_append_val(pairs->found, number);
    }
}

const GArray *rts_edges_meeting(const RtsEdgePairs *pairs, guint base_edge, guint version_node)
{
    const RtsEdge *old = RTS_EDGE(pairs->base.graph, base_edge);
    g_array_set_size(pairs->found, 0);
    add_meeting(pairs, old, (RtsEdge){old->low, old->high, old->kind, version_node, 0, 0});
    if (old->kind == RTS_EDGE_DEFAULT)
        add_meeting(pairs, old, (RtsEdge){G_MININT64, G_MAXINT64, RTS_EDGE_CASE, version_node, 0, 0});
    else if (old->kind == RTS_EDGE_CASE && !has_case_for(pairs->version, version_node, old))
        add_meeting(pairs, old, (RtsEdge){0, 0, RTS_EDGE_DEFAULT, version_node, 0, 0});
    g_array_sort(pairs->found, compare_numbers);
    return pairs->found;
}

typedef struct {
    const RtsGraph *base, *version;
    const RtsEdgePairs *edges;
    GHashTable *visited; /* pairs, since one node may meet several */
    GArray *pending;     /* RtsNodePair */
} Walk;

/* Returns whether the edge is harmless, in which case the walk goes on after it. */
static gboolean follow(const Walk *walk, guint edge, guint version_node)
{
    const guint target = rts_graph_target(walk->base, edge);
    const GArray *others = rts_edges_meeting(walk->edges, edge, version_node);
    for (guint i = 0; i < others->len; i++) {
        const RtsNodePair pair = {target, rts_graph_target(walk->version, g_array_index(others, guint, i))};
        if (RTS_NODE(walk->base, pair.base)->hash != RTS_NODE(walk->version, pair.version)->hash)
            return FALSE;
        if (g_hash_table_add(walk->visited, RTS_HASH_KEY(rts_hash_number(pair.base, pair.version))))
            g_array_append_val(walk->pending, pair);
    }
    return others->len > 0;
}

static int compare_dangers(gconstpointer left, gconstpointer right)
{
    const RtsDanger *a = left, *b = right;
    return (a->edge > b->edge) - (a->edge < b->edge);
}

/* Fills `pending` with the pairs that it visits. */
static GArray *walk_graphs(const RtsChange *change, const RtsFunction *function, GArray *pending)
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
    g_autofree gboolean *dangerous = g_new0(gboolean, base->edges->len);
    g_autoptr(RtsEdgePairs) edges = rts_edge_pairs_new(base, version);
    const Walk walk = {base, version, edges, visited, pending};
    const char *reason = rts_graph_is_opaque(base) || rts_graph_is_opaque(version)
                             ? "the function changed, and was not understood statement by statement"
                             : "the code that runs here, or a declaration that it uses, changed";
    g_array_append_val(pending, ((RtsNodePair){RTS_ENTRY, RTS_ENTRY}));
    for (guint i = 0; i < pending->len; i++) {
        const RtsNodePair pair = g_array_index(pending, RtsNodePair, i);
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

GArray *rts_walk(const RtsChange *change, const RtsFunction *function)
{
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(RtsNodePair));
    return walk_graphs(change, function, pairs);
}

GArray *rts_walk_pairs(const RtsChange *change, const RtsFunction *function)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(RtsNodePair));
    g_array_unref(walk_graphs(change, function, pairs));
    return pairs;
}
