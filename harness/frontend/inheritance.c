/*
 * Names themselves do not count where they need not. A function is known by its key, and a static variable by its name
 * and its unit's identity, and both are taken over from what has gone from the base. Any pairing would be safe, since
 * the walk compares all that is paired. So a renamed or moved function or file changes nothing.
 */
#include "harness/frontend/linker.h"

/* A function is known by its symbol, and by its unit too if it has namesakes. It keeps the key that it has in the base.
 */
static RtsHash choose_key(const RtsLinker *linker, const RtsVertex *vertex)
{
    const char *unit = linker->units[vertex->unit].parsed->name;
    const RtsHash symbol = vertex->entity->symbol, with_unit = rts_hash_text(symbol, unit);
    if (linker->base != NULL && rts_program_find(linker->base, with_unit) != NULL)
        return with_unit;
    const RtsFunction *before = linker->base != NULL ? rts_program_find(linker->base, symbol) : NULL;
    const RtsExternal *external = rts_external_of(linker, vertex);
    const gboolean has_namesakes = external != NULL && external->definitions->len > 1;
    return has_namesakes && (before == NULL || before->unit != rts_hash_text(0, unit)) ? with_unit : symbol;
}

/* A function's name, or the shape of its graph, or both. */
static RtsHash likeness(const char *name, const RtsGraph *graph, guint round)
{
    const RtsHash shape = rts_hash_bytes(0, graph->edges->data, graph->edges->len * sizeof(RtsEdge));
    return rts_hash_text(round != 1 ? shape : 0, round != 2 ? name : NULL);
}

/* Gives the new functions the keys of those that are gone, in three rounds from the best likeness down. */
static void inherit_keys(const RtsLinker *linker)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < linker->vertex_count; i++)
        if (linker->vertices[i].key != 0)
            g_hash_table_add(taken, RTS_HASH_KEY(linker->vertices[i].key));
    for (guint round = 0; round < 3; round++) {
        g_autoptr(GHashTable) gone = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free);
        for (guint i = 0; i < linker->base->functions->len; i++) {
            RtsFunction *function = RTS_FUNCTION(linker->base, i);
            if (g_hash_table_contains(taken, RTS_HASH_KEY(function->key)))
                continue;
            const gpointer like = RTS_HASH_KEY(likeness(function->name, function->graph, round));
            if (!g_hash_table_contains(gone, like))
                g_hash_table_insert(gone, like, g_queue_new());
            g_queue_push_tail(g_hash_table_lookup(gone, like), function);
        }
        for (guint unit = 0; g_hash_table_size(gone) > 0 && unit < linker->unit_count; unit++) {
            for (guint i = 0; i < linker->units[unit].parsed->drafts->len; i++) {
                const RtsDraft *draft = linker->units[unit].parsed->drafts->pdata[i];
                RtsVertex *vertex = rts_vertex_of(linker, unit, draft->entity);
                GQueue *like = rts_program_find(linker->base, vertex->key) == NULL
                                   ? g_hash_table_lookup(gone, RTS_HASH_KEY(likeness(draft->name, draft->graph, round)))
                                   : NULL;
                if (like != NULL && !g_queue_is_empty(like)) {
                    vertex->key = ((const RtsFunction *)g_queue_pop_head(like))->key;
                    g_hash_table_add(taken, RTS_HASH_KEY(vertex->key));
                }
            }
        }
    }
}

/* From the hash of each name of a unit of the base to its identity. */
static GHashTable *base_identities(const RtsProgram *base)
{
    GHashTable *identities = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < base->ambients->len; i++) { /* a unit's identity comes after the unit */
        const RtsAmbient *ambient = &g_array_index(base->ambients, RtsAmbient, i);
        if (ambient->kind == RTS_AMBIENT_UNIT || ambient->kind == RTS_AMBIENT_IDENTITY) {
            const RtsHash name = rts_hash_text(0, ambient->path);
            g_hash_table_insert(identities, RTS_HASH_KEY(name),
                                RTS_HASH_KEY(ambient->kind == RTS_AMBIENT_UNIT ? name : ambient->hash));
        }
    }
    return identities;
}

/* A unit keeps its identity. A new one takes that of one which is gone, if one of its functions comes from there. */
static void inherit_identities(const RtsLinker *linker)
{
    g_autoptr(GHashTable) identities = base_identities(linker->base), taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) new_units = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < linker->unit_count; i++) {
        const gpointer identity = g_hash_table_lookup(identities, RTS_HASH_KEY(linker->units[i].identity));
        if (identity == NULL) {
            g_array_append_val(new_units, i);
            continue;
        }
        linker->units[i].identity = GPOINTER_TO_SIZE(identity);
        g_hash_table_add(taken, identity);
    }
    for (guint i = 0; i < new_units->len; i++) {
        const guint number = g_array_index(new_units, guint, i);
        RtsLinkedUnit *unit = &linker->units[number];
        for (guint j = unit->parsed->drafts->len; j-- > 0;) {
            const RtsDraft *draft = unit->parsed->drafts->pdata[j];
            const RtsFunction *before =
                rts_program_find(linker->base, rts_vertex_of(linker, number, draft->entity)->key);
            const gpointer identity =
                before != NULL ? g_hash_table_lookup(identities, RTS_HASH_KEY(before->unit)) : NULL;
            if (identity != NULL && !g_hash_table_contains(taken, identity))
                unit->identity = GPOINTER_TO_SIZE(identity);
        }
        while (!g_hash_table_add(taken, RTS_HASH_KEY(unit->identity)))
            unit->identity++;
    }
}

void rts_linker_inherit(const RtsLinker *linker)
{
    for (RtsVertex *vertex = linker->vertices; vertex < linker->vertices + linker->vertex_count; vertex++)
        if (vertex->entity->flags & RTS_ENTITY_GRAPH)
            vertex->key = choose_key(linker, vertex);
    if (linker->base != NULL) {
        inherit_keys(linker);
        inherit_identities(linker);
    }
}
