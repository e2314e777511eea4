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

/* A unit's numbers in the trace, which it keeps from commit to commit while they suffice. */
typedef struct {
    GBytes *text;
    RtsHash flags;
    guint first[RTS_SITE_KINDS], room[RTS_SITE_KINDS];
} Slot;

#define SLOT(parsed_base, unit) (&g_array_index((parsed_base)->slots, Slot, (unit)))

static guint count_sites(const RtsParsedBase *parsed_base, guint unit, RtsSiteKind kind)
{
    const RtsParsedUnit *parsed = parsed_base->units->pdata[unit];
    return (const guint[]){parsed->edge_count, parsed->access_count, parsed->term_count}[kind];
}

static RtsParsedBase empty_base(guint count, gboolean with_probes)
{
    RtsParsedBase parsed_base = {g_ptr_array_new(), g_ptr_array_new(), g_array_new(FALSE, TRUE, sizeof(Slot)),
                                 .numbers = g_hash_table_new(g_str_hash, g_str_equal), .with_probes = with_probes};
    g_ptr_array_set_size(parsed_base.units, (int)count);
    g_ptr_array_set_size(parsed_base.edits, (int)count);
    g_array_set_size(parsed_base.slots, count);
    return parsed_base;
}

static void clear_base(const RtsParsedBase *parsed_base)
{
    for (guint i = 0; i < parsed_base->units->len; i++) {
        g_clear_pointer(&parsed_base->units->pdata[i], rts_parsed_unit_free);
        g_clear_pointer(&parsed_base->edits->pdata[i], rts_edits_free);
        g_bytes_unref(SLOT(parsed_base, i)->text);
    }
    g_ptr_array_unref(parsed_base->units);
    g_ptr_array_unref(parsed_base->edits);
    g_array_unref(parsed_base->slots);
    g_hash_table_unref(parsed_base->numbers);
}

void rts_parsed_base_free(RtsParsedBase *parsed_base)
{
    clear_base(parsed_base);
    g_free(parsed_base);
}

static guint number_of(const RtsParsedBase *parsed_base, const RtsUnit *unit)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(parsed_base->numbers, unit->name)) - 1;
}

RtsParsedUnit *rts_parsed_base_find(const RtsParsedBase *parsed_base, const RtsUnit *unit)
{
    const guint number = number_of(parsed_base, unit);
    const Slot *slot = number != RTS_NONE ? SLOT(parsed_base, number) : NULL;
    const gboolean same = slot != NULL && slot->flags == unit->flags &&
                          (slot->text == unit->text || g_bytes_equal(slot->text, unit->text));
    return same ? parsed_base->units->pdata[number] : NULL;
}

typedef struct {
    const RtsBuild *build;
    const RtsParsedBase *old, *new;
    double *seconds; /* for each unit */
} Job;

static gboolean parse_if_changed(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Job *job = data;
    const RtsUnit *unit = job->build->units->pdata[index];
    if (rts_parsed_base_find(job->old, unit) != NULL)
        return TRUE;
    const double start = rts_thread_seconds();
    job->new->edits->pdata[index] = job->new->with_probes ? rts_edits_new() : NULL;
    job->new->units->pdata[index] = rts_unit_read(unit, job->new->edits->pdata[index], error);
    job->seconds[index] = rts_thread_seconds() - start;
    return job->new->units->pdata[index] != NULL;
}

/* Gives new numbers to the units that do not fit theirs. Returns the least scale for all numbers. */
static guint give_slots(RtsParsedBase *parsed_base, gboolean with_slack)
{
    for (guint unit = 0; unit < parsed_base->units->len; unit++) {
        Slot *slot = SLOT(parsed_base, unit);
        for (RtsSiteKind kind = 0; kind < RTS_SITE_KINDS; kind++) {
            const guint count = count_sites(parsed_base, unit, kind);
            if (count > slot->room[kind]) {
                slot->first[kind] = parsed_base->ends[kind];
                parsed_base->ends[kind] += slot->room[kind] = count + (with_slack ? count / 4 : 0);
            }
        }
    }
    const guint *ends = parsed_base->ends;
    return MAX(ends[RTS_SITE_EDGE] + 1, (ends[RTS_SITE_ACCESS] + ends[RTS_SITE_TERM]) / 2);
}

