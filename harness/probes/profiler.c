#include "harness/probes/profiler.h"

#include "core/clock.h"
#include "core/error.h"
#include "harness/probes/layout.h"

typedef struct {
    const RtsProgram *base;
    guint pool_size;
    guint scale;
    GMutex lock;
    RtsTestSet *doubted;
    RtsTestSet **edges;  /* NULL until a test takes the edge */
    RtsHash *signatures; /* of the edges that each test took in the first build */
    GHashTable *facts;   /* from site and detail to RtsTestSet */
} Gathering;

static RtsHash signature_of(guint edge)
{
    const RtsHash mixed = (edge + 1) * 0x9e3779b97f4a7c15U;
    return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
}

/* The first edge from `edge` on that the trace marks, or their number. */
static guint next_edge(const Gathering *gathering, const guint8 *trace, guint edge)
{
    const guint count = gathering->base->edge_count;
    const guint8 *found = edge < count ? memchr(trace + edge, 1, count - edge) : NULL;
    return found != NULL ? (guint)(found - trace) : count;
}

static void read_edges(guint test, guint8 *trace, gboolean faithful, gpointer data)
{
    Gathering *gathering = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gathering->lock);
    const guint count = gathering->base->edge_count, first = next_edge(gathering, trace, 0);
    if (!faithful || first == count)
        rts_test_set_add(gathering->doubted, test);
    for (guint edge = first; edge < count; edge = next_edge(gathering, trace, edge + 1)) {
        if (gathering->edges[edge] == NULL)
            gathering->edges[edge] = rts_test_set_new(gathering->pool_size);
        rts_test_set_add(gathering->edges[edge], test);
    }
    memset(trace, 0, gathering->scale);
}

/* A subject can write anywhere, the trace included. */
static gboolean is_possible(const RtsProgram *base, const RtsTraceFact *fact)
{
    const guint site = fact->site & ~RTS_TERM_SITE;
    if (fact->site & RTS_TERM_SITE)
        return site >= 1 && site <= base->term_count;
    return site >= 1 && site <= base->access_count && fact->detail <= base->access_count;
}

static void read_facts(guint test, guint8 *trace, G_GNUC_UNUSED gboolean faithful, gpointer data)
{
    Gathering *gathering = data;
    RtsHash signature = 0;
    for (guint edge = next_edge(gathering, trace, 0); edge < gathering->base->edge_count;
         edge = next_edge(gathering, trace, edge + 1))
        signature += signature_of(edge);
    RtsTraceTable *table = rts_trace_table(trace, gathering->scale);
    const RtsTraceFact *facts = rts_trace_facts(table, gathering->scale);
    const guint count = MIN(table->count, rts_trace_capacity(gathering->scale));
    gboolean sure = !table->incomplete && signature == gathering->signatures[test];

    g_mutex_lock(&gathering->lock);
    for (guint i = 0; i < count && sure; i++)
        sure = is_possible(gathering->base, &facts[i]);
    for (guint i = 0; i < count && sure; i++) {
        const gpointer key = RTS_HASH_KEY((guint64)facts[i].site << 32 | facts[i].detail);
        RtsTestSet *tests = g_hash_table_lookup(gathering->facts, key);
        if (tests == NULL)
            g_hash_table_insert(gathering->facts, key, tests = rts_test_set_new(gathering->pool_size));
        rts_test_set_add(tests, test);
    }
    if (!sure)
        rts_test_set_add(gathering->doubted, test);
    g_mutex_unlock(&gathering->lock);
    memset(trace, 0, (gsize)((const guint8 *)(facts + count) - trace));
}

static guint find_scale(const RtsProgram *base)
{
    const guint least = MAX(base->edge_count, (base->access_count + base->term_count) / 2);
    guint scale = RTS_LEAST_SCALE;
    while (scale < least && scale <= RTS_GREATEST_SCALE)
        scale *= 2;
    return scale;
}

RtsBuild *rts_profile_build(const RtsBuilder *builder, const RtsParsedBase *parsed_base, const RtsProgram *base,
                            RtsProfileParts parts, GError **error)
{
    if (find_scale(base) > RTS_GREATEST_SCALE) {
        rts_fail(error, RTS_ERROR_INPUT, "the program is too large: the limit is %d edges", RTS_GREATEST_SCALE);
        return NULL;
    }
    const double start = rts_thread_seconds();
    RtsBuild *probed = rts_probed_build(builder, parsed_base, parts, find_scale(base), error);
    if (probed != NULL)
        probed->seconds += rts_thread_seconds() - start;
    else if (parts != RTS_PROFILE_EDGES)
        g_prefix_error(error, "dataflow and safe-fine cannot be used, but the other techniques can: ");
    return probed;
}

