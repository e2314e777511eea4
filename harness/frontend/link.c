/*
 * Linking gives each name its meaning: a hash of its declarations and of all that they name in turn, in any unit.
 *
 * An external name depends on the definitions that it can be bound to, in the programs and libraries that hold its
 * unit. An executable takes its own definition or else a library's; a library's can come from anywhere. An executable
 * that the base lacks counts only for its own units, since a test reaches it only through another change. So a new test
 * program, with a main and a setUp of its own, changes no meaning in the others.
 *
 * Names themselves do not count where they need not. A function is known by its key, and a static variable by its name
 * and its unit's identity, and both are taken over from what has gone from the base. Any pairing would be safe, since
 * the walk compares all that is paired. So a renamed or moved function or file changes nothing.
 *
 * Each entity has two meanings: in full, and in outline, where a type's members are left out (see syntax.c).
 * Dependencies form cycles, so meanings are hashed by strongly connected component (Tarjan).
 */
#include "harness/frontend/frontend.h"

/* An entity of one unit. */
typedef struct {
    const RtsEntity *entity;
    guint unit;
    RtsHash key;         /* of a function with a graph */
    GArray *definitions; /* guint: the vertices that an external name can be bound to; or NULL */
    RtsHash binding;     /* of which one each file takes; 0 if there is one for all */
    gboolean unbound;    /* some file has none of ours */
    gboolean has_effect;
} Vertex;

/* Number 2v is the outline of vertex v, and 2v + 1 is all of it. */
typedef struct {
    guint order, lowest; /* 0 until visited */
    gboolean finished;
    RtsHash hash;
} Meaning;

/* What all units say of an external name that one of them defines. */
typedef struct {
    guint flags;
    GArray *definitions; /* guint: vertices */
} External;

/* A program or library. */
typedef struct {
    const RtsBuiltFile *file;
    guint *ranks; /* for each unit: its position in the link, from 1, or 0 */
    gboolean is_executable;
} Binary;

typedef struct {
    const RtsParsedUnit *parsed;
    guint first_vertex;
    RtsHash identity;            /* the hash of its name, or of the one that it had in the base */
    GPtrArray *binaries;         /* that hold it */
    RtsHash paths;               /* of those */
    gboolean in_library, is_new; /* the latter: only new executables hold it */
} Unit;

typedef struct {
    const RtsProgram *base; /* or NULL */
    Unit *units;
    Vertex *vertices;
    Meaning *meanings;
    guint unit_count, vertex_count;
    GHashTable *externals; /* by symbol */
    GPtrArray *binaries;
    gboolean has_foreign, sets_float_mode; /* anywhere in the build */
    GArray *stack;
    guint visits;
} Linker;

static void external_free(gpointer data)
{
    g_array_unref(((External *)data)->definitions);
    g_free(data);
}

static void binary_free(gpointer data)
{
    g_free(((Binary *)data)->ranks);
    g_free(data);
}

static External *external_of(const Linker *linker, const Vertex *vertex)
{
    if (vertex->entity->flags & RTS_ENTITY_UNLINKED)
        return NULL;
    return g_hash_table_lookup(linker->externals, RTS_HASH_KEY(vertex->entity->symbol));
}

static Vertex *vertex_of(const Linker *linker, guint unit, guint entity)
{
    return &linker->vertices[linker->units[unit].first_vertex + entity];
}

static void gather_externals(const Linker *linker)
{
    for (guint i = 0; i < linker->vertex_count; i++) {
        const RtsEntity *entity = linker->vertices[i].entity;
        if ((entity->flags & (RTS_ENTITY_DEFINED | RTS_ENTITY_UNLINKED)) != RTS_ENTITY_DEFINED)
            continue;
        External *external = external_of(linker, &linker->vertices[i]);
        if (external == NULL) {
            external = g_new0(External, 1);
            external->definitions = g_array_new(FALSE, FALSE, sizeof(guint));
            g_hash_table_insert(linker->externals, RTS_HASH_KEY(entity->symbol), external);
        }
        g_array_append_val(external->definitions, i);
        if (entity->flags & RTS_ENTITY_RENAMED) /* its users know it by another name */
            external->flags |= RTS_ENTITY_SYSTEM;
    }
    for (guint i = 0; i < linker->vertex_count; i++) {
        External *external = external_of(linker, &linker->vertices[i]);
        if (external != NULL)
            external->flags |= linker->vertices[i].entity->flags;
    }
}