/* A trace that must grow changes every unit's text, so all numbers are then given out anew, with room to spare. */
static void lay_out(RtsParsedBase *parsed_base)
{
    const gboolean is_first = parsed_base->scale == 0;
    if (!is_first && give_slots(parsed_base, TRUE) <= parsed_base->scale)
        return;
    memset(parsed_base->ends, 0, sizeof parsed_base->ends);
    for (guint unit = 0; unit < parsed_base->units->len; unit++)
        memset(SLOT(parsed_base, unit)->room, 0, sizeof SLOT(parsed_base, unit)->room);
    const guint least = give_slots(parsed_base, !is_first);
    const guint wanted = is_first ? least : MAX(least, MIN(least + least / 2, RTS_GREATEST_SCALE));
    for (parsed_base->scale = RTS_LEAST_SCALE; parsed_base->scale < wanted && parsed_base->scale <= RTS_GREATEST_SCALE;)
        parsed_base->scale *= 2;
}

gboolean rts_parsed_base_advance(RtsParsedBase *parsed_base, const RtsBuild *commit, RtsJobs jobs, GError **error)
{
    RtsParsedBase new = empty_base(commit->units->len, parsed_base->with_probes);
    g_autofree double *seconds = g_new0(double, commit->units->len);
    if (!rts_parallel_for(jobs, commit->units->len, parse_if_changed, &(Job){commit, parsed_base, &new, seconds},
                          error)) {
        clear_base(&new);
        return FALSE;
    }
    for (guint i = 0; i < commit->units->len; i++) {
        const RtsUnit *unit = commit->units->pdata[i];
        const guint before = number_of(parsed_base, unit);
        if (before != RTS_NONE)
            *SLOT(&new, i) = *SLOT(parsed_base, before);
        if (new.units->pdata[i] == NULL) {
            new.units->pdata[i] = g_steal_pointer(&parsed_base->units->pdata[before]);
            new.edits->pdata[i] = g_steal_pointer(&parsed_base->edits->pdata[before]);
        }
        SLOT(&new, i)->text = g_bytes_ref(unit->text);
        SLOT(&new, i)->flags = unit->flags;
        g_hash_table_insert(new.numbers, ((RtsParsedUnit *)new.units->pdata[i])->name, GUINT_TO_POINTER(i + 1));
        new.seconds += seconds[i];
    }
    memcpy(new.ends, parsed_base->ends, sizeof new.ends);
    new.scale = parsed_base->scale;
    lay_out(&new);
    clear_base(parsed_base);
    *parsed_base = new;
    return TRUE;
}

RtsParsedBase *rts_parsed_base_new(const RtsBuild *base, gboolean with_probes, RtsJobs jobs, GError **error)
{
    g_autoptr(RtsParsedBase) parsed_base = g_new(RtsParsedBase, 1);
    *parsed_base = empty_base(0, with_probes);
    return rts_parsed_base_advance(parsed_base, base, jobs, error) ? g_steal_pointer(&parsed_base) : NULL;
}

/* For each number of the trace, the site's number in the program, or RTS_NONE. */
static guint *map_sites(const RtsParsedBase *parsed_base, RtsSiteKind kind)
{
    guint *sites =
        memset(g_new(guint, parsed_base->ends[kind] + 1), 0xff, (parsed_base->ends[kind] + 1) * sizeof(guint));
    for (guint unit = 0, next = 0; unit < parsed_base->units->len; unit++)
        for (guint i = 0, count = count_sites(parsed_base, unit, kind); i < count; i++)
            sites[SLOT(parsed_base, unit)->first[kind] + i] = next++;
    return sites;
}

