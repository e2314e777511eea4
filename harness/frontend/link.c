#include "harness/frontend/frontend.h"

#include "harness/frontend/symbols.h"

static void resolve_mention(RtsSymbols *symbols, guint unit, const RtsMention *mention, const RtsGraph *graph)
{
    if (mention->kind == RTS_MENTION_NODE) {
        RtsNode *node = RTS_NODE(graph, mention->index);
        node->hash = rts_hash_number(node->hash, rts_symbols_meaning(symbols, unit, mention->entity));
        return;
    }
    RtsTerm *term = RTS_TERM(graph, mention->index);
    if (mention->kind == RTS_MENTION_PRIVATE) {
        term->flags |= rts_symbols_is_private(symbols, unit, mention->entity) ? RTS_TERM_PRIVATE : 0;
    } else {
        term->operation = rts_hash_number(term->operation, rts_symbols_meaning(symbols, unit, mention->entity));
        term->flags |= rts_symbols_has_effect(symbols, unit, mention->entity) ? RTS_TERM_EFFECT : 0;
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

static RtsGraph *finish_graph(RtsSymbols *symbols, guint unit, const RtsDraft *draft)
{
    RtsGraph *graph = rts_graph_new();
    g_array_append_vals(graph->nodes, draft->graph->nodes->data, draft->graph->nodes->len);
    g_array_append_vals(graph->edges, draft->graph->edges->data, draft->graph->edges->len);
    g_array_append_vals(graph->accesses, draft->graph->accesses->data, draft->graph->accesses->len);
    g_array_append_vals(graph->terms, draft->graph->terms->data, draft->graph->terms->len);
    for (guint i = 0; i < draft->mentions->len; i++)
        resolve_mention(symbols, unit, &g_array_index(draft->mentions, RtsMention, i), graph);
    hash_terms(graph);
    graph->identity = rts_graph_hash(graph);
    return graph;
}

static void add_function(RtsProgram *program, RtsSymbols *symbols, const RtsParsedUnit *parsed, guint unit,
                         const RtsDraft *draft, const RtsProgram *base)
{
    const RtsHash symbol = RTS_ENTITY(parsed, draft->entity)->symbol;
    g_autoptr(RtsGraph) graph = finish_graph(symbols, unit, draft);
    RtsFunction function = {
        .key = rts_symbols_is_ambiguous(symbols, unit, draft->entity) ? rts_hash_text(symbol, parsed->name) : symbol,
        .symbol = symbol,
        .unit = rts_hash_text(0, parsed->name),
        .text = draft->text,
        .name = draft->name,
        .file = draft->file,
        .line = draft->line,
        .graph = graph,
    };
    while (rts_program_find(program, function.key) != NULL) /* gcc lets `extern inline` be defined again */
        function.key = rts_hash_number(function.key, 0);
    const RtsFunction *before = base != NULL ? rts_program_find(base, function.key) : NULL;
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

static void add_file(RtsProgram *program, RtsSymbols *symbols, const RtsParsedUnit *const *units,
                     const RtsBuiltFile *file)
{
    RtsHash startup = 0, exported = 0, unparsed = 0;
    for (guint k = 0; file->units != NULL && k < file->units->len; k++) {
        const guint unit = g_array_index(file->units, guint, k);
        const RtsParsedUnit *parsed = units[unit];
        for (guint i = 0; i < parsed->defined->len; i++) {
            const guint entity = g_array_index(parsed->defined, guint, i);
            const guint flags = RTS_ENTITY(parsed, entity)->flags;
            if (flags & RTS_ENTITY_STARTUP) /* in order, as they run */
                startup = rts_hash_number(startup, rts_symbols_meaning(symbols, unit, entity));
            if ((flags & RTS_ENTITY_DEFINED) && rts_symbols_is_exported(symbols, unit, entity))
                exported += rts_symbols_meaning(symbols, unit, entity);
        }
        if (RTS_ENTITY(parsed, parsed->unparsed)->own != 0)
            unparsed = rts_hash_number(unparsed, rts_symbols_meaning(symbols, unit, parsed->unparsed));
    }
    rts_program_add_ambient(program, file->units != NULL ? RTS_AMBIENT_LINKING : RTS_AMBIENT_DATA, file->path,
                            file->outline);
    add_ambient(program, RTS_AMBIENT_CONTENT, file->path, file->content);
    add_ambient(program, RTS_AMBIENT_STARTUP, file->path, startup);
    add_ambient(program, RTS_AMBIENT_EXPORTED, file->path, exported);
    add_ambient(program, RTS_AMBIENT_UNPARSED, file->path, unparsed);
}

RtsProgram *rts_link(const RtsBuild *build, const RtsParsedUnit *const *units, const RtsProgram *base)
{
    gboolean foreign = FALSE;
    for (guint i = 0; i < build->files->len; i++)
        foreign |= ((const RtsBuiltFile *)build->files->pdata[i])->foreign;
    g_autoptr(RtsSymbols) symbols = rts_symbols_new(units, build->units->len, foreign);
    RtsProgram *program = rts_program_new();
    for (guint unit = 0; unit < build->units->len; unit++) {
        for (guint i = 0; i < units[unit]->drafts->len; i++)
            add_function(program, symbols, units[unit], unit, units[unit]->drafts->pdata[i], base);
        add_ambient(program, RTS_AMBIENT_UNIT, units[unit]->name, units[unit]->tokens);
    }
    for (guint i = 0; i < build->files->len; i++)
        add_file(program, symbols, units, build->files->pdata[i]);
    return program;
}
