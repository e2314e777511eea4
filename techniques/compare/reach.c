/*
 * A search forward from a definition. It enters callees, and returns to all callers only from where it started. A call
 * stops it if every path through the callee writes the variable.
 */
#include "techniques/compare/reach.h"

/* How a search came to a node. Only one that started in a function, or returned to it, may return from it. */
typedef enum { CALLED = 1, RETURNING = 2, RETURNED = 4 } Arrival;

typedef struct {
    RtsSite site;
    Arrival arrival;
} Visit;

struct RtsReach {
    const RtsProgram *program;
    GHashTable *by_symbol; /* RtsFunction */
    GHashTable *callers;   /* from a symbol to an array of RtsSite; made when first needed */
    GHashTable *arrivals;  /* from a node to its Arrival bits */
    RtsHash variable;
    GHashTable *passable; /* for the variable: from a function to whether a path through it leaves it alone */
};

const RtsAccess *rts_node_accesses(const RtsGraph *graph, guint node, guint *count)
{
    guint low = 0, high = graph->accesses->len;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (RTS_ACCESS(graph, middle)->node < node)
            low = middle + 1;
        else
            high = middle;
    }
    for (*count = 0; low + *count < graph->accesses->len && RTS_ACCESS(graph, low + *count)->node == node;)
        ++*count;
    return *count > 0 ? RTS_ACCESS(graph, low) : NULL;
}

RtsReach *rts_reach_new(const RtsProgram *program)
{
    RtsReach *reach = g_new0(RtsReach, 1);
    reach->program = program;
    reach->by_symbol = g_hash_table_new(NULL, NULL);
    reach->arrivals = g_hash_table_new(NULL, NULL);
    reach->passable = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < program->functions->len; i++)
        g_hash_table_insert(reach->by_symbol, RTS_HASH_KEY(RTS_FUNCTION(program, i)->symbol), RTS_FUNCTION(program, i));
    return reach;
}

void rts_reach_free(RtsReach *reach)
{
    g_hash_table_unref(reach->by_symbol);
    g_clear_pointer(&reach->callers, g_hash_table_unref);
    g_hash_table_unref(reach->arrivals);
    g_hash_table_unref(reach->passable);
    g_free(reach);
}

static const RtsFunction *callee_of(const RtsReach *reach, const RtsAccess *access)
{
    return access->flags & RTS_ACCESS_CALL ? g_hash_table_lookup(reach->by_symbol, RTS_HASH_KEY(access->variable))
                                           : NULL;
}

static gboolean surely_writes(const RtsAccess *access)
{
    return (access->flags & RTS_ACCESS_SURE) && (access->flags & RTS_ACCESS_WRITE) && access->variable != 0;
}

static void find_callers(RtsReach *reach)
{
    reach->callers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < reach->program->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(reach->program, i);
        for (guint j = 0; j < function->graph->accesses->len; j++) {
            const RtsAccess *access = RTS_ACCESS(function->graph, j);
            if (callee_of(reach, access) == NULL)
                continue;
            GArray *sites = g_hash_table_lookup(reach->callers, RTS_HASH_KEY(access->variable));
            if (sites == NULL)
                g_hash_table_insert(reach->callers, RTS_HASH_KEY(access->variable),
                                    sites = g_array_new(FALSE, FALSE, sizeof(RtsSite)));
            g_array_append_val(sites, ((RtsSite){function, access->node}));
        }
    }
}

static gboolean is_passable(RtsReach *reach, const RtsFunction *function);

static gboolean kills(RtsReach *reach, RtsSite site, gboolean through_calls)
{
    guint count = 0;
    const RtsAccess *access = rts_node_accesses(site.function->graph, site.node, &count);
    for (; count > 0; count--, access++) {
        const RtsFunction *callee =
            through_calls && (access->flags & RTS_ACCESS_SURE) ? callee_of(reach, access) : NULL;
        if ((surely_writes(access) && access->variable == reach->variable) ||
            (callee != NULL && !is_passable(reach, callee)))
            return TRUE;
    }
    return FALSE;
}