typedef struct {
    const RtsParsedBase *parsed;
    guint pool_size;
    guint scale;
    guint *sites[RTS_SITE_KINDS]; /* see map_sites */
    GMutex lock;
    const RtsTestSet *loading; /* tests that may have loaded probed code, and so must leave a trace */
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

/* The program's number of the next edge that the trace marks, or RTS_NONE. `*next` is where to look in the trace. */
static guint next_edge(const Gathering *gathering, const guint8 *trace, guint *next)
{
    const guint end = gathering->parsed->ends[RTS_SITE_EDGE];
    for (const guint8 *found; *next < end && (found = memchr(trace + *next, 1, end - *next)) != NULL;) {
        *next = (guint)(found - trace) + 1;
        if (gathering->sites[RTS_SITE_EDGE][*next - 1] != RTS_NONE)
            return gathering->sites[RTS_SITE_EDGE][*next - 1];
    }
    return RTS_NONE;
}

static void read_edges(guint test, guint8 *trace, gboolean faithful, gpointer data)
{
    Gathering *gathering = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gathering->lock);
    guint next = 0, edge = next_edge(gathering, trace, &next);
    const gboolean is_empty = edge == RTS_NONE && trace[gathering->scale - 1] == 0;
    if (!faithful || (is_empty && rts_test_set_contains(gathering->loading, test)))
        rts_test_set_add(gathering->doubted, test);
    if (trace[gathering->scale - 1] != 0)
        rts_test_set_add(gathering->marked, test);
    for (; edge != RTS_NONE; edge = next_edge(gathering, trace, &next)) {
        if (gathering->edges[edge] == NULL)
            gathering->edges[edge] = rts_test_set_new(gathering->pool_size);
        rts_test_set_add(gathering->edges[edge], test);
    }
    memset(trace, 0, gathering->scale);
}

/* The trace numbers accesses and terms from 1. */
static guint site_of(const Gathering *gathering, RtsSiteKind kind, guint number)
{
    return gathering->sites[kind][MIN(number - 1, gathering->parsed->ends[kind])];
}

/* A subject can write anywhere, the trace included. */
static gboolean is_possible(const Gathering *gathering, const RtsTraceFact *fact)
{
    if (fact->site & RTS_TERM_SITE)
        return site_of(gathering, RTS_SITE_TERM, fact->site & ~RTS_TERM_SITE) != RTS_NONE;
    return site_of(gathering, RTS_SITE_ACCESS, fact->site) != RTS_NONE &&
           (fact->detail == 0 || site_of(gathering, RTS_SITE_ACCESS, fact->detail) != RTS_NONE);
}

static void read_facts(guint test, guint8 *trace, G_GNUC_UNUSED gboolean faithful, gpointer data)
{
    Gathering *gathering = data;
    RtsHash signature = 0;
    for (guint next = 0, edge; (edge = next_edge(gathering, trace, &next)) != RTS_NONE;)
        signature += signature_of(edge);
    RtsTraceTable *table = rts_trace_table(trace, gathering->scale);
    const RtsTraceFact *facts = rts_trace_facts(table, gathering->scale);
    const guint count = MIN(table->count, rts_trace_capacity(gathering->scale));
    gboolean sure = !table->incomplete && signature == gathering->signatures[test];

    g_mutex_lock(&gathering->lock);
    for (guint i = 0; i < count && sure; i++)
        sure = is_possible(gathering, &facts[i]);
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
    for (guint i = 0, terms = 0; i < units->len; i++) {
        const RtsParsedUnit *parsed = parsed_base->units->pdata[i];
        const guint *first = SLOT(parsed_base, i)->first;
        GString *text = g_string_new(hooks_header);
        g_string_append_printf(text, KEPT " unsigned __rts_shape[2] = {%u, %d};\n%s", parsed_base->scale,
                               parts != RTS_PROFILE_EDGES, parsed->defines_main ? KEPT " char __rts_host = 1;\n" : "");
        g_string_append_printf(text, "enum { __rts_e = %lu, __rts_a = %u, __rts_t = %u };\n",
                               RTS_TRACE_ADDRESS + first[RTS_SITE_EDGE], first[RTS_SITE_ACCESS] + 1,
                               first[RTS_SITE_TERM] + 1);
        rts_edits_apply(parsed_base->edits->pdata[i], parts, dispensable + terms,
                        ((const RtsUnit *)units->pdata[i])->text, text);
        g_ptr_array_add(texts, g_string_free_to_bytes(text));
        terms += parsed->term_count;
    }
    return texts;
}

