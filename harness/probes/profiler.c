/*
 * The base is built twice with probes. Edge probes disturb a program least, so edges come from a build that has no
 * others. Pairs and values come from a second one, and are trusted for the tests that take the same edges in it.
 */
#include "harness/probes/profiler.h"

#include "core/clock.h"
#include "core/embed.h"
#include "core/error.h"
#include "harness/frontend/frontend.h"
#include "harness/probes/layout.h"

RTS_EMBED(hooks_object, RTS_BUILD "/harness/probes/runtime/hooks.o");
RTS_EMBED(hooks_header, "harness/probes/runtime/hooks.h");

#define KEPT "__attribute__((used, externally_visible)) const" /* even by -fwhole-program */

typedef struct {
    const RtsBuild *base;
    RtsParsedBase *parsed_base;
    double *seconds; /* for each unit */
} Job;

static gboolean read_unit(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Job *job = data;
    const double start = rts_thread_seconds();
    job->parsed_base->units->pdata[index] =
        rts_unit_read(job->base->units->pdata[index], job->parsed_base->edits->pdata[index], error);
    job->seconds[index] = rts_thread_seconds() - start;
    return job->parsed_base->units->pdata[index] != NULL;
}

RtsParsedBase *rts_parsed_base_new(const RtsBuild *base, gboolean with_probes, RtsJobs jobs, GError **error)
{
    g_autoptr(RtsParsedBase) parsed_base = g_new(RtsParsedBase, 1);
    *parsed_base = (RtsParsedBase){g_ptr_array_new(), g_ptr_array_new(), 0};
    for (guint i = 0; i < base->units->len; i++) {
        g_ptr_array_add(parsed_base->units, NULL);
        g_ptr_array_add(parsed_base->edits, with_probes ? rts_edits_new() : NULL);
    }
    g_autofree double *seconds = g_new(double, base->units->len);
    if (!rts_parallel_for(jobs, base->units->len, read_unit, &(Job){base, parsed_base, seconds}, error))
        return NULL;
    for (guint i = 0; i < base->units->len; i++)
        parsed_base->seconds += seconds[i];
    return g_steal_pointer(&parsed_base);
}

void rts_parsed_base_free(RtsParsedBase *parsed_base)
{
    for (guint i = 0; i < parsed_base->units->len; i++) {
        g_clear_pointer(&parsed_base->units->pdata[i], rts_parsed_unit_free);
        g_clear_pointer(&parsed_base->edits->pdata[i], rts_edits_free);
    }
    g_ptr_array_unref(parsed_base->units);
    g_ptr_array_unref(parsed_base->edits);
    g_free(parsed_base);
}

typedef struct {
    const RtsProgram *base;
    guint pool_size;
    guint scale;
    GMutex lock;
    RtsTestSet *doubted;
    RtsTestSet *marked;  /* with edges: those with a foreign host; with facts: those with an unfinished step */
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
    if (trace[gathering->scale - 1] != 0)
        rts_test_set_add(gathering->marked, test);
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
    if (table->unfinished != 0)
        rts_test_set_add(gathering->marked, test);
    g_mutex_unlock(&gathering->lock);
    memset(trace, 0, (gsize)((const guint8 *)(facts + count) - trace));
}

static guint find_scale(const RtsProgram *base)
{
    const guint least = MAX(base->edge_count + 1, (base->access_count + base->term_count) / 2);
    guint scale = RTS_LEAST_SCALE;
    while (scale < least && scale <= RTS_GREATEST_SCALE)
        scale *= 2;
    return scale;
}

/* The units' texts with probes. Each starts with the hooks' header, and with where its edges, accesses and terms start.
 */
static GPtrArray *write_probes(const GPtrArray *units, const RtsParsedBase *parsed_base, const RtsProgram *base,
                               RtsProfileParts parts)
{
    g_autofree guint8 *dispensable = g_malloc(base->term_count + 1);
    for (guint i = 0; i < base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(base, i);
        for (guint term = 0; term < function->graph->terms->len; term++)
            dispensable[function->first_term + term] = (guint8)rts_term_is_dispensable(RTS_TERM(function->graph, term));
    }
    GPtrArray *texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0, edges = 0, accesses = 0, terms = 0; i < units->len; i++) {
        const RtsParsedUnit *parsed = parsed_base->units->pdata[i];
        GString *text = g_string_new(hooks_header);
        g_string_append_printf(text, KEPT " unsigned __rts_shape[2] = {%u, %d};\n%s", find_scale(base),
                               parts != RTS_PROFILE_EDGES, parsed->defines_main ? KEPT " char __rts_host = 1;\n" : "");
        g_string_append_printf(text, "enum { __rts_e = %lu, __rts_a = %u, __rts_t = %u };\n", RTS_TRACE_ADDRESS + edges,
                               accesses + 1, terms + 1);
        rts_edits_apply(parsed_base->edits->pdata[i], parts, dispensable + terms,
                        ((const RtsUnit *)units->pdata[i])->text, text);
        g_ptr_array_add(texts, g_string_free_to_bytes(text));
        edges += parsed->edge_count;
        accesses += parsed->access_count;
        terms += parsed->term_count;
    }
    return texts;
}

