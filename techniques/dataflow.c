/*
 * The paper's dataflow technique (section 3.2.3): the tests that exercised a definition-use pair that is deleted, or
 * whose definition or use lies in a changed node. A pair between unchanged nodes is deleted if the version has no path
 * from one to the other that leaves the variable alone.
 */
#include "techniques/compare/match.h"
#include "techniques/compare/reach.h"

/* A pair between unchanged nodes, on a variable that a change may write anew. */
typedef struct {
    RtsHash variable;
    gboolean local;
    RtsSite definition, use;
    const RtsTestSet *tests;
} Suspect;

typedef struct {
    const RtsChange *change;
    RtsMatch **matches; /* by function of the base; NULL where it is the same */
    GHashTable *found;  /* from a changed RtsNode to the tests of its pairs */
    RtsReach *base_reach, *version_reach;
    GHashTable *variables; /* those whose pairs a change may delete */
    GArray *suspects;
} Analysis;

static const RtsMatch *match_of(const Analysis *analysis, const RtsFunction *function)
{
    return analysis->matches[function - RTS_FUNCTION(analysis->change->base, 0)];
}

static const RtsAccess *locate(const Analysis *analysis, guint access, RtsSite *site)
{
    site->function = rts_program_access_owner(analysis->change->base, access);
    const RtsAccess *found = RTS_ACCESS(site->function->graph, access - site->function->first_access);
    site->node = found->node;
    return found;
}

/* Returns whether the site is changed. */
static gboolean add_if_changed(const Analysis *analysis, RtsSite site, const RtsTestSet *tests)
{
    const RtsMatch *match = match_of(analysis, site.function);
    if (match == NULL || !rts_match_node_changed(match, site.node))
        return FALSE;
    RtsNode *node = RTS_NODE(site.function->graph, site.node);
    if (!g_hash_table_contains(analysis->found, node))
        g_hash_table_insert(analysis->found, node, rts_test_set_new(tests->pool_size));
    rts_test_set_add_all(g_hash_table_lookup(analysis->found, node), tests);
    return TRUE;
}

/* With the same edges, only changed nodes can cut a path; with others, any node can. */
static void find_variables(const Analysis *analysis, const RtsFunction *function, const RtsMatch *match)
{
    const RtsFunction *counterpart = rts_program_find(analysis->change->version, function->key);
    if (counterpart == NULL)
        return;
    const GArray *old = match->base->edges, *new = match->version->edges;
    const gboolean same_edges = old->len == new->len && match->base->nodes->len ==
                                                            match->version->nodes->len &&memcmp(
                                                                old->data, new->data, old->len * sizeof(RtsEdge)) == 0;
    for (guint node = 0; node < match->version->nodes->len; node++)
        if (!same_edges || RTS_NODE(match->base, node)->hash != RTS_NODE(match->version, node)->hash)
            rts_reach_add_written(analysis->version_reach, counterpart, node, analysis->variables);
    /* A deleted call or a new jump can also part a global's definition from its uses. */
    for (guint node = 0; node < match->base->nodes->len; node++)
        if (!same_edges || rts_match_node_changed(match, node))
            rts_reach_add_written(analysis->base_reach, function, node, analysis->variables);
    for (guint i = 0; !same_edges && i < match->base->accesses->len; i++)
        if (RTS_ACCESS(match->base, i)->flags & RTS_ACCESS_READ)
            g_hash_table_add(analysis->variables, RTS_HASH_KEY(RTS_ACCESS(match->base, i)->variable));
}

static const RtsFunction *find_main(const RtsProgram *program)
{
    for (guint i = 0; i < program->functions->len; i++)
        if (g_str_equal(RTS_FUNCTION(program, i)->name, "main"))
            return RTS_FUNCTION(program, i);
    return NULL;
}

static void read_pair(const Analysis *analysis, const RtsFact *pair, const RtsFunction *main_function)
{
    /* What no node wrote is a global's initial value, defined where the program starts. */
    Suspect suspect = {.definition = {main_function, RTS_ENTRY}, .tests = pair->tests};
    const RtsAccess *use = locate(analysis, pair->site, &suspect.use);
    const RtsAccess *definition = pair->detail != RTS_NONE ? locate(analysis, pair->detail, &suspect.definition) : NULL;
    const gboolean use_changed = add_if_changed(analysis, suspect.use, pair->tests);
    if ((definition != NULL && add_if_changed(analysis, suspect.definition, pair->tests)) || use_changed)
        return;
    const gboolean is_parameter = definition != NULL && (definition->flags & RTS_ACCESS_CALL);
    const RtsAccess *named = definition != NULL && !is_parameter && definition->variable != 0 ? definition : use;
    suspect.variable = named->variable;
    suspect.local = (named->flags & RTS_ACCESS_LOCAL) != 0;
    if (suspect.local && (is_parameter || definition == NULL))
        suspect.definition = (RtsSite){suspect.use.function, RTS_ENTRY};
    if (suspect.variable != 0 && !(use->flags & RTS_ACCESS_CALL) && suspect.definition.function != NULL &&
        g_hash_table_contains(analysis->variables, RTS_HASH_KEY(suspect.variable)))
        g_array_append_val(analysis->suspects, suspect);
}