RtsBuild *rts_profile_build(const RtsBuilder *builder, const RtsParsedBase *parsed_base, const RtsProgram *base,
                            RtsProfileParts parts, GError **error)
{
    if (parsed_base->scale > RTS_GREATEST_SCALE) {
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
    gathering->scale = profiler->parsed->scale;
    const RtsTraceShape shape = rts_trace_shape(gathering->scale, with_facts);
    return rts_runner_trace(profiler->runner, profiler->probed, profiler->tests, &shape,
                            with_facts ? read_facts : read_edges, gathering, error);
}

static RtsTestSet *find_loading(const RtsProfile *profile, const RtsProgram *base)
{
    RtsTestSet *tests = rts_test_set_copy(profile->unwatched);
    for (guint i = 0; i < base->ambients->len; i++)
        if (g_array_index(base->ambients, RtsAmbient, i).kind == RTS_AMBIENT_LINKING)
            rts_profile_add_touching(profile, g_array_index(base->ambients, RtsAmbient, i).path, FALSE, tests);
    return tests;
}

gboolean rts_profile_add_edges(RtsProfile *profile, const RtsProfiler *profiler, GError **error)
{
    const guint pool_size = profile->untraced->pool_size;
    g_autofree RtsTestSet **edges = g_new0(RtsTestSet *, profiler->base->edge_count);
    g_autofree guint *sites = map_sites(profiler->parsed, RTS_SITE_EDGE);
    g_autoptr(RtsTestSet) hosted = rts_test_set_new(pool_size), loading = find_loading(profile, profiler->base);
    Gathering gathering = {profiler->parsed,
                           pool_size,
                           .sites = {sites},
                           .loading = loading,
                           .doubted = rts_test_set_copy(profile->untraced),
                           .marked = hosted,
                           .edges = edges};
    const gboolean gathered = gather(&gathering, profiler, FALSE, error);
    if (profile->touches != NULL && rts_test_set_count(hosted) > 0)
        rts_test_set_add_all(rts_touches_at(profile->touches, RTS_FOREIGN_HOST, pool_size)->touched, hosted);
    g_ptr_array_set_size(profile->edges, (int)profiler->base->edge_count);
    for (guint i = 0; i < profiler->base->edge_count; i++) {
        RtsTestSet *tests = edges[i] != NULL ? edges[i] : rts_test_set_new(pool_size);
        if (profile->edges->pdata[i] != NULL)
            rts_test_set_add_all(tests, profile->edges->pdata[i]);
        profile->edges->pdata[i] = rts_profile_keep(profile, tests);
    }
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

static void keep_facts(RtsProfile *profile, const RtsProgram *base, const Gathering *gathering)
{
    GHashTableIter iterator;
    gpointer key = NULL, tests = NULL;
    for (g_hash_table_iter_init(&iterator, gathering->facts); g_hash_table_iter_next(&iterator, &key, &tests);) {
        const guint site = (guint)(GPOINTER_TO_SIZE(key) >> 32), detail = (guint)GPOINTER_TO_SIZE(key);
        const gboolean is_value = (site & RTS_TERM_SITE) != 0;
        RtsFact fact = {site_of(gathering, is_value ? RTS_SITE_TERM : RTS_SITE_ACCESS, site & ~RTS_TERM_SITE),
                        is_value ? detail : site_of(gathering, RTS_SITE_ACCESS, detail), NULL};
        if (!is_value && is_false_pair(base, fact.site, fact.detail)) {
            rts_test_set_free(tests);
            continue;
        }
        fact.tests = rts_profile_keep(profile, tests);
        g_array_append_val(is_value ? profile->values : profile->pairs, fact);
    }
    rts_profile_sort_facts(profile, profile->pairs);
    rts_profile_sort_facts(profile, profile->values);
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
    g_autofree guint *edges = map_sites(profiler->parsed, RTS_SITE_EDGE),
                     *terms = map_sites(profiler->parsed, RTS_SITE_TERM);
    g_autofree guint *accesses = map_sites(profiler->parsed, RTS_SITE_ACCESS);
    Gathering gathering = {profiler->parsed,
                           pool_size,
                           .sites = {edges, accesses, terms},
                           .doubted = rts_test_set_copy(profile->untraced),
                           .marked = rts_test_set_copy(profile->crashed),
                           .signatures = signatures,
                           .facts = facts};
    const gboolean gathered = gather(&gathering, profiler, TRUE, error);
    keep_facts(profile, profiler->base, &gathering);
    rts_test_set_add_all(gathering.doubted, profile->unsure);
    profile->unsure = rts_profile_keep(profile, gathering.doubted);
    profile->crashed = rts_profile_keep(profile, gathering.marked);
    profile->parts = RTS_PROFILE_ALL;
    return gathered;
}