/* Whether the file may use external names in ways that its units do not show. */
static gboolean is_foreign(const Linker *linker, const RtsBuiltFile *file)
{
    gboolean foreign = file->foreign || file->redirects;
    for (guint i = 0; file->units != NULL && i < file->units->len; i++)
        foreign |= linker->units[g_array_index(file->units, guint, i)].parsed->looks_up_names;
    return foreign;
}

static gboolean is_executable(const Linker *linker, const RtsBuiltFile *file)
{
    gboolean has_main = FALSE;
    for (guint i = 0; i < file->units->len; i++)
        has_main |= linker->units[g_array_index(file->units, guint, i)].parsed->defines_main;
    return has_main;
}

static void add_binary(Linker *linker, const RtsBuiltFile *file, gboolean is_new)
{
    Binary *binary = g_new(Binary, 1);
    *binary = (Binary){file, g_new0(guint, linker->unit_count), is_executable(linker, file)};
    g_ptr_array_add(linker->binaries, binary);
    for (guint rank = file->units->len; rank > 0; rank--) {
        const guint number = g_array_index(file->units, guint, rank - 1);
        Unit *unit = &linker->units[number];
        binary->ranks[number] = rank;
        unit->is_new &= is_new;
        if (is_new == unit->is_new) {
            g_ptr_array_add(unit->binaries, binary);
            unit->paths += rts_hash_text(0, file->path);
            unit->in_library |= !binary->is_executable;
        }
    }
}

static void gather_binaries(Linker *linker, const GPtrArray *files)
{
    g_autoptr(GHashTable) in_base = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; linker->base != NULL && i < linker->base->ambients->len; i++) {
        const RtsAmbient *ambient = &g_array_index(linker->base->ambients, RtsAmbient, i);
        if (ambient->kind == RTS_AMBIENT_LINKING)
            g_hash_table_add(in_base, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(ambient->path)));
    }
    g_autoptr(GPtrArray) new_files = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        const RtsBuiltFile *file = files->pdata[i];
        linker->has_foreign |= is_foreign(linker, file);
        if (file->units == NULL)
            continue;
        if (linker->base != NULL && !g_hash_table_contains(in_base, file->path) && is_executable(linker, file))
            g_ptr_array_add(new_files, files->pdata[i]);
        else
            add_binary(linker, file, FALSE);
    }
    for (guint i = 0; i < new_files->len; i++)
        add_binary(linker, new_files->pdata[i], TRUE);
    linker->has_foreign |= new_files->len > 0; /* the older units do not see what those define */
}

/* Marks the definitions that a binary can use, and returns a hash of them. */
static RtsHash bind_in(const Linker *linker, const Binary *binary, const GArray *definitions, gboolean *used)
{
    guint first = RTS_NONE;
    gboolean in_library = FALSE;
    for (guint i = 0; i < definitions->len; i++) {
        const guint unit = linker->vertices[g_array_index(definitions, guint, i)].unit;
        in_library |= linker->units[unit].in_library;
        if (binary->ranks[unit] != 0 && (first == RTS_NONE || binary->ranks[unit] < binary->ranks[first]))
            first = unit;
    }
    RtsHash hash = 0;
    for (guint i = 0; i < definitions->len; i++) {
        const Vertex *definition = &linker->vertices[g_array_index(definitions, guint, i)];
        const guint number = definition->unit;
        const Unit *unit = &linker->units[number];
        const gboolean for_executable = first != RTS_NONE ? binary->ranks[number] != 0 : unit->in_library;
        /* That an executable's function replaces a library's is in the executable's outline, and its body has a graph.
         */
        const gboolean for_library = unit->in_library || (!unit->is_new && !(in_library && definition->key != 0));
        if (binary->is_executable ? for_executable : for_library) {
            used[i] = TRUE;
            hash += rts_hash_number(binary->ranks[number] != 0 ? number == first : unit->paths, unit->identity);
        }
    }
    return hash;
}

