/*
 * A test that `safe` leaves out goes from pair to pair of the walk, so each edge that it took has an image in the
 * version, and so has each access and term. Inert edges have none: they follow from the edge that leads to them.
 * Where an image is not unique, as when two branches of the version share what was one, the test is given up.
 */
#include "techniques/compare/carry.h"

#include "techniques/compare/reach.h"
#include "techniques/compare/walk.h"

typedef struct {
    const RtsChange *change;
    const guint *counterparts;
    RtsTestSet *lost;                /* the parent's tests that cannot be carried */
    guint *edges, *accesses, *terms; /* images, by number in the program; RTS_NONE if there is none */
    RtsProfile *profile;
    GHashTable *carried; /* from a set of the parent's profile to that of the commit's */
} Carrier;

/* One function in both. */
typedef struct {
    const RtsFunction *old, *new;
    guint *nodes; /* for each old node: the new one, RTS_NONE, or SEVERAL */
} Pairing;

#define SEVERAL (RTS_NONE - 1)

static guint *images_new(guint count)
{
    return memset(g_new(guint, count + 1), 0xff, count * sizeof(guint));
}

static void map_range(guint *images, guint old, guint new, guint count)
{
    for (guint i = 0; i < count; i++)
        images[old + i] = new + i;
}

static void lose_edge(const Carrier *carrier, const RtsFunction *function, guint edge)
{
    rts_test_set_add_all(carrier->lost, rts_profile_took(carrier->change->profile, function, edge));
}

/* Returns FALSE if the two nodes, though equal, are not probed alike. */
static gboolean map_facts(const Carrier *carrier, const Pairing *pairing, guint old_node)
{
    const RtsGraph *base = pairing->old->graph, *version = pairing->new->graph;
    const RtsNode *old = RTS_NODE(base, old_node), *new = RTS_NODE(version, pairing->nodes[old_node]);
    guint count = 0, new_count = 0;
    const RtsAccess *accesses = rts_node_accesses(base, old_node, &count);
    const RtsAccess *new_accesses = rts_node_accesses(version, pairing->nodes[old_node], &new_count);
    if (count != new_count || old->blind != new->blind || (old->term == RTS_NONE) != (new->term == RTS_NONE))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        if (accesses[i].flags != new_accesses[i].flags)
            return FALSE;
        carrier->accesses[pairing->old->first_access + (guint)(&accesses[i] - RTS_ACCESS(base, 0))] =
            pairing->new->first_access + (guint)(&new_accesses[i] - RTS_ACCESS(version, 0));
    }
    if (old->term == RTS_NONE)
        return TRUE;
    const RtsTerm *terms = RTS_TERM(base, old->term), *new_terms = RTS_TERM(version, new->term);
    for (guint i = 0; i < terms->size; i++)
        if (terms[i].size != new_terms[i].size ||
            rts_term_is_dispensable(&terms[i]) != rts_term_is_dispensable(&new_terms[i]))
            return FALSE;
    map_range(carrier->terms, pairing->old->first_term + old->term, pairing->new->first_term + new->term, terms->size);
    return TRUE;
}

/* The edge out of the inert node that an edge leads to, or RTS_NONE. */
static guint next_inert_edge(const RtsGraph *graph, guint edge)
{
    const RtsNode *node = RTS_NODE(graph, RTS_EDGE(graph, edge)->to);
    return node->kind == RTS_NODE_INERT ? node->first_edge : RTS_NONE;
}

/* Whether the inert nodes after an edge read something, as the initialiser of an unused variable may. */
static gboolean reads_inertly(const RtsGraph *graph, guint edge)
{
    for (guint hops = 0; hops < graph->nodes->len && (edge = next_inert_edge(graph, edge)) != RTS_NONE; hops++) {
        guint count = 0;
        for (const RtsAccess *access = rts_node_accesses(graph, RTS_EDGE(graph, edge)->from, &count); count > 0;
             count--, access++)
            if (access->flags & RTS_ACCESS_READ)
                return TRUE;
    }
    return FALSE;
}

static gboolean has_computed_goto(const RtsGraph *graph)
{
    return graph->nodes->len > RTS_EXIT + 1 && RTS_NODE(graph, RTS_EXIT + 1)->kind == RTS_NODE_SWITCH &&
           RTS_NODE(graph, RTS_EXIT + 1)->hash == rts_hash_number(0, RTS_NODE_SWITCH);
}

