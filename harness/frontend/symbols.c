/*
 * Entities depend on those that their declarations name, and an external one on all definitions of its name. This graph
 * has cycles, so meanings are hashed by strongly connected component (Tarjan).
 */
#include "harness/frontend/symbols.h"

#include <stdlib.h>

/* An entity of one unit. */
typedef struct {
    const RtsEntity *entity;
    guint unit;
    guint order, lowest; /* 0 until visited */
    gboolean finished;
    gboolean has_effect;
    RtsHash meaning;
} Vertex;

/* What all units say of an external name. */
typedef struct {
    guint flags;
    GArray *definitions; /* guint: vertices */
} External;

struct RtsSymbols {
    const RtsParsedUnit *const *units;
    guint *first_vertex; /* of each unit */
    Vertex *vertices;
    guint vertex_count;
    GHashTable *externals; /* from a symbol to its External, for those that are defined */
    gboolean all_exported;
    GArray *stack;
    guint visits;
};

static void external_free(gpointer data)
{
    g_array_unref(((External *)data)->definitions);
    g_free(data);
}

static External *external_of(const RtsSymbols *symbols, const Vertex *vertex)
{
    if (vertex->entity->flags & RTS_ENTITY_UNLINKED)
        return NULL;
    return g_hash_table_lookup(symbols->externals, RTS_HASH_KEY(vertex->entity->symbol));
}

static Vertex *vertex_of(const RtsSymbols *symbols, guint unit, guint entity)
{
    return &symbols->vertices[symbols->first_vertex[unit] + entity];
}

static void gather_externals(RtsSymbols *symbols)
{
    for (guint i = 0; i < symbols->vertex_count; i++) {
        const RtsEntity *entity = symbols->vertices[i].entity;
        if ((entity->flags & (RTS_ENTITY_DEFINED | RTS_ENTITY_UNLINKED)) != RTS_ENTITY_DEFINED)
            continue;
        External *external = external_of(symbols, &symbols->vertices[i]);
        if (external == NULL) {
            external = g_new0(External, 1);
            external->definitions = g_array_new(FALSE, FALSE, sizeof(guint));
            g_hash_table_insert(symbols->externals, RTS_HASH_KEY(entity->symbol), external);
        }
        g_array_append_val(external->definitions, i);
    }
    for (guint i = 0; i < symbols->vertex_count; i++) {
        External *external = external_of(symbols, &symbols->vertices[i]);
        if (external != NULL)
            external->flags |= symbols->vertices[i].entity->flags;
    }
}

/* The vertices in one of a vertex's lists, and the definitions of its name. */
static GArray *neighbours(const RtsSymbols *symbols, const Vertex *vertex, guint first_item)
{
    const RtsParsedUnit *parsed = symbols->units[vertex->unit];
    GArray *found = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint item = first_item; item != RTS_NONE; item = RTS_LIST_ITEM(parsed, item)->next) {
        const guint neighbour = symbols->first_vertex[vertex->unit] + RTS_LIST_ITEM(parsed, item)->entity;
        g_array_append_val(found, neighbour);
    }
    const External *external = external_of(symbols, vertex);
    if (external != NULL)
        g_array_append_vals(found, external->definitions->data, external->definitions->len);
    return found;
}

/* A function has no effect until one is found in it or in what it calls; one that has no body must promise so. */
static void find_effects(RtsSymbols *symbols)
{
    g_autoptr(GPtrArray) pure = g_ptr_array_new();
    for (Vertex *vertex = symbols->vertices; vertex < symbols->vertices + symbols->vertex_count; vertex++) {
        const guint flags = vertex->entity->flags;
        const gboolean has_body = (flags & RTS_ENTITY_DEFINED) || external_of(symbols, vertex) != NULL;
        vertex->has_effect =
            (flags & RTS_ENTITY_FUNCTION) && ((flags & RTS_ENTITY_EFFECT) || !(has_body || (flags & RTS_ENTITY_PURE)));
        if ((flags & RTS_ENTITY_FUNCTION) && has_body && !vertex->has_effect)
            g_ptr_array_add(pure, vertex);
    }
    for (guint before = 0; before != pure->len;) {
        before = pure->len;
        for (guint i = pure->len; i-- > 0;) {
            Vertex *vertex = pure->pdata[i];
            g_autoptr(GArray) callees = neighbours(symbols, vertex, vertex->entity->first_call);
            for (guint j = 0; j < callees->len; j++)
                vertex->has_effect |= symbols->vertices[g_array_index(callees, guint, j)].has_effect;
            if (vertex->has_effect)
                g_ptr_array_remove_index_fast(pure, i);
        }
    }
}

RtsSymbols *rts_symbols_new(const RtsParsedUnit *const *units, guint count, gboolean foreign)
{
    RtsSymbols *symbols = g_new0(RtsSymbols, 1);
    symbols->units = units;
    symbols->all_exported = foreign;
    symbols->first_vertex = g_new(guint, count);
    for (guint unit = 0; unit < count; unit++) {
        symbols->first_vertex[unit] = symbols->vertex_count;
        symbols->vertex_count += units[unit]->entities->len;
        symbols->all_exported |= units[unit]->looks_up_names;
    }
    symbols->vertices = g_new(Vertex, symbols->vertex_count);
    for (guint unit = 0; unit < count; unit++)
        for (guint i = 0; i < units[unit]->entities->len; i++)
            *vertex_of(symbols, unit, i) = (Vertex){.entity = RTS_ENTITY(units[unit], i), .unit = unit};
    symbols->externals = g_hash_table_new_full(NULL, NULL, NULL, external_free);
    symbols->stack = g_array_new(FALSE, FALSE, sizeof(guint));
    gather_externals(symbols);
    find_effects(symbols);
    return symbols;
}