static void bind_name(const Linker *linker, Vertex *vertex, const GArray *definitions)
{
    const GPtrArray *binaries = linker->units[vertex->unit].binaries;
    g_autofree gboolean *used = g_new0(gboolean, definitions->len);
    vertex->unbound = binaries->len == 0;
    for (guint i = 0; i < binaries->len; i++) {
        const Binary *binary = binaries->pdata[i];
        const RtsHash bound = bind_in(linker, binary, definitions, used);
        vertex->unbound |= bound == 0;
        vertex->binding += bound != 0 ? rts_hash_text(bound, binary->file->path) : 0;
    }
    vertex->definitions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < definitions->len; i++)
        if (used[i])
            g_array_append_val(vertex->definitions, g_array_index(definitions, guint, i));
    if (vertex->definitions->len == 1 && !vertex->unbound)
        vertex->binding = 0;
}

/* The vertices in one of a vertex's lists, and the definitions of its name. */
static GArray *neighbours(const Linker *linker, const Vertex *vertex, guint first_item)
{
    const Unit *unit = &linker->units[vertex->unit];
    GArray *found = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint item = first_item; item != RTS_NONE; item = RTS_LIST_ITEM(unit->parsed, item)->next) {
        const guint neighbour = unit->first_vertex + RTS_LIST_ITEM(unit->parsed, item)->entity;
        g_array_append_val(found, neighbour);
    }
    if (vertex->definitions != NULL)
        g_array_append_vals(found, vertex->definitions->data, vertex->definitions->len);
    return found;
}

/* Whether code that has no graph may use or replace what the name stands for. */
static gboolean is_open(const Linker *linker, const Vertex *vertex)
{
    if (vertex->entity->flags & RTS_ENTITY_UNLINKED)
        return FALSE;
    const External *external = external_of(linker, vertex);
    if (external == NULL || vertex->unbound || linker->has_foreign || (external->flags & RTS_ENTITY_SYSTEM))
        return TRUE;
    gboolean in_library = FALSE;
    for (guint i = 0; i < vertex->definitions->len; i++)
        in_library |= linker->units[linker->vertices[g_array_index(vertex->definitions, guint, i)].unit].in_library;
    return in_library;
}

static gboolean is_private(const Linker *linker, const Vertex *vertex)
{
    const External *external = external_of(linker, vertex);
    return !is_open(linker, vertex) &&
           !((external != NULL ? external->flags : vertex->entity->flags) & RTS_ENTITY_ESCAPES);
}

/* Whether safe-fine's rules hold for the unit's code. */
static gboolean is_provable(const Linker *linker, guint unit)
{
    return linker->units[unit].parsed->ordinary && !linker->sets_float_mode;
}

/* A function has no effect until one is found in it or in what it calls; one that is not ours must promise so. */
static void find_effects(const Linker *linker)
{
    g_autoptr(GPtrArray) pure = g_ptr_array_new();
    for (Vertex *vertex = linker->vertices; vertex < linker->vertices + linker->vertex_count; vertex++) {
        const guint flags = vertex->entity->flags;
        if (!(flags & RTS_ENTITY_FUNCTION))
            continue;
        const gboolean is_ours = vertex->definitions != NULL || (flags & RTS_ENTITY_DEFINED);
        const gboolean promises = (flags & RTS_ENTITY_PURE) && (flags & RTS_ENTITY_SYSTEM) && !linker->has_foreign;
        vertex->has_effect = (flags & RTS_ENTITY_EFFECT) || !is_provable(linker, vertex->unit) ||
                             (is_ours ? is_open(linker, vertex) : !promises);
        if (is_ours && !vertex->has_effect)
            g_ptr_array_add(pure, vertex);
    }
    for (gboolean found = TRUE; found;) {
        found = FALSE;
        for (guint i = 0; i < pure->len; i++) {
            Vertex *vertex = pure->pdata[i];
            if (vertex->has_effect)
                continue;
            g_autoptr(GArray) callees = neighbours(linker, vertex, vertex->entity->first_call);
            for (guint j = 0; j < callees->len; j++)
                vertex->has_effect |= linker->vertices[g_array_index(callees, guint, j)].has_effect;
            found |= vertex->has_effect;
        }
    }
}

/* A function is known by its symbol, and by its unit too if it has namesakes. It keeps the key that it has in the base.
 */