static int compare_suspects(gconstpointer left, gconstpointer right)
{
    const Suspect *a = left, *b = right;
    if (a->variable != b->variable)
        return a->variable < b->variable ? -1 : 1;
    if (a->definition.function != b->definition.function)
        return a->definition.function < b->definition.function ? -1 : 1;
    return (a->definition.node > b->definition.node) - (a->definition.node < b->definition.node);
}

/* Its function is NULL if the version has no such node. */
static RtsSite in_version(const Analysis *analysis, RtsSite site)
{
    const RtsMatch *match = match_of(analysis, site.function);
    const guint node = match != NULL ? match->counterparts[site.node] : site.node;
    return (RtsSite){node != RTS_NONE ? rts_program_find(analysis->change->version, site.function->key) : NULL, node};
}

/* The base's own paths are searched too, since a pair made by a call through a pointer or a longjmp has none. */
static void find_deleted(const Analysis *analysis, RtsFindings *findings)
{
    g_array_sort(analysis->suspects, compare_suspects);
    const Suspect *searched = NULL, *searched_in_base = NULL;
    for (guint i = 0; i < analysis->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(analysis->suspects, Suspect, i);
        const RtsSite definition = in_version(analysis, suspect->definition), use = in_version(analysis, suspect->use);
        if (definition.function == NULL || use.function == NULL)
            continue;
        if (searched == NULL || compare_suspects(searched, suspect) != 0)
            rts_reach_from(analysis->version_reach, definition.function, definition.node, suspect->variable,
                           suspect->local);
        searched = suspect;
        if (rts_reach_includes(analysis->version_reach, use.function, use.node))
            continue;
        if (searched_in_base == NULL || compare_suspects(searched_in_base, suspect) != 0)
            rts_reach_from(analysis->base_reach, suspect->definition.function, suspect->definition.node,
                           suspect->variable, suspect->local);
        searched_in_base = suspect;
        if (rts_reach_includes(analysis->base_reach, suspect->use.function, suspect->use.node))
            rts_findings_add(findings, suspect->use.function, suspect->use.node,
                             "a definition no longer reaches this use", suspect->tests);
    }
}

/* Where pairs are not known, the tests through a changed edge stand in for them. */
static void report_function(const Analysis *analysis, const RtsFunction *function, RtsFindings *findings)
{
    const RtsProfile *profile = analysis->change->profile;
    const RtsMatch *match = match_of(analysis, function);
    const RtsGraph *graph = function->graph;
    for (guint node = 0; node < graph->nodes->len; node++) {
        const RtsTestSet *tests = g_hash_table_lookup(analysis->found, RTS_NODE(graph, node));
        if (tests != NULL)
            rts_findings_add(findings, function, node, "a definition or use here changed", tests);
    }
    const gboolean opaque = match->version != NULL && rts_graph_is_opaque(match->version);
    for (guint edge = 0; edge < graph->edges->len; edge++) {
        if (!rts_match_edge_changed(match, edge))
            continue;
        const guint node = rts_graph_target(graph, edge);
        g_autoptr(RtsTestSet) tests = rts_test_set_copy(rts_profile_took(profile, function, edge));
        if (!opaque && !(RTS_NODE(graph, node)->blind && rts_match_node_changed(match, node)))
            rts_test_set_intersect(tests, tests, profile->unsure);
        if (rts_test_set_count(tests) > 0)
            rts_findings_add(findings, function, node,
                             "a changed edge leads here, and these tests' pairs are not known", tests);
    }
}

static void find_pairs(const RtsChange *change, RtsFindings *findings)
{
    const RtsProgram *base = change->base;
    g_autofree RtsMatch **matches = g_new(RtsMatch *, base->functions->len);
    g_autoptr(GHashTable) found = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    g_autoptr(RtsReach) base_reach = rts_reach_new(base), version_reach = rts_reach_new(change->version);
    const Analysis analysis = {change, matches, found, base_reach, version_reach, variables, suspects};
    for (guint i = 0; i < base->functions->len; i++) {
        matches[i] = rts_match(change, RTS_FUNCTION(base, i));
        if (matches[i] != NULL)
            find_variables(&analysis, RTS_FUNCTION(base, i), matches[i]);
    }
    const RtsFunction *main_function = find_main(base);
    for (guint i = 0; i < change->profile->pairs->len; i++)
        read_pair(&analysis, &g_array_index(change->profile->pairs, RtsFact, i), main_function);
    find_deleted(&analysis, findings);
    for (guint i = 0; i < base->functions->len; i++) {
        if (matches[i] != NULL)
            report_function(&analysis, RTS_FUNCTION(base, i), findings);
        g_clear_pointer(&matches[i], rts_match_free);
    }
    rts_findings_add_ambients(findings, change);
}

const RtsTechnique rts_dataflow = {
    .name = "dataflow",
    .summary = "the tests that exercise a changed or deleted definition-use pair",
    .needs = RTS_PROFILE_EDGES | RTS_PROFILE_PAIRS,
    .analyse = find_pairs,
};
