/*
 * focused: safe-fine's tests first, since no other can reveal the version, and among them the most unusual.
 *
 * A fault that most tests through it would show is found by any order. One that few show needs a rare circumstance. So
 * each thing that the profile knows of the changed nodes (an edge out of one, a definition-use pair, a relation or a
 * value) is worth 1, shared among the candidates that did it. The same sum over all edges of the program stands for
 * what must happen before and after the change, and counts with its fourth root.
 *
 * Tests that did just the same at the change tend to pass or fail together, so the kth of them counts as 1/sqrt(k).
 */
#include <math.h>

#include "techniques/compare/match.h"
#include "techniques/orderings/ordering.h"

typedef struct {
    const RtsTestSet *candidates;
    RtsTestSet *both;
    /* For each test of the pool: */
    double *sums;
    RtsHash *marks; /* equal for tests that did the same; or NULL */
} Shares;

static void share_out(const Shares *shares, const RtsTestSet *tests)
{
    rts_test_set_intersect(shares->both, tests, shares->candidates);
    const double share = 1.0 / MAX(rts_test_set_count(shares->both), 1);
    const RtsHash mark =
        shares->marks != NULL ? rts_hash_bytes(0, shares->both->words, shares->both->word_count * sizeof(guint64)) : 0;
    for (guint word = 0; word < shares->both->word_count; word++) {
        for (guint64 bits = shares->both->words[word]; bits != 0; bits &= bits - 1) {
            const guint test = 64 * word + (guint)__builtin_ctzll(bits);
            shares->sums[test] += share;
            if (shares->marks != NULL)
                shares->marks[test] += mark;
        }
    }
}

static void share_values(const Shares *shares, const RtsProfile *profile, const RtsFunction *function, guint root)
{
    for (guint term = root; root != RTS_NONE && term < root + RTS_TERM(function->graph, root)->size; term++) {
        guint count = 0;
        for (const RtsFact *fact = rts_facts_at(profile->values, function->first_term + term, &count); count > 0;
             count--, fact++)
            share_out(shares, fact->tests);
    }
}

/* Also marks the accesses of the function's changed nodes, by their numbers in the program. */
static void share_function(const Shares *shares, const RtsChange *change, const RtsFunction *function,
                           gboolean *accesses)
{
    g_autoptr(RtsMatch) match = rts_match(change, function);
    if (match == NULL)
        return;
    const RtsGraph *graph = function->graph;
    g_autofree gboolean *changed = g_new0(gboolean, graph->nodes->len);
    for (guint edge = 0; edge < graph->edges->len; edge++)
        if (rts_match_edge_changed(match, edge))
            changed[rts_graph_target(graph, edge)] = TRUE;
    for (guint edge = 0; edge < graph->edges->len; edge++)
        if (changed[RTS_EDGE(graph, edge)->from])
            share_out(shares, rts_profile_took(change->profile, function, edge));
    for (guint node = 0; node < graph->nodes->len; node++)
        if (changed[node])
            share_values(shares, change->profile, function, RTS_NODE(graph, node)->term);
    for (guint i = 0; i < graph->accesses->len; i++)
        accesses[function->first_access + i] = changed[RTS_ACCESS(graph, i)->node];
}

static void share_change(const Shares *shares, const RtsChange *change)
{
    g_autofree gboolean *accesses = g_new0(gboolean, change->base->access_count + 1);
    for (guint i = 0; i < change->base->functions->len; i++)
        share_function(shares, change, RTS_FUNCTION(change->base, i), accesses);
    for (guint i = 0; i < change->profile->pairs->len; i++) {
        const RtsFact *pair = &g_array_index(change->profile->pairs, RtsFact, i);
        if (accesses[pair->site] || (pair->detail != RTS_NONE && accesses[pair->detail]))
            share_out(shares, pair->tests);
    }
}

/* Edges that the same tests take, as in a row of statements, count once. */
static void share_edges(const Shares *shares, const RtsProfile *profile)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint edge = 0; edge < profile->edges->len; edge++)
        if (g_hash_table_add(seen, profile->edges->pdata[edge]))
            share_out(shares, profile->edges->pdata[edge]);
}

/* The tests are in the order of their scores. */
static void discount_repeats(const guint *tests, guint count, RtsHash *marks, double *scores)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < count && scores[tests[i]] > 0; i++) {
        const guint rank = GPOINTER_TO_UINT(g_hash_table_lookup(seen, &marks[tests[i]])) + 1;
        g_hash_table_insert(seen, &marks[tests[i]], GUINT_TO_POINTER(rank));
        scores[tests[i]] /= sqrt(rank);
    }
}

static guint order(const RtsOrderingInput *input, G_GNUC_UNUSED gconstpointer state, guint *tests, guint count)
{
    const RtsChange *change = &input->change;
    g_autoptr(RtsFindings) fine = rts_technique_analyse("safe-fine", change);
    g_autoptr(RtsTestSet) both = rts_test_set_new(change->pool_size);
    g_autofree double *scores = g_new0(double, change->pool_size), *elsewhere = g_new0(double, change->pool_size);
    g_autofree RtsHash *marks = g_new0(RtsHash, change->pool_size);
    share_change(&(Shares){fine->tests, both, scores, marks}, change);
    share_edges(&(Shares){fine->tests, both, elsewhere, NULL}, change->profile);
    const double least = 1e-9; /* for a candidate that a changed file or a lost trace made one */
    for (guint test = 0; test < change->pool_size; test++)
        if (rts_test_set_contains(fine->tests, test))
            scores[test] = (scores[test] + least) * sqrt(sqrt(elsewhere[test] + least));
    rts_tests_sort(tests, count, scores);
    discount_repeats(tests, count, marks, scores);
    rts_tests_sort(tests, count, scores);
    return count;
}

const RtsOrdering rts_focused = {
    .name = "focused",
    .summary = "safe-fine's tests first, and of those the most unusual at the change",
    .needs = RTS_PROFILE_ALL,
    .knows_change = TRUE,
    .order = order,
};