static RtsHash choose_key(const Linker *linker, const Vertex *vertex)
{
    const char *unit = linker->units[vertex->unit].parsed->name;
    const RtsHash symbol = vertex->entity->symbol, with_unit = rts_hash_text(symbol, unit);
    if (linker->base != NULL && rts_program_find(linker->base, with_unit) != NULL)
        return with_unit;
    const RtsFunction *before = linker->base != NULL ? rts_program_find(linker->base, symbol) : NULL;
    const External *external = external_of(linker, vertex);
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
static void inherit_keys(const Linker *linker)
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
                Vertex *vertex = vertex_of(linker, unit, draft->entity);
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
static void inherit_identities(const Linker *linker)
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
        Unit *unit = &linker->units[number];
        for (guint j = unit->parsed->drafts->len; j-- > 0;) {
            const RtsDraft *draft = unit->parsed->drafts->pdata[j];
            const RtsFunction *before = rts_program_find(linker->base, vertex_of(linker, number, draft->entity)->key);
            const gpointer identity =
                before != NULL ? g_hash_table_lookup(identities, RTS_HASH_KEY(before->unit)) : NULL;
            if (identity != NULL && !g_hash_table_contains(taken, identity))
                unit->identity = GPOINTER_TO_SIZE(identity);
        }
        while (!g_hash_table_add(taken, RTS_HASH_KEY(unit->identity)))
            unit->identity++;
    }
}

static void linker_init(Linker *linker, const RtsBuild *build, const RtsParsedUnit *const *units)
{
    linker->unit_count = build->units->len;
    linker->units = g_new(Unit, linker->unit_count);
    for (guint i = 0; i < linker->unit_count; i++) {
        linker->units[i] =
            (Unit){units[i], linker->vertex_count, rts_hash_text(0, units[i]->name), g_ptr_array_new(), 0, FALSE, TRUE};
        linker->vertex_count += units[i]->entities->len;
        linker->sets_float_mode |= units[i]->sets_float_mode;
    }
    linker->vertices = g_new(Vertex, linker->vertex_count);
    for (guint unit = 0; unit < linker->unit_count; unit++)
        for (guint i = 0; i < units[unit]->entities->len; i++)
            *vertex_of(linker, unit, i) = (Vertex){.entity = RTS_ENTITY(units[unit], i), .unit = unit};
    linker->meanings = g_new0(Meaning, 2 * (gsize)linker->vertex_count);
    linker->externals = g_hash_table_new_full(NULL, NULL, NULL, external_free);
    linker->binaries = g_ptr_array_new_with_free_func(binary_free);
    linker->stack = g_array_new(FALSE, FALSE, sizeof(guint));
    gather_externals(linker);
    gather_binaries(linker, build->files);
    for (Vertex *vertex = linker->vertices; vertex < linker->vertices + linker->vertex_count; vertex++)
        if (vertex->entity->flags & RTS_ENTITY_GRAPH)
            vertex->key = choose_key(linker, vertex);
    if (linker->base != NULL) {
        inherit_keys(linker);
        inherit_identities(linker);
    }
    for (Vertex *vertex = linker->vertices; vertex < linker->vertices + linker->vertex_count; vertex++)
        if (external_of(linker, vertex) != NULL)
            bind_name(linker, vertex, external_of(linker, vertex)->definitions);
    find_effects(linker);
}

static void linker_clear(Linker *linker)
{
    for (guint i = 0; i < linker->vertex_count; i++)
        g_clear_pointer(&linker->vertices[i].definitions, g_array_unref);
    for (guint i = 0; i < linker->unit_count; i++)
        g_ptr_array_unref(linker->units[i].binaries);
    g_free(linker->vertices);
    g_free(linker->meanings);
    g_free(linker->units);
    g_hash_table_unref(linker->externals);
    g_ptr_array_unref(linker->binaries);
    g_array_unref(linker->stack);
}

static const Vertex *only_definition(const Linker *linker, const Vertex *vertex)
{
    const gboolean has_one = vertex->definitions != NULL && vertex->definitions->len == 1 && !vertex->unbound;
    return has_one ? &linker->vertices[g_array_index(vertex->definitions, guint, 0)] : NULL;
}