static void map_edges(const Carrier *carrier, const Pairing *pairing)
{
    const RtsGraph *base = pairing->old->graph;
    g_autoptr(RtsEdgePairs) pairs = rts_edge_pairs_new(base, pairing->new->graph);
    g_autofree gboolean *usable = g_new(gboolean, base->nodes->len);
    for (guint node = 0; node < base->nodes->len; node++)
        usable[node] = pairing->nodes[node] < SEVERAL && map_facts(carrier, pairing, node);
    g_autoptr(RtsTestSet) stopped = rts_test_set_new(carrier->change->pool_size);
    for (guint edge = 0; edge < base->edges->len; edge++) {
        const guint from = RTS_EDGE(base, edge)->from, to = RTS_EDGE(base, edge)->to,
                    next = next_inert_edge(base, edge);
        if (next != RTS_NONE) { /* a test may end in an inert node that registers its case */
            rts_test_set_clear(stopped);
            rts_test_set_add_all(stopped, rts_profile_took(carrier->change->profile, pairing->old, edge));
            rts_test_set_remove_all(stopped, rts_profile_took(carrier->change->profile, pairing->old, next));
            rts_test_set_add_all(carrier->lost, stopped);
        } else if (!usable[to] && to != RTS_EXIT) {
            lose_edge(carrier, pairing->old, edge);
        }
        if (RTS_NODE(base, from)->kind == RTS_NODE_INERT)
            continue;
        const GArray *others = usable[from] ? rts_edges_meeting(pairs, edge, pairing->nodes[from]) : NULL;
        if (others != NULL && others->len == 1 && !reads_inertly(pairing->new->graph, g_array_index(others, guint, 0)))
            carrier->edges[pairing->old->first_edge + edge] =
                pairing->new->first_edge + g_array_index(others, guint, 0);
        else
            lose_edge(carrier, pairing->old, edge);
    }
}

static void map_function(const Carrier *carrier, const RtsFunction *old)
{
    const RtsFunction *new = rts_program_find(carrier->change->version, old->key);
    const RtsGraph *base = old->graph;
    if (new != NULL &&new->graph->identity == base->identity) {
        map_range(carrier->edges, old->first_edge, new->first_edge, base->edges->len);
        map_range(carrier->accesses, old->first_access, new->first_access, base->accesses->len);
        map_range(carrier->terms, old->first_term, new->first_term, base->terms->len);
        return;
    }
    /* The edges of a computed goto are marked on other paths to its labels too, so they do not follow from the walk. */
    if (new == NULL || has_computed_goto(base) || has_computed_goto(new->graph)) {
        lose_edge(carrier, old, RTS_ENTRY_EDGE);
        return;
    }
    g_autofree guint *nodes = images_new(base->nodes->len);
    g_autoptr(GArray) pairs = rts_walk_pairs(carrier->change, old);
    for (guint i = 0; i < pairs->len; i++) {
        const RtsNodePair *pair = &g_array_index(pairs, RtsNodePair, i);
        nodes[pair->base] = nodes[pair->base] == RTS_NONE ? pair->version : SEVERAL;
    }
    map_edges(carrier, &(Pairing){old, new, nodes});
}

/* The same tests in the commit's pool, without the lost ones. */
static RtsTestSet *carry_set(const Carrier *carrier, const RtsTestSet *tests)
{
    RtsTestSet *carried = g_hash_table_lookup(carrier->carried, tests);
    if (carried != NULL)
        return carried;
    carried = rts_test_set_new(carrier->profile->untraced->pool_size);
    for (guint test = rts_test_set_next(tests, 0); test < tests->pool_size; test = rts_test_set_next(tests, test + 1))
        if (carrier->counterparts[test] != RTS_NONE && !rts_test_set_contains(carrier->lost, test))
            rts_test_set_add(carried, carrier->counterparts[test]);
    carried = rts_profile_keep(carrier->profile, carried);
    g_hash_table_insert(carrier->carried, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(tests)), carried);
    return carried;
}

/* Returns whether the edge gained a test. */
static gboolean add_to_edge(RtsProfile *profile, guint edge, RtsTestSet *tests)
{
    const RtsTestSet *before = profile->edges->pdata[edge];
    profile->edges->pdata[edge] = rts_profile_unite(profile, profile->edges->pdata[edge], tests);
    return profile->edges->pdata[edge] != before;
}

