#include "core/program.h"

/* Graphs are hashed and stored as they lie in memory, so they have no padding. */
G_STATIC_ASSERT(sizeof(RtsNode) == 32 && sizeof(RtsEdge) == 32 && sizeof(RtsAccess) == 16 && sizeof(RtsTerm) == 40);

gboolean rts_term_is_dispensable(const RtsTerm *term)
{
    if (term->kind != RTS_TERM_STORE)
        return !(term->flags & RTS_TERM_EFFECT);
    for (const RtsTerm *child = term + 1; child < term + term->size; child += child->size)
        if (child->flags & RTS_TERM_EFFECT)
            return FALSE;
    return (term->flags & RTS_TERM_PRIVATE) != 0;
}

RtsGraph *rts_graph_new(void)
{
    RtsGraph *graph = g_atomic_rc_box_new0(RtsGraph);
    graph->nodes = g_array_new(FALSE, FALSE, sizeof(RtsNode));
    graph->edges = g_array_new(FALSE, FALSE, sizeof(RtsEdge));
    graph->accesses = g_array_new(FALSE, FALSE, sizeof(RtsAccess));
    graph->terms = g_array_new(FALSE, FALSE, sizeof(RtsTerm));
    return graph;
}

RtsGraph *rts_graph_ref(RtsGraph *graph)
{
    return g_atomic_rc_box_acquire(graph);
}

static void clear_graph(gpointer data)
{
    RtsGraph *graph = data;
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
    g_array_unref(graph->accesses);
    g_array_unref(graph->terms);
}

void rts_graph_unref(RtsGraph *graph)
{
    g_atomic_rc_box_release_full(graph, clear_graph);
}

RtsHash rts_graph_hash(const RtsGraph *graph)
{
    GArray *const parts[] = {graph->nodes, graph->edges, graph->accesses, graph->terms};
    RtsHash hash = 0;
    for (guint i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = rts_hash_bytes(hash, parts[i]->data, (gsize)parts[i]->len * g_array_get_element_size(parts[i]));
    return hash;
}

gboolean rts_graph_is_opaque(const RtsGraph *graph)
{
    return RTS_NODE(graph, graph->nodes->len - 1)->kind == RTS_NODE_OPAQUE;
}

guint rts_graph_target(const RtsGraph *graph, guint edge)
{
    guint node = RTS_EDGE(graph, edge)->to;
    for (guint steps = 0; RTS_NODE(graph, node)->kind == RTS_NODE_INERT && steps < graph->nodes->len; steps++)
        node = RTS_EDGE(graph, RTS_NODE(graph, node)->first_edge)->to;
    return node;
}

RtsProgram *rts_program_new(void)
{
    RtsProgram *program = g_new0(RtsProgram, 1);
    program->functions = g_array_new(FALSE, FALSE, sizeof(RtsFunction));
    program->ambients = g_array_new(FALSE, FALSE, sizeof(RtsAmbient));
    program->by_key = g_hash_table_new(NULL, NULL);
    program->names = g_string_chunk_new(1024);
    return program;
}

void rts_program_free(RtsProgram *program)
{
    for (guint i = 0; i < program->functions->len; i++)
        rts_graph_unref(RTS_FUNCTION(program, i)->graph);
    g_array_unref(program->functions);
    g_array_unref(program->ambients);
    g_hash_table_unref(program->by_key);
    g_string_chunk_free(program->names);
    g_free(program);
}

void rts_program_add_function(RtsProgram *program, const RtsFunction *function)
{
    RtsFunction added = *function;
    added.name = g_string_chunk_insert(program->names, function->name);
    added.file = g_string_chunk_insert_const(program->names, function->file);
    added.graph = rts_graph_ref(function->graph);
    added.first_edge = program->edge_count;
    added.first_access = program->access_count;
    added.first_term = program->term_count;
    program->edge_count += added.graph->edges->len;
    program->access_count += added.graph->accesses->len;
    program->term_count += added.graph->terms->len;
    g_array_append_val(program->functions, added);
    g_hash_table_insert(program->by_key, RTS_HASH_KEY(added.key), GUINT_TO_POINTER(program->functions->len));
}

void rts_program_add_ambient(RtsProgram *program, RtsAmbientKind kind, const char *path, RtsHash hash)
{
    const RtsAmbient ambient = {kind, g_string_chunk_insert_const(program->names, path), hash};
    g_array_append_val(program->ambients, ambient);
}

#define AMBIENT(program, index) (&g_array_index((program)->ambients, RtsAmbient, (index)))

static gboolean is_same_function(const RtsFunction *a, const RtsFunction *b)
{
    return a->symbol == b->symbol && a->unit == b->unit && a->text == b->text && a->line == b->line &&
           a->graph->identity == b->graph->identity && g_str_equal(a->name, b->name) && g_str_equal(a->file, b->file);
}

RtsProgram *rts_program_changes(const RtsProgram *base, const RtsProgram *version)
{
    if (version->functions->len != base->functions->len || version->ambients->len != base->ambients->len)
        return NULL;
    g_autoptr(RtsProgram) changes = rts_program_new();
    for (guint i = 0; i < base->functions->len; i++) {
        if (RTS_FUNCTION(version, i)->key != RTS_FUNCTION(base, i)->key)
            return NULL;
        if (!is_same_function(RTS_FUNCTION(version, i), RTS_FUNCTION(base, i)))
            rts_program_add_function(changes, RTS_FUNCTION(version, i));
    }
    for (guint i = 0; i < base->ambients->len; i++) {
        const RtsAmbient *before = AMBIENT(base, i), *after = AMBIENT(version, i);
        if (after->kind != before->kind || !g_str_equal(after->path, before->path) ||
            (after->hash != before->hash && after->kind != RTS_AMBIENT_UNIT))
            return NULL;
        if (after->hash != before->hash)
            rts_program_add_ambient(changes, after->kind, after->path, after->hash);
    }
    return g_steal_pointer(&changes);
}

RtsProgram *rts_program_apply(const RtsProgram *base, const RtsProgram *changes)
{
    RtsProgram *program = rts_program_new();
    for (guint i = 0; i < base->functions->len; i++) {
        const RtsFunction *changed = rts_program_find(changes, RTS_FUNCTION(base, i)->key);
        rts_program_add_function(program, changed != NULL ? changed : RTS_FUNCTION(base, i));
    }
    for (guint i = 0; i < base->ambients->len; i++) {
        const RtsAmbient *ambient = AMBIENT(base, i);
        for (guint j = 0; ambient->kind == RTS_AMBIENT_UNIT && j < changes->ambients->len; j++)
            ambient = g_str_equal(AMBIENT(changes, j)->path, ambient->path) ? AMBIENT(changes, j) : ambient;
        rts_program_add_ambient(program, ambient->kind, ambient->path, ambient->hash);
    }
    return program;
}

const RtsFunction *rts_program_find(const RtsProgram *program, RtsHash key)
{
    const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(program->by_key, RTS_HASH_KEY(key)));
    return number != 0 ? RTS_FUNCTION(program, number - 1) : NULL;
}

const RtsFunction *rts_program_access_owner(const RtsProgram *program, guint access)
{
    guint low = 0, high = program->functions->len;
    while (high - low > 1) {
        const guint middle = (low + high) / 2;
        if (RTS_FUNCTION(program, middle)->first_access <= access)
            low = middle;
        else
            high = middle;
    }
    return RTS_FUNCTION(program, low);
}