/* What tells the entity from others that are declared alike. */
static RtsHash identity_of(const Linker *linker, const Vertex *vertex)
{
    if (vertex->key != 0)
        return vertex->key;
    const Vertex *definition = only_definition(linker, vertex);
    if (definition != NULL && definition->key != 0)
        return definition->key;
    const guint flags = vertex->entity->flags;
    const gboolean is_static =
        (flags & (RTS_ENTITY_UNLINKED | RTS_ENTITY_DEFINED | RTS_ENTITY_AUTOMATIC | RTS_ENTITY_LOCAL)) ==
        (RTS_ENTITY_UNLINKED | RTS_ENTITY_DEFINED);
    return rts_hash_number(vertex->entity->name, is_static ? linker->units[vertex->unit].identity : 0);
}

static gboolean is_type_in_outline(const Linker *linker, guint meaning)
{
    return meaning % 2 == 0 &&
           (linker->vertices[meaning / 2].entity->flags & (RTS_ENTITY_TYPE | RTS_ENTITY_EXACT)) == RTS_ENTITY_TYPE;
}

static RtsHash own_hash(const Linker *linker, guint meaning)
{
    const Vertex *vertex = &linker->vertices[meaning / 2];
    const RtsEntity *entity = vertex->entity;
    const RtsHash parts[] = {identity_of(linker, vertex), is_type_in_outline(linker, meaning) ? 0 : entity->own,
                             entity->type, entity->flags & RTS_ENTITY_DEFINED, vertex->binding};
    return rts_hash_bytes(0, parts, sizeof parts);
}

/* The meanings that one depends on. */
static GArray *needs_of(const Linker *linker, guint meaning)
{
    const Vertex *vertex = &linker->vertices[meaning / 2];
    GArray *needs =
        neighbours(linker, vertex, is_type_in_outline(linker, meaning) ? RTS_NONE : vertex->entity->first_need);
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
static void finish_component(Linker *linker, guint first)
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
        Meaning *member = &linker->meanings[g_array_index(linker->stack, guint, i)];
        member->hash = rts_hash_number(component, member->hash);
        member->finished = TRUE;
    }
    g_array_set_size(linker->stack, first);
}

static void visit(Linker *linker, guint index)
{
    Meaning *meaning = &linker->meanings[index];
    const guint first = linker->stack->len;
    meaning->order = meaning->lowest = ++linker->visits;
    g_array_append_val(linker->stack, index);
    g_autoptr(GArray) needs = needs_of(linker, index);
    for (guint i = 0; i < needs->len; i++) {
        const Meaning *need = &linker->meanings[g_array_index(needs, guint, i)];
        if (need->order == 0)
            visit(linker, g_array_index(needs, guint, i));
        if (!need->finished)
            meaning->lowest = MIN(meaning->lowest, need->lowest);
    }
    if (meaning->lowest == meaning->order)
        finish_component(linker, first);
}

static RtsHash find_meaning(Linker *linker, const Vertex *vertex, gboolean in_full)
{
    /* A declaration that only repeats the type adds nothing, so it is all the same in which unit the definition is. */
    const Vertex *definition = only_definition(linker, vertex);
    if (!in_full && definition != NULL && vertex->entity->own == 0 && vertex->entity->type == definition->entity->type)
        vertex = definition;
    const guint index = 2 * (guint)(vertex - linker->vertices) + (guint)in_full;
    if (linker->meanings[index].order == 0)
        visit(linker, index);
    return linker->meanings[index].hash;
}

static RtsHash meaning_of(Linker *linker, const Vertex *vertex)
{
    return find_meaning(linker, vertex, TRUE);
}

static void resolve_mention(Linker *linker, const Vertex *vertex, const RtsMention *mention, const RtsGraph *graph)
{
    if (mention->kind == RTS_MENTION_NODE || mention->kind == RTS_MENTION_OUTLINE) {
        RtsNode *node = RTS_NODE(graph, mention->index);
        node->hash = rts_hash_number(node->hash, find_meaning(linker, vertex, mention->kind == RTS_MENTION_NODE));
        return;
    }
    RtsTerm *term = RTS_TERM(graph, mention->index);
    if (mention->kind == RTS_MENTION_PRIVATE) {
        term->flags |= is_private(linker, vertex) ? RTS_TERM_PRIVATE : 0;
    } else {
        term->operation = rts_hash_number(term->operation, meaning_of(linker, vertex));
        term->flags |= vertex->has_effect ? RTS_TERM_EFFECT : 0;
    }
}

