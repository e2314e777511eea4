/*
 * An external name depends on the definitions that it can be bound to, in the programs and libraries that hold its
 * unit. An executable takes its own definition or else a library's; a library's can come from anywhere. An executable
 * that the base lacks counts only for its own units, since a test reaches it only through another change. So a new test
 * program, with a main and a setUp of its own, changes no meaning in the others.
 */
#include "harness/frontend/linker.h"

static void external_free(gpointer data)
{
    g_array_unref(((RtsExternal *)data)->definitions);
    g_free(data);
}

static void binary_free(gpointer data)
{
    g_free(((RtsBinary *)data)->ranks);
    g_free(data);
}

RtsExternal *rts_external_of(const RtsLinker *linker, const RtsVertex *vertex)
{
    if (vertex->entity->flags & RTS_ENTITY_UNLINKED)
        return NULL;
    return g_hash_table_lookup(linker->externals, RTS_HASH_KEY(vertex->entity->symbol));
}

RtsVertex *rts_vertex_of(const RtsLinker *linker, guint unit, guint entity)
{
    return &linker->vertices[linker->units[unit].first_vertex + entity];
}

static void gather_externals(const RtsLinker *linker)
{
    for (guint i = 0; i < linker->vertex_count; i++) {
        const RtsEntity *entity = linker->vertices[i].entity;
        if ((entity->flags & (RTS_ENTITY_DEFINED | RTS_ENTITY_UNLINKED)) != RTS_ENTITY_DEFINED)
            continue;
        RtsExternal *external = rts_external_of(linker, &linker->vertices[i]);
        if (external == NULL) {
            external = g_new0(RtsExternal, 1);
            external->definitions = g_array_new(FALSE, FALSE, sizeof(guint));
            g_hash_table_insert(linker->externals, RTS_HASH_KEY(entity->symbol), external);
        }
        g_array_append_val(external->definitions, i);
        if (entity->flags & RTS_ENTITY_RENAMED) /* its users know it by another name */
            external->flags |= RTS_ENTITY_SYSTEM;
    }
    for (guint i = 0; i < linker->vertex_count; i++) {
        RtsExternal *external = rts_external_of(linker, &linker->vertices[i]);
        if (external != NULL)
            external->flags |= linker->vertices[i].entity->flags;
    }
}

gboolean rts_file_is_foreign(const RtsLinker *linker, const RtsBuiltFile *file)
{
    gboolean foreign = file->foreign || file->redirects;
    for (guint i = 0; file->units != NULL && i < file->units->len; i++)
        foreign |= linker->units[g_array_index(file->units, guint, i)].parsed->looks_up_names;
    return foreign;
}

static gboolean is_executable(const RtsLinker *linker, const RtsBuiltFile *file)
{
    gboolean has_main = FALSE;
    for (guint i = 0; i < file->units->len; i++)
        has_main |= linker->units[g_array_index(file->units, guint, i)].parsed->defines_main;
    return has_main;
}

static void add_binary(RtsLinker *linker, const RtsBuiltFile *file, gboolean is_new)
{
    RtsBinary *binary = g_new(RtsBinary, 1);
    *binary = (RtsBinary){file, g_new0(guint, linker->unit_count), is_executable(linker, file)};
    g_ptr_array_add(linker->binaries, binary);
    for (guint rank = file->units->len; rank > 0; rank--) {
        const guint number = g_array_index(file->units, guint, rank - 1);
        RtsLinkedUnit *unit = &linker->units[number];
        binary->ranks[number] = rank;
        unit->is_new &= is_new;
        if (is_new == unit->is_new) {
            g_ptr_array_add(unit->binaries, binary);
            unit->paths += rts_hash_text(0, file->path);
            unit->in_library |= !binary->is_executable;
        }
    }
}

static void gather_binaries(RtsLinker *linker, const GPtrArray *files)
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
        linker->has_foreign |= rts_file_is_foreign(linker, file);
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
static RtsHash bind_in(const RtsLinker *linker, const RtsBinary *binary, const GArray *definitions, gboolean *used)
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
        const RtsVertex *definition = &linker->vertices[g_array_index(definitions, guint, i)];
        const guint number = definition->unit;
        const RtsLinkedUnit *unit = &linker->units[number];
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

