/*
 * A name's meaning is a hash of its declarations and of all that they name in turn, in any unit. Each entity has two:
 * in full, and in outline, where a type's members are left out (see syntax.c). Dependencies form cycles, so meanings
 * are hashed by strongly connected component (Tarjan).
 */
#include "harness/frontend/linker.h"

static const RtsVertex *only_definition(const RtsLinker *linker, const RtsVertex *vertex)
{
    const gboolean has_one = vertex->definitions != NULL && vertex->definitions->len == 1 && !vertex->unbound;
    return has_one ? &linker->vertices[g_array_index(vertex->definitions, guint, 0)] : NULL;
}

/* What tells the entity from others that are declared alike. */
static RtsHash identity_of(const RtsLinker *linker, const RtsVertex *vertex)
{
    if (vertex->key != 0)
        return vertex->key;
    const RtsVertex *definition = only_definition(linker, vertex);
    if (definition != NULL && definition->key != 0)
        return definition->key;
    const guint flags = vertex->entity->flags;
    const gboolean is_static =
        (flags & (RTS_ENTITY_UNLINKED | RTS_ENTITY_DEFINED | RTS_ENTITY_AUTOMATIC | RTS_ENTITY_LOCAL)) ==
        (RTS_ENTITY_UNLINKED | RTS_ENTITY_DEFINED);
    return rts_hash_number(vertex->entity->name, is_static ? linker->units[vertex->unit].identity : 0);
}

static gboolean is_type_in_outline(const RtsLinker *linker, guint meaning)
{
    return meaning % 2 == 0 &&
           (linker->vertices[meaning / 2].entity->flags & (RTS_ENTITY_TYPE | RTS_ENTITY_EXACT)) == RTS_ENTITY_TYPE;
}

static RtsHash own_hash(const RtsLinker *linker, guint meaning)
{
    const RtsVertex *vertex = &linker->vertices[meaning / 2];
    const RtsEntity *entity = vertex->entity;
    const RtsHash parts[] = {identity_of(linker, vertex), is_type_in_outline(linker, meaning) ? 0 : entity->own,
                             entity->type, entity->flags & RTS_ENTITY_DEFINED, vertex->binding};
    return rts_hash_bytes(0, parts, sizeof parts);
}

/* The meanings that one depends on. */
static GArray *needs_of(const RtsLinker *linker, guint meaning)
{
    const RtsVertex *vertex = &linker->vertices[meaning / 2];
    GArray *needs = rts_vertex_neighbours(linker, vertex,
                                          is_type_in_outline(linker, meaning) ? RTS_NONE : vertex->entity->first_need);
    const gboolean in_full = meaning % 2 == 1 || (vertex->entity->flags & RTS_ENTITY_EXACT);
    for (guint i = 0; i < needs->len; i++)
        g_array_index(needs, guint, i) = 2 * g_array_index(needs, guint, i) + (guint)in_full;
    return needs;
}

static int compare_hashes(gconstpointer a, gconstpointer b)
{
    const RtsHash left = *(const RtsHash *)a, right = *(const RtsHash *)b;
    return (left > right) - (left < right);
}

/* Hashes the component that is on the stack from `first` on, as the set of its members and of what they depend on. */
static void finish_component(RtsLinker *linker, guint first)
{
    g_autoptr(GArray) hashes = g_array_new(FALSE, FALSE, sizeof(RtsHash));
    for (guint i = first; i < linker->stack->len; i++) {
        const guint member = g_array_index(linker->stack, guint, i);
        linker->meanings[member].hash = own_hash(linker, member);
        g_array_append_val(hashes, linker->meanings[member].hash);
        g_autoptr(GArray) needs = needs_of(linker, member);
        for (guint j = 0; j < needs->len; j++)
            if (linker->meanings[g_array_index(needs, guint, j)].finished)
                g_array_append_val(hashes, linker->meanings[g_array_index(needs, guint, j)].hash);
    }
    g_array_sort(hashes, compare_hashes);
    RtsHash component = 0;
    for (guint i = 0; i < hashes->len; i++)
        if (i == 0 || g_array_index(hashes, RtsHash, i) != g_array_index(hashes, RtsHash, i - 1))
            component = rts_hash_number(component, g_array_index(hashes, RtsHash, i));
    for (guint i = first; i < linker->stack->len; i++) {
        RtsMeaning *member = &linker->meanings[g_array_index(linker->stack, guint, i)];
        member->hash = rts_hash_number(component, member->hash);
        member->finished = TRUE;
    }
    g_array_set_size(linker->stack, first);
}

static void visit(RtsLinker *linker, guint index)
{
    RtsMeaning *meaning = &linker->meanings[index];
    const guint first = linker->stack->len;
    meaning->order = meaning->lowest = ++linker->visits;
    g_array_append_val(linker->stack, index);
    g_autoptr(GArray) needs = needs_of(linker, index);
    for (guint i = 0; i < needs->len; i++) {
        const RtsMeaning *need = &linker->meanings[g_array_index(needs, guint, i)];
        if (need->order == 0)
            visit(linker, g_array_index(needs, guint, i));
        if (!need->finished)
            meaning->lowest = MIN(meaning->lowest, need->lowest);
    }
    if (meaning->lowest == meaning->order)
        finish_component(linker, first);
}

RtsHash rts_meaning_find(RtsLinker *linker, const RtsVertex *vertex, gboolean in_full)
{
    /* A declaration that only repeats the type adds nothing, so it is all the same in which unit the definition is. */
    const RtsVertex *definition = only_definition(linker, vertex);
    if (!in_full && definition != NULL && vertex->entity->own == 0 && vertex->entity->type == definition->entity->type)
        vertex = definition;
    const guint index = 2 * (guint)(vertex - linker->vertices) + (guint)in_full;
    if (linker->meanings[index].order == 0)
        visit(linker, index);
    return linker->meanings[index].hash;
}