static void hash_terms(const RtsGraph *graph)
{
    for (guint i = graph->terms->len; i-- > 0;) {
        RtsTerm *term = RTS_TERM(graph, i);
        term->hash = term->operation;
        for (const RtsTerm *child = term + 1; child < term + term->size; child += child->size) {
            term->hash = rts_hash_number(term->hash, child->hash);
            term->flags |= child->flags & RTS_TERM_EFFECT;
        }
    }
}

/* A declaration is not deleted just because the version no longer uses its variable. */
static void keep_declarations(const RtsGraph *graph, const RtsGraph *base)
{
    g_autoptr(GHashTable) statements = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < base->nodes->len; i++)
        if (RTS_NODE(base, i)->kind == RTS_NODE_STATEMENT)
            g_hash_table_add(statements, RTS_HASH_KEY(RTS_NODE(base, i)->hash));
    for (guint i = 0; i < graph->nodes->len; i++)
        if (g_hash_table_contains(statements, RTS_HASH_KEY(RTS_NODE(graph, i)->hash)))
            RTS_NODE(graph, i)->kind = RTS_NODE_STATEMENT;
}

static RtsGraph *finish_graph(Linker *linker, guint unit, const RtsDraft *draft)
{
    RtsGraph *graph = rts_graph_new();
    g_array_append_vals(graph->nodes, draft->graph->nodes->data, draft->graph->nodes->len);
    g_array_append_vals(graph->edges, draft->graph->edges->data, draft->graph->edges->len);
    g_array_append_vals(graph->accesses, draft->graph->accesses->data, draft->graph->accesses->len);
    g_array_append_vals(graph->terms, draft->graph->terms->data, draft->graph->terms->len);
    for (guint i = 0; i < draft->mentions->len; i++) {
        const RtsMention *mention = &g_array_index(draft->mentions, RtsMention, i);
        resolve_mention(linker, vertex_of(linker, unit, mention->entity), mention, graph);
    }
    hash_terms(graph);
    for (guint i = 0; !is_provable(linker, unit) && i < graph->nodes->len; i++)
        RTS_NODE(graph, i)->term = RTS_NONE;
    graph->identity = rts_graph_hash(graph);
    return graph;
}

static void add_function(RtsProgram *program, Linker *linker, guint unit, const RtsDraft *draft)
{
    const Vertex *vertex = vertex_of(linker, unit, draft->entity);
    g_autoptr(RtsGraph) graph = finish_graph(linker, unit, draft);
    RtsFunction function = {
        .key = vertex->key,
        .symbol = vertex->entity->symbol,
        .unit = rts_hash_text(0, linker->units[unit].parsed->name),
        .text = draft->text,
        .name = draft->name,
        .file = draft->file,
        .line = draft->line,
        .graph = graph,
    };
    while (rts_program_find(program, function.key) != NULL) /* gcc lets `extern inline` be defined again */
        function.key = rts_hash_number(function.key, 0);
    const RtsFunction *before = linker->base != NULL ? rts_program_find(linker->base, function.key) : NULL;
    if (before != NULL && before->graph->identity == graph->identity) {
        function.graph = before->graph;
    } else if (before != NULL) {
        keep_declarations(graph, before->graph);
        graph->identity = rts_graph_hash(graph);
    }
    rts_program_add_function(program, &function);
}

static void add_ambient(RtsProgram *program, RtsAmbientKind kind, const char *path, RtsHash hash)
{
    if (hash != 0)
        rts_program_add_ambient(program, kind, path, hash);
}

/* The hashes of a program's or library's ambients, by kind. */
static void hash_definitions(RtsProgram *program, Linker *linker, const RtsBuiltFile *file, guint unit, RtsHash *hashes)
{
    const RtsParsedUnit *parsed = linker->units[unit].parsed;
    for (guint i = 0; i < parsed->defined->len; i++) {
        const Vertex *vertex = vertex_of(linker, unit, g_array_index(parsed->defined, guint, i));
        const guint flags = vertex->entity->flags;
        if (flags & RTS_ENTITY_STARTUP) { /* in order, as they run */
            hashes[RTS_AMBIENT_STARTUP] = rts_hash_number(hashes[RTS_AMBIENT_STARTUP], meaning_of(linker, vertex));
            add_ambient(program, RTS_AMBIENT_CONSTRUCTOR, file->path, vertex->key);
        }
        const External *external = flags & RTS_ENTITY_DEFINED ? external_of(linker, vertex) : NULL;
        if (external == NULL)
            continue;
        /* Who calls a function is seen at its entry. --wrap leaves out the calls within the defining unit. */
        const RtsHash hash = vertex->key != 0
                                 ? rts_hash_number(vertex->key + vertex->entity->symbol, vertex->entity->own)
                                 : meaning_of(linker, vertex);
        hashes[external->flags & RTS_ENTITY_SYSTEM ? RTS_AMBIENT_EXPORTED : RTS_AMBIENT_INTERFACE] +=
            rts_hash_number(hash, file->redirects ? linker->units[unit].identity : 0);
    }
    const Vertex *unparsed = vertex_of(linker, unit, parsed->unparsed);
    if (unparsed->entity->own != 0)
        hashes[RTS_AMBIENT_UNPARSED] = rts_hash_number(hashes[RTS_AMBIENT_UNPARSED], meaning_of(linker, unparsed));
}

