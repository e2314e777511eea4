/* Makes one program of the parsed units: the meaning of each name goes into the nodes and ambients that use it. */
#include "harness/frontend/linker.h"

static RtsHash meaning_of(RtsLinker *linker, const RtsVertex *vertex)
{
    return rts_meaning_find(linker, vertex, TRUE);
}

static void resolve_mention(RtsLinker *linker, const RtsVertex *vertex, const RtsMention *mention,
                            const RtsGraph *graph)
{
    if (mention->kind == RTS_MENTION_NODE || mention->kind == RTS_MENTION_OUTLINE) {
        RtsNode *node = RTS_NODE(graph, mention->index);
        node->hash = rts_hash_number(node->hash, rts_meaning_find(linker, vertex, mention->kind == RTS_MENTION_NODE));
        return;
    }
    RtsTerm *term = RTS_TERM(graph, mention->index);
    if (mention->kind == RTS_MENTION_PRIVATE) {
        term->flags |= rts_vertex_is_private(linker, vertex) ? RTS_TERM_PRIVATE : 0;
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

static RtsGraph *finish_graph(RtsLinker *linker, guint unit, const RtsDraft *draft)
{
    RtsGraph *graph = rts_graph_new();
    g_array_append_vals(graph->nodes, draft->graph->nodes->data, draft->graph->nodes->len);
    g_array_append_vals(graph->edges, draft->graph->edges->data, draft->graph->edges->len);
    g_array_append_vals(graph->accesses, draft->graph->accesses->data, draft->graph->accesses->len);
    g_array_append_vals(graph->terms, draft->graph->terms->data, draft->graph->terms->len);
    for (guint i = 0; i < draft->mentions->len; i++) {
        const RtsMention *mention = &g_array_index(draft->mentions, RtsMention, i);
        resolve_mention(linker, rts_vertex_of(linker, unit, mention->entity), mention, graph);
    }
    hash_terms(graph);
    for (guint i = 0; !rts_unit_is_provable(linker, unit) && i < graph->nodes->len; i++)
        RTS_NODE(graph, i)->term = RTS_NONE;
    graph->identity = rts_graph_hash(graph);
    return graph;
}

static void add_function(RtsProgram *program, RtsLinker *linker, guint unit, const RtsDraft *draft)
{
    const RtsVertex *vertex = rts_vertex_of(linker, unit, draft->entity);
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
    if (linker->base != NULL && g_str_has_prefix(draft->name, RTS_AGAIN))
        before = rts_program_find(linker->base, vertex->key);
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
static void hash_definitions(RtsProgram *program, RtsLinker *linker, const RtsBuiltFile *file, guint unit,
                             RtsHash *hashes)
{
    const RtsParsedUnit *parsed = linker->units[unit].parsed;
    for (guint i = 0; i < parsed->defined->len; i++) {
        const RtsVertex *vertex = rts_vertex_of(linker, unit, g_array_index(parsed->defined, guint, i));
        const guint flags = vertex->entity->flags;
        if (flags & RTS_ENTITY_STARTUP) { /* in order, as they run */
            hashes[RTS_AMBIENT_STARTUP] = rts_hash_number(hashes[RTS_AMBIENT_STARTUP], meaning_of(linker, vertex));
            add_ambient(program, RTS_AMBIENT_CONSTRUCTOR, file->path, vertex->key);
        }
        const RtsExternal *external = flags & RTS_ENTITY_DEFINED ? rts_external_of(linker, vertex) : NULL;
        if (external == NULL)
            continue;
        /* Who calls a function is seen at its entry. --wrap leaves out the calls within the defining unit. */
        const RtsHash hash = vertex->key != 0
                                 ? rts_hash_number(vertex->key + vertex->entity->symbol, vertex->entity->own)
                                 : meaning_of(linker, vertex);
        hashes[external->flags & RTS_ENTITY_SYSTEM ? RTS_AMBIENT_EXPORTED : RTS_AMBIENT_INTERFACE] +=
            rts_hash_number(hash, file->redirects ? linker->units[unit].identity : 0);
    }
    const RtsVertex *unparsed = rts_vertex_of(linker, unit, parsed->unparsed);
    if (unparsed->entity->own != 0)
        hashes[RTS_AMBIENT_UNPARSED] = rts_hash_number(hashes[RTS_AMBIENT_UNPARSED], meaning_of(linker, unparsed));
}

/* Adds an ambient for each case of a program, and returns the hash of what matters only when all run together. */
static RtsHash add_cases(RtsProgram *program, RtsLinker *linker, const RtsBuiltFile *file)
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
            const RtsHash meaning = meaning_of(linker, rts_vertex_of(linker, unit, registration->entity));
            ambient->hash = rts_hash_number(ambient->hash, meaning);
            whole_run = rts_hash_number(whole_run, meaning);
        }
    }
    return whole_run;
}

static void add_file(RtsProgram *program, RtsLinker *linker, const RtsBuiltFile *file)
{
    rts_program_add_ambient(program, file->units != NULL ? RTS_AMBIENT_LINKING : RTS_AMBIENT_DATA, file->path,
                            file->outline);
    RtsHash hashes[RTS_AMBIENT_KINDS] = {
        [RTS_AMBIENT_CONTENT] = file->content, [RTS_AMBIENT_FOREIGN] = (RtsHash)rts_file_is_foreign(linker, file)};
    for (guint i = 0; file->units != NULL && i < file->units->len; i++)
        hash_definitions(program, linker, file, g_array_index(file->units, guint, i), hashes);
    hashes[RTS_AMBIENT_WHOLE_RUN] = add_cases(program, linker, file);
    for (RtsAmbientKind kind = 0; kind < RTS_AMBIENT_KINDS; kind++)
        add_ambient(program, kind, file->path, hashes[kind]);
}

RtsProgram *rts_link(const RtsBuild *build, const RtsParsedUnit *const *units, const RtsProgram *base)
{
    RtsLinker linker = {.base = base};
    rts_linker_init(&linker, build, units);
    rts_linker_inherit(&linker);
    rts_linker_bind(&linker);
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
    rts_linker_clear(&linker);
    return program;
}