RtsBuild *rts_profile_build(const RtsBuilder *builder, const RtsParsedBase *parsed_base, const RtsProgram *base,
                            RtsProfileParts parts, GError **error)
{
    if (find_scale(base) > RTS_GREATEST_SCALE) {
        rts_fail(error, RTS_ERROR_INPUT, "the program is too large: the limit is %d edges", RTS_GREATEST_SCALE);
        return NULL;
    }
    const double start = rts_thread_seconds();
    g_autoptr(GPtrArray) texts = write_probes(rts_builder_base(builder)->units, parsed_base, base, parts);
    g_autoptr(GBytes) runtime = g_bytes_new_static(hooks_object, (gsize)(hooks_object_end - hooks_object));
    RtsBuild *probed = rts_builder_build_rewritten(builder, texts, runtime, error);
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
    return rts_runner_trace(profiler->runner, profiler->probed, NULL, &shape, with_facts ? read_facts : read_edges,
                            gathering, error);
}

gboolean rts_profile_add_edges(RtsProfile *profile, const RtsProfiler *profiler, GError **error)
{
    const guint pool_size = profile->untraced->pool_size;
    g_autofree RtsTestSet **edges = g_new0(RtsTestSet *, profiler->base->edge_count);
    g_autoptr(RtsTestSet) hosted = rts_test_set_new(pool_size);
    Gathering gathering = {profiler->base, pool_size, .doubted = rts_test_set_new(pool_size), .marked = hosted,
                           .edges = edges};
    const gboolean gathered = gather(&gathering, profiler, FALSE, error);
    if (profile->touches != NULL && rts_test_set_count(hosted) > 0)
        rts_test_set_add_all(rts_touches_at(profile->touches, RTS_FOREIGN_HOST, pool_size)->touched, hosted);
    for (guint i = 0; i < profiler->base->edge_count; i++)
        g_ptr_array_add(profile->edges,
                        rts_profile_keep(profile, edges[i] != NULL ? edges[i] : rts_test_set_new(pool_size)));
    profile->untraced = rts_profile_keep(profile, gathering.doubted);
    profile->parts |= RTS_PROFILE_EDGES;
    return gathered;
}

/* What the library is guessed to write may lie past an array's end, and must not hide a store from safe-fine. */
static gboolean is_private_store(const RtsProgram *base, guint definition)
{
    const RtsFunction *owner = rts_program_access_owner(base, definition);
    const RtsAccess *access = RTS_ACCESS(owner->graph, definition - owner->first_access);
    const guint term = RTS_NODE(owner->graph, access->node)->term;
    return term != RTS_NONE && RTS_TERM(owner->graph, term)->kind == RTS_TERM_STORE &&
           rts_term_is_dispensable(RTS_TERM(owner->graph, term));
}

/* The hooks also report what such a write covers up, and the result of a call that is a statement of its own. */
static gboolean is_false_pair(const RtsProgram *base, guint use, guint definition)
{
    const RtsFunction *caller = rts_program_access_owner(base, use);
    const RtsGraph *graph = caller->graph;
    const RtsAccess *call = RTS_ACCESS(graph, use - caller->first_access);
    if (call->flags & RTS_ACCESS_WRITE)
        return definition == RTS_NONE || !is_private_store(base, definition);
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
        if (!is_value && is_false_pair(base, fact.site, fact.detail)) {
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
    Gathering gathering = {profiler->base,
                           pool_size,
                           .doubted = rts_test_set_copy(profile->untraced),
                           .marked = rts_test_set_copy(profile->crashed),
                           .signatures = signatures,
                           .facts = facts};
    const gboolean gathered = gather(&gathering, profiler, TRUE, error);
    keep_facts(profile, profiler->base, facts);
    profile->unsure = rts_profile_keep(profile, gathering.doubted);
    profile->crashed = rts_profile_keep(profile, gathering.marked);
    profile->parts = RTS_PROFILE_ALL;
    return gathered;
}