static void bind_name(const RtsLinker *linker, RtsVertex *vertex, const GArray *definitions)
{
    const GPtrArray *binaries = linker->units[vertex->unit].binaries;
    g_autofree gboolean *used = g_new0(gboolean, definitions->len);
    vertex->unbound = binaries->len == 0;
    for (guint i = 0; i < binaries->len; i++) {
        const RtsBinary *binary = binaries->pdata[i];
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

GArray *rts_vertex_neighbours(const RtsLinker *linker, const RtsVertex *vertex, guint first_item)
{
    const RtsLinkedUnit *unit = &linker->units[vertex->unit];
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
static gboolean is_open(const RtsLinker *linker, const RtsVertex *vertex)
{
    if (vertex->entity->flags & RTS_ENTITY_UNLINKED)
        return FALSE;
    const RtsExternal *external = rts_external_of(linker, vertex);
    if (vertex->definitions == NULL || vertex->unbound || linker->has_foreign || (external->flags & RTS_ENTITY_SYSTEM))
        return TRUE;
    gboolean in_library = FALSE;
    for (guint i = 0; i < vertex->definitions->len; i++)
        in_library |= linker->units[linker->vertices[g_array_index(vertex->definitions, guint, i)].unit].in_library;
    return in_library;
}

gboolean rts_vertex_is_private(const RtsLinker *linker, const RtsVertex *vertex)
{
    const RtsExternal *external = rts_external_of(linker, vertex);
    return !is_open(linker, vertex) &&
           !((external != NULL ? external->flags : vertex->entity->flags) & RTS_ENTITY_ESCAPES);
}

gboolean rts_unit_is_provable(const RtsLinker *linker, guint unit)
{
    return linker->units[unit].parsed->ordinary && !linker->sets_float_mode;
}

/* A function has no effect until one is found in it or in what it calls; one that is not ours must promise so. */
static void find_effects(const RtsLinker *linker)
{
    g_autoptr(GPtrArray) pure = g_ptr_array_new();
    for (RtsVertex *vertex = linker->vertices; vertex < linker->vertices + linker->vertex_count; vertex++) {
        const guint flags = vertex->entity->flags;
        if (!(flags & RTS_ENTITY_FUNCTION))
            continue;
        const gboolean is_ours = vertex->definitions != NULL || (flags & RTS_ENTITY_DEFINED);
        const gboolean promises = (flags & RTS_ENTITY_PURE) && (flags & RTS_ENTITY_SYSTEM) && !linker->has_foreign;
        vertex->has_effect = (flags & RTS_ENTITY_EFFECT) || !rts_unit_is_provable(linker, vertex->unit) ||
                             (is_ours ? is_open(linker, vertex) : !promises);
        if (is_ours && !vertex->has_effect)
            g_ptr_array_add(pure, vertex);
    }
    for (gboolean found = TRUE; found;) {
        found = FALSE;
        for (guint i = 0; i < pure->len; i++) {
            RtsVertex *vertex = pure->pdata[i];
            if (vertex->has_effect)
                continue;
            g_autoptr(GArray) callees = rts_vertex_neighbours(linker, vertex, vertex->entity->first_call);
            for (guint j = 0; j < callees->len; j++)
                vertex->has_effect |= linker->vertices[g_array_index(callees, guint, j)].has_effect;
            found |= vertex->has_effect;
        }
    }
}

void rts_linker_init(RtsLinker *linker, const RtsBuild *build, const RtsParsedUnit *const *units)
{
    linker->unit_count = build->units->len;
    linker->units = g_new(RtsLinkedUnit, linker->unit_count);
    for (guint i = 0; i < linker->unit_count; i++) {
        linker->units[i] = (RtsLinkedUnit){
            units[i], linker->vertex_count, rts_hash_text(0, units[i]->name), g_ptr_array_new(), 0, FALSE, TRUE};
        linker->vertex_count += units[i]->entities->len;
        linker->sets_float_mode |= units[i]->sets_float_mode;
    }
    linker->vertices = g_new(RtsVertex, linker->vertex_count);
    for (guint unit = 0; unit < linker->unit_count; unit++)
        for (guint i = 0; i < units[unit]->entities->len; i++)
            *rts_vertex_of(linker, unit, i) = (RtsVertex){.entity = RTS_ENTITY(units[unit], i), .unit = unit};
    linker->meanings = g_new0(RtsMeaning, 2 * (gsize)linker->vertex_count);
    linker->externals = g_hash_table_new_full(NULL, NULL, NULL, external_free);
    linker->binaries = g_ptr_array_new_with_free_func(binary_free);
    linker->stack = g_array_new(FALSE, FALSE, sizeof(guint));
    gather_externals(linker);
    gather_binaries(linker, build->files);
}

void rts_linker_bind(const RtsLinker *linker)
{
    for (RtsVertex *vertex = linker->vertices; vertex < linker->vertices + linker->vertex_count; vertex++)
        if (rts_external_of(linker, vertex) != NULL)
            bind_name(linker, vertex, rts_external_of(linker, vertex)->definitions);
    find_effects(linker);
}

void rts_linker_clear(RtsLinker *linker)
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