/* Within a recursion the function counts as passable, which can only keep a pair alive. */
static gboolean is_passable(RtsReach *reach, const RtsFunction *function)
{
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(reach->passable, RTS_HASH_KEY(function->key), NULL, &known))
        return GPOINTER_TO_INT(known);
    g_hash_table_insert(reach->passable, RTS_HASH_KEY(function->key), GINT_TO_POINTER(TRUE));
    const RtsGraph *graph = function->graph;
    g_autofree gboolean *seen = g_new0(gboolean, graph->nodes->len);
    g_autofree guint *pending = g_new(guint, graph->nodes->len);
    guint count = 0;
    for (pending[count++] = RTS_ENTRY; count > 0 && !seen[RTS_EXIT];) {
        const guint node = pending[--count];
        if (kills(reach, (RtsSite){function, node}, TRUE))
            continue;
        for (guint edge = RTS_NODE(graph, node)->first_edge; edge != RTS_NONE; edge = RTS_EDGE(graph, edge)->next) {
            const guint next = RTS_EDGE(graph, edge)->to;
            if (!seen[next] && RTS_EDGE(graph, edge)->kind != RTS_EDGE_ASIDE) {
                seen[next] = TRUE;
                pending[count++] = next;
            }
        }
    }
    g_hash_table_insert(reach->passable, RTS_HASH_KEY(function->key), GINT_TO_POINTER(seen[RTS_EXIT]));
    return seen[RTS_EXIT];
}

static void arrive(RtsReach *reach, GArray *pending, RtsSite site, Arrival arrival)
{
    RtsNode *key = RTS_NODE(site.function->graph, site.node);
    const guint before = GPOINTER_TO_UINT(g_hash_table_lookup(reach->arrivals, key));
    if (!(before & arrival)) {
        g_hash_table_insert(reach->arrivals, key, GUINT_TO_POINTER(before | arrival));
        g_array_append_val(pending, ((Visit){site, arrival}));
    }
}

static void leave(RtsReach *reach, GArray *pending, RtsSite site, Arrival arrival)
{
    const RtsGraph *graph = site.function->graph;
    for (guint edge = RTS_NODE(graph, site.node)->first_edge; edge != RTS_NONE; edge = RTS_EDGE(graph, edge)->next)
        arrive(reach, pending, (RtsSite){site.function, RTS_EDGE(graph, edge)->to}, arrival);
}

static void cross_functions(RtsReach *reach, GArray *pending, Visit visit)
{
    guint count = 0;
    const RtsAccess *access = rts_node_accesses(visit.site.function->graph, visit.site.node, &count);
    for (; count > 0; count--, access++)
        if (callee_of(reach, access) != NULL)
            arrive(reach, pending, (RtsSite){callee_of(reach, access), RTS_ENTRY}, CALLED);
    if (visit.site.node != RTS_EXIT || visit.arrival == CALLED)
        return;
    if (reach->callers == NULL)
        find_callers(reach);
    const GArray *sites = g_hash_table_lookup(reach->callers, RTS_HASH_KEY(visit.site.function->symbol));
    for (guint i = 0; sites != NULL && i < sites->len; i++)
        arrive(reach, pending, g_array_index(sites, RtsSite, i), RETURNED);
}

void rts_reach_from(RtsReach *reach, const RtsFunction *function, guint node, RtsHash variable, gboolean local)
{
    g_hash_table_remove_all(reach->arrivals);
    if (variable != reach->variable)
        g_hash_table_remove_all(reach->passable);
    reach->variable = variable;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Visit));
    leave(reach, pending, (RtsSite){function, node}, RETURNING);
    for (guint i = 0; i < pending->len; i++) {
        const Visit visit = g_array_index(pending, Visit, i);
        if (!local)
            cross_functions(reach, pending, visit);
        if (!kills(reach, visit.site, !local && visit.arrival != RETURNED))
            leave(reach, pending, visit.site, visit.arrival == CALLED ? CALLED : RETURNING);
    }
}

gboolean rts_reach_includes(const RtsReach *reach, const RtsFunction *function, guint node)
{
    return g_hash_table_contains(reach->arrivals, RTS_NODE(function->graph, node));
}

static void add_written(const RtsReach *reach, const RtsAccess *access, guint count, gboolean own,
                        GHashTable *variables)
{
    for (; count > 0; count--, access++) {
        if (surely_writes(access) && (own || !(access->flags & RTS_ACCESS_LOCAL)))
            g_hash_table_add(variables, RTS_HASH_KEY(access->variable));
        /* A function's symbol is no variable's, so the same set can mark it as visited. */
        const RtsFunction *callee = access->flags & RTS_ACCESS_SURE ? callee_of(reach, access) : NULL;
        if (callee != NULL && callee->graph->accesses->len > 0 &&
            g_hash_table_add(variables, RTS_HASH_KEY(callee->symbol)))
            add_written(reach, RTS_ACCESS(callee->graph, 0), callee->graph->accesses->len, FALSE, variables);
    }
}

void rts_reach_add_written(const RtsReach *reach, const RtsFunction *function, guint node, GHashTable *variables)
{
    guint count = 0;
    const RtsAccess *accesses = rts_node_accesses(function->graph, node, &count);
    add_written(reach, accesses, count, TRUE, variables);
}