/* Adds an ambient for each case of a program, and returns the hash of what matters only when all run together. */
static RtsHash add_cases(RtsProgram *program, Linker *linker, const RtsBuiltFile *file)
{
    RtsHash whole_run = 0;
    g_autoptr(GHashTable) positions =
        g_hash_table_new(g_str_hash, g_str_equal); /* from a case to its ambient, plus 1 */
    for (guint i = 0; file->units != NULL && i < file->units->len; i++) {
        const guint unit = g_array_index(file->units, guint, i);
        const RtsParsedUnit *parsed = linker->units[unit].parsed;
        whole_run += parsed->whole_run;
        for (guint j = 0; j < parsed->registrations->len; j++) {
            const RtsRegistration *registration = &g_array_index(parsed->registrations, RtsRegistration, j);
            if (!g_hash_table_contains(positions, registration->name)) {
                g_autofree char *path = g_strconcat(file->path, "/", registration->name, NULL);
                rts_program_add_ambient(program, RTS_AMBIENT_CASE, path, 0);
                g_hash_table_insert(positions, registration->name, GUINT_TO_POINTER(program->ambients->len));
            }
            const guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, registration->name));
            RtsAmbient *ambient = &g_array_index(program->ambients, RtsAmbient, position - 1);
            const RtsHash meaning = meaning_of(linker, vertex_of(linker, unit, registration->entity));
            ambient->hash = rts_hash_number(ambient->hash, meaning);
            whole_run = rts_hash_number(whole_run, meaning);
        }
    }
    return whole_run;
}

static void add_file(RtsProgram *program, Linker *linker, const RtsBuiltFile *file)
{
    rts_program_add_ambient(program, file->units != NULL ? RTS_AMBIENT_LINKING : RTS_AMBIENT_DATA, file->path,
                            file->outline);
    RtsHash hashes[RTS_AMBIENT_KINDS] = {
        [RTS_AMBIENT_CONTENT] = file->content, [RTS_AMBIENT_FOREIGN] = (RtsHash)is_foreign(linker, file)};
    for (guint i = 0; file->units != NULL && i < file->units->len; i++)
        hash_definitions(program, linker, file, g_array_index(file->units, guint, i), hashes);
    hashes[RTS_AMBIENT_WHOLE_RUN] = add_cases(program, linker, file);
    for (RtsAmbientKind kind = 0; kind < RTS_AMBIENT_KINDS; kind++)
        add_ambient(program, kind, file->path, hashes[kind]);
}

RtsProgram *rts_link(const RtsBuild *build, const RtsParsedUnit *const *units, const RtsProgram *base)
{
    Linker linker = {.base = base};
    linker_init(&linker, build, units);
    RtsProgram *program = rts_program_new();
    for (guint unit = 0; unit < linker.unit_count; unit++) {
        for (guint i = 0; i < units[unit]->drafts->len; i++)
            add_function(program, &linker, unit, units[unit]->drafts->pdata[i]);
        add_ambient(program, RTS_AMBIENT_UNIT, units[unit]->name, units[unit]->tokens);
        if (linker.units[unit].identity != rts_hash_text(0, units[unit]->name))
            add_ambient(program, RTS_AMBIENT_IDENTITY, units[unit]->name, linker.units[unit].identity);
    }
    for (guint i = 0; i < build->files->len; i++)
        add_file(program, &linker, build->files->pdata[i]);
    linker_clear(&linker);
    return program;
}