void rts_symbols_free(RtsSymbols *symbols)
{
    g_free(symbols->first_vertex);
    g_free(symbols->vertices);
    g_hash_table_unref(symbols->externals);
    g_array_unref(symbols->stack);
    g_free(symbols);
}

static gboolean is_ambiguous(const RtsSymbols *symbols, const Vertex *vertex)
{
    const External *external = external_of(symbols, vertex);
    return external != NULL && external->definitions->len > 1;
}

static RtsHash own_hash(const RtsSymbols *symbols, const Vertex *vertex)
{
    const RtsEntity *entity = vertex->entity;
    const gboolean defines = (entity->flags & RTS_ENTITY_DEFINED) != 0;
    const RtsHash parts[] = {entity->symbol, entity->own, entity->type, (RtsHash)defines};
    const RtsHash hash = rts_hash_bytes(0, parts, sizeof parts);
    return defines && is_ambiguous(symbols, vertex) ? rts_hash_text(hash, symbols->units[vertex->unit]->name) : hash;
}

static int compare_hashes(gconstpointer a, gconstpointer b)
{
    const RtsHash left = *(const RtsHash *)a, right = *(const RtsHash *)b;
    return (left > right) - (left < right);
}

/* Hashes the component that is on the stack from `first` on, as the set of its members and of what they depend on. */
static void finish_component(RtsSymbols *symbols, guint first)
{
    g_autoptr(GArray) hashes = g_array_new(FALSE, FALSE, sizeof(RtsHash));
    for (guint i = first; i < symbols->stack->len; i++) {
        Vertex *member = &symbols->vertices[g_array_index(symbols->stack, guint, i)];
        member->meaning = own_hash(symbols, member);
        g_array_append_val(hashes, member->meaning);
        g_autoptr(GArray) needs = neighbours(symbols, member, member->entity->first_need);
        for (guint j = 0; j < needs->len; j++) {
            const Vertex *need = &symbols->vertices[g_array_index(needs, guint, j)];
            if (need->finished)
                g_array_append_val(hashes, need->meaning);
        }
    }
    g_array_sort(hashes, compare_hashes);
    RtsHash component = 0;
    for (guint i = 0; i < hashes->len; i++)
        if (i == 0 || g_array_index(hashes, RtsHash, i) != g_array_index(hashes, RtsHash, i - 1))
            component = rts_hash_number(component, g_array_index(hashes, RtsHash, i));
    for (guint i = first; i < symbols->stack->len; i++) {
        Vertex *member = &symbols->vertices[g_array_index(symbols->stack, guint, i)];
        member->meaning = rts_hash_number(component, member->meaning);
        member->finished = TRUE;
    }
    g_array_set_size(symbols->stack, first);
}

static void visit(RtsSymbols *symbols, guint index)
{
    Vertex *vertex = &symbols->vertices[index];
    const guint first = symbols->stack->len;
    vertex->order = vertex->lowest = ++symbols->visits;
    g_array_append_val(symbols->stack, index);
    g_autoptr(GArray) needs = neighbours(symbols, vertex, vertex->entity->first_need);
    for (guint i = 0; i < needs->len; i++) {
        const Vertex *need = &symbols->vertices[g_array_index(needs, guint, i)];
        if (need->order == 0)
            visit(symbols, g_array_index(needs, guint, i));
        if (!need->finished)
            vertex->lowest = MIN(vertex->lowest, need->lowest);
    }
    if (vertex->lowest == vertex->order)
        finish_component(symbols, first);
}

RtsHash rts_symbols_meaning(RtsSymbols *symbols, guint unit, guint entity)
{
    if (vertex_of(symbols, unit, entity)->order == 0)
        visit(symbols, symbols->first_vertex[unit] + entity);
    return vertex_of(symbols, unit, entity)->meaning;
}

gboolean rts_symbols_is_ambiguous(const RtsSymbols *symbols, guint unit, guint entity)
{
    return is_ambiguous(symbols, vertex_of(symbols, unit, entity));
}

gboolean rts_symbols_is_exported(const RtsSymbols *symbols, guint unit, guint entity)
{
    const External *external = external_of(symbols, vertex_of(symbols, unit, entity));
    return external != NULL && (symbols->all_exported || (external->flags & RTS_ENTITY_SYSTEM));
}

gboolean rts_symbols_is_private(const RtsSymbols *symbols, guint unit, guint entity)
{
    const Vertex *vertex = vertex_of(symbols, unit, entity);
    if (vertex->entity->flags & RTS_ENTITY_UNLINKED)
        return !(vertex->entity->flags & RTS_ENTITY_ESCAPES);
    const External *external = external_of(symbols, vertex);
    return external != NULL && !(external->flags & RTS_ENTITY_ESCAPES) &&
           !rts_symbols_is_exported(symbols, unit, entity);
}

gboolean rts_symbols_has_effect(const RtsSymbols *symbols, guint unit, guint entity)
{
    return vertex_of(symbols, unit, entity)->has_effect;
}