static void carry_edges(const Carrier *carrier)
{
    const RtsChange *change = carrier->change;
    RtsProfile *profile = carrier->profile;
    RtsTestSet *none = rts_profile_keep(profile, rts_test_set_new(profile->untraced->pool_size));
    for (guint edge = 0; edge < change->version->edge_count; edge++)
        g_ptr_array_add(profile->edges, none);
    for (guint edge = 0; edge < change->base->edge_count; edge++)
        if (carrier->edges[edge] != RTS_NONE)
            add_to_edge(profile, carrier->edges[edge],
                        carry_set(carrier, rts_profile_edge_tests(change->profile, edge)));
    for (guint i = 0; i < change->version->functions->len; i++) {
        const RtsFunction *new = RTS_FUNCTION(change->version, i), *old = rts_program_find(change->base, new->key);
        for (guint edge = 0;
             old != NULL && old->graph->identity != new->graph->identity &&edge < new->graph->edges->len; edge++) {
            RtsTestSet *tests = profile->edges->pdata[new->first_edge + edge];
            for (guint next = next_inert_edge(new->graph, edge);
                 next != RTS_NONE && add_to_edge(profile, new->first_edge + next, tests);)
                next = next_inert_edge(new->graph, next);
        }
    }
}

/* A pair's detail is an access, and a value's is not. */
static gboolean find_image(const Carrier *carrier, const RtsFact *fact, gboolean is_pair, RtsFact *image)
{
    const gboolean has_definition = is_pair && fact->detail != RTS_NONE;
    *image = (RtsFact){(is_pair ? carrier->accesses : carrier->terms)[fact->site],
                       has_definition ? carrier->accesses[fact->detail] : fact->detail, NULL};
    return image->site != RTS_NONE && (!has_definition || image->detail != RTS_NONE);
}

static void lose_facts(const Carrier *carrier, const GArray *facts, gboolean are_pairs)
{
    RtsFact image;
    for (guint i = 0; i < facts->len; i++)
        if (!find_image(carrier, &g_array_index(facts, RtsFact, i), are_pairs, &image))
            rts_test_set_add_all(carrier->lost, g_array_index(facts, RtsFact, i).tests);
}

static void carry_facts(const Carrier *carrier, const GArray *facts, gboolean are_pairs, GArray *carried)
{
    RtsFact image;
    for (guint i = 0; i < facts->len; i++) {
        if (!find_image(carrier, &g_array_index(facts, RtsFact, i), are_pairs, &image))
            continue;
        image.tests = carry_set(carrier, g_array_index(facts, RtsFact, i).tests);
        if (rts_test_set_next(image.tests, 0) < image.tests->pool_size)
            g_array_append_val(carried, image);
    }
    rts_profile_sort_facts(carrier->profile, carried);
}

RtsProfile *rts_profile_carry(const RtsChange *change, const guint *counterparts, RtsTestSet *afresh)
{
    const RtsProfile *parent = change->profile;
    g_autoptr(RtsFindings) safe = rts_technique_analyse("safe", change);
    rts_test_set_add_all(safe->tests, parent->untraced);
    /* A case keeps its verdict when line numbers move, but the framework that prints them sees other values. */
    g_autoptr(GPtrArray) programs = rts_changed_ambients(change, RTS_AMBIENT_WHOLE_RUN);
    for (guint i = 0; i < programs->len; i++)
        rts_profile_add_touching(parent, ((const RtsAmbient *)programs->pdata[i])->path, FALSE, safe->tests);
    g_autofree guint *edges = images_new(change->base->edge_count), *accesses = images_new(change->base->access_count);
    g_autofree guint *terms = images_new(change->base->term_count);
    g_autoptr(GHashTable) carried = g_hash_table_new(NULL, NULL);
    RtsProfile *profile = rts_profile_new(afresh->pool_size);
    const Carrier carrier = {change, counterparts, safe->tests, edges, accesses, terms, profile, carried};
    for (guint i = 0; i < change->base->functions->len; i++)
        map_function(&carrier, RTS_FUNCTION(change->base, i));
    lose_facts(&carrier, parent->pairs, TRUE);
    lose_facts(&carrier, parent->values, FALSE);

    carry_edges(&carrier);
    carry_facts(&carrier, parent->pairs, TRUE, profile->pairs);
    carry_facts(&carrier, parent->values, FALSE, profile->values);
    profile->parts = parent->parts;
    profile->unsure = carry_set(&carrier, parent->unsure);
    profile->crashed = carry_set(&carrier, parent->crashed);
    profile->touches = rts_touches_new();
    const RtsTouches *hosted = parent->touches != NULL ? g_hash_table_lookup(parent->touches, RTS_FOREIGN_HOST) : NULL;
    if (hosted != NULL)
        rts_test_set_add_all(rts_touches_at(profile->touches, RTS_FOREIGN_HOST, afresh->pool_size)->touched,
                             carry_set(&carrier, hosted->touched));
    rts_test_set_fill(afresh);
    for (guint test = 0; test < change->pool_size; test++)
        if (counterparts[test] != RTS_NONE && !rts_test_set_contains(carrier.lost, test))
            rts_test_set_remove(afresh, counterparts[test]);
    return profile;
}