static gboolean gather(Gathering *gathering, const RtsProfiler *profiler, gboolean with_facts, GError **error)
{
    gathering->scale = find_scale(profiler->base);
    const RtsTraceShape shape = rts_trace_shape(gathering->scale, with_facts);
    return rts_runner_trace(profiler->runner, profiler->probed, &shape, with_facts ? read_facts : read_edges, gathering,
                            error);
}

gboolean rts_profile_add_edges(RtsProfile *profile, const RtsProfiler *profiler, GError **error)
{
    const guint pool_size = profile->untraced->pool_size;
    g_autofree RtsTestSet **edges = g_new0(RtsTestSet *, profiler->base->edge_count);
    Gathering gathering = {profiler->base, pool_size, .doubted = rts_test_set_new(pool_size), .edges = edges};
    const gboolean gathered = gather(&gathering, profiler, FALSE, error);
    for (guint i = 0; i < profiler->base->edge_count; i++)
        g_ptr_array_add(profile->edges,
                        rts_profile_keep(profile, edges[i] != NULL ? edges[i] : rts_test_set_new(pool_size)));
    profile->untraced = rts_profile_keep(profile, gathering.doubted);
    profile->parts |= RTS_PROFILE_EDGES;
    return gathered;
}

/* A call that is a statement of its own does not use its result, though the hooks cannot tell. */
static gboolean is_discarded_result(const RtsProgram *base, guint use, guint definition)
{
    const RtsFunction *caller = rts_program_access_owner(base, use);
    const RtsGraph *graph = caller->graph;
    const RtsAccess *call = RTS_ACCESS(graph, use - caller->first_access);
    if (!(call->flags & RTS_ACCESS_CALL) || definition == RTS_NONE)
        return FALSE;
    const RtsAccess *last = call; /* the outermost call is the node's last access */
    while (last + 1 < RTS_ACCESS(graph, graph->accesses->len) && last[1].node == call->node)
        last++;
    const gboolean same_callee = last->variable == rts_program_access_owner(base, definition)->symbol;
    return (last->flags & RTS_ACCESS_DISCARDS) && (last == call || (same_callee && call->variable != last->variable));
}

static int compare_facts(gconstpointer left, gconstpointer right)
{
    const RtsFact *a = left, *b = right;
    if (a->site != b->site)
        return a->site < b->site ? -1 : 1;
    return (a->detail > b->detail) - (a->detail < b->detail);
}

static void keep_facts(RtsProfile *profile, const RtsProgram *base, GHashTable *facts)
{
    GHashTableIter iterator;
    gpointer key = NULL, tests = NULL;
    for (g_hash_table_iter_init(&iterator, facts); g_hash_table_iter_next(&iterator, &key, &tests);) {
        const guint site = (guint)(GPOINTER_TO_SIZE(key) >> 32), detail = (guint)GPOINTER_TO_SIZE(key);
        const gboolean is_value = (site & RTS_TERM_SITE) != 0;
        RtsFact fact = {(site & ~RTS_TERM_SITE) - 1, is_value ? detail : detail - 1, NULL};
        if (!is_value && is_discarded_result(base, fact.site, fact.detail)) {
            rts_test_set_free(tests);
            continue;
        }
        fact.tests = rts_profile_keep(profile, tests);
        g_array_append_val(is_value ? profile->values : profile->pairs, fact);
    }
    g_array_sort(profile->pairs, compare_facts);
    g_array_sort(profile->values, compare_facts);
}

static guint hash_key(gconstpointer key)
{
    return (guint)(GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15U >> 32);
}

gboolean rts_profile_add_facts(RtsProfile *profile, const RtsProfiler *profiler, GError **error)
{
    const guint pool_size = profile->untraced->pool_size;
    g_autofree RtsHash *signatures = g_new0(RtsHash, pool_size);
    for (guint edge = 0; edge < profile->edges->len; edge++) {
        const RtsTestSet *tests = profile->edges->pdata[edge];
        for (guint test = rts_test_set_next(tests, 0); test < pool_size; test = rts_test_set_next(tests, test + 1))
            signatures[test] += signature_of(edge);
    }
    g_autoptr(GHashTable) facts = g_hash_table_new(hash_key, NULL);
    Gathering gathering = {profiler->base, pool_size, .doubted = rts_test_set_copy(profile->untraced),
                           .signatures = signatures, .facts = facts};
    const gboolean gathered = gather(&gathering, profiler, TRUE, error);
    keep_facts(profile, profiler->base, facts);
    profile->unsure = rts_profile_keep(profile, gathering.doubted);
    profile->parts = RTS_PROFILE_ALL;
    return gathered;
}
