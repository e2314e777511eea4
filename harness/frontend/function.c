/* A body is first read statement by statement. If anything in it is not understood, it is read again as one node. */
#include "harness/frontend/body.h"

#include "core/tool.h"
#include "harness/frontend/types.h"

/* Returns the tokens of the named ones. They depend on whatever the function's header does. */
static GArray *declare_parameters(RtsNames *names, const RtsDefinition *definition)
{
    GArray *parameters = g_array_new(FALSE, FALSE, sizeof(guint));
    for (int i = 0; i < clang_Cursor_getNumArguments(definition->cursor); i++) {
        const CXCursor cursor = clang_Cursor_getArgument(definition->cursor, (guint)i);
        const guint name = rts_cursor_token(names->tokens, cursor);
        if (rts_type_has_variable_length(clang_getCursorType(cursor))) /* computed at each call, with no node */
            RTS_ENTITY(names->parsed, definition->entity)->flags |= RTS_ENTITY_EFFECT;
        if (!rts_cursor_has_name(names->tokens, cursor))
            continue;
        const guint entity = rts_names_declare(names, name, FALSE, RTS_ENTITY_UNLINKED | RTS_ENTITY_AUTOMATIC);
        RTS_ENTITY(names->parsed, entity)->type = rts_type_hash(clang_getCursorType(cursor));
        rts_unit_prepend(names->parsed, &RTS_ENTITY(names->parsed, entity)->first_need, definition->entity);
        g_array_append_val(parameters, name);
    }
    return parameters;
}

/* Opens the edge out of a node, with its probe where the function starts. */
static void leave_at_start(RtsNodes *nodes, guint node, RtsSpan braces)
{
    const RtsBody *body = &nodes->body;
    const guint edge = rts_nodes_add_edge(nodes, node, RTS_EDGE_NEXT);
    g_array_append_val(nodes->open, edge);
    rts_edits_before(body->edits, RTS_PROFILE_EDGES, body->tokens, braces, "{ %s", rts_nodes_probe(nodes, edge).text);
    rts_edits_after(body->edits, RTS_PROFILE_EDGES, body->tokens, braces, "}");
}

static void add_entry(RtsNodes *nodes, const RtsDefinition *definition)
{
    const RtsBody *body = &nodes->body;
    rts_nodes_add(nodes, RTS_NODE_ENTRY, definition->name);
    rts_nodes_add(nodes, RTS_NODE_EXIT, definition->braces.end - 1);
    RTS_NODE(body->graph, RTS_ENTRY)->hash = body->names->setting;
    for (int i = -1; i < clang_Cursor_getNumArguments(definition->cursor); i++) { /* what is passed whole */
        const CXType type = i < 0 ? clang_getCursorResultType(definition->cursor)
                                  : clang_getCursorType(clang_Cursor_getArgument(definition->cursor, (guint)i));
        RTS_NODE(body->graph, RTS_ENTRY)->hash += rts_type_is_array(type) ? 0 : rts_record_hash(type);
        nodes->obscure |= rts_type_has_variable_length(type);
    }
    g_array_append_val(body->names->named, definition->entity);
    rts_nodes_digest(nodes, RTS_ENTRY, (RtsSpan){definition->header.first, definition->name});
    rts_nodes_digest(nodes, RTS_ENTRY, (RtsSpan){definition->name + 1, definition->header.end});
    leave_at_start(nodes, RTS_ENTRY, definition->braces);
}

static void read_body(RtsNodes *nodes, const RtsDefinition *definition, const RtsSyntax *syntax)
{
    const RtsBody *body = &nodes->body;
    const RtsSpan braces = definition->braces;
    g_autoptr(GArray) parameters = declare_parameters(body->names, definition);
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    for (RtsToken *token = &body->tokens->at[braces.end]; token-- > &body->tokens->at[braces.first];)
        token->recurs = token->role == RTS_TOKEN_NAME && !g_hash_table_add(later, RTS_HASH_KEY(token->word));
    /* Assembly may depend on `register`, which probes of accesses must remove. */
    nodes->blind = rts_span_has(body->tokens, braces, RTS_WORDS(RTS_ASSEMBLY_WORDS));
    if (!nodes->blind) {
        rts_accesses_enter(body, braces, parameters);
        const guint term = rts_terms_of_parameters(body, definition->cursor, braces, parameters);
        RTS_NODE(body->graph, RTS_ENTRY)->term = term;
    }
    rts_flow_read(nodes, syntax);
    if (!nodes->blind)
        rts_accesses_drop_register(body, (RtsSpan){definition->header.first, braces.end});
}

/* Returns whether the body has a pragma, which may bind to the statement after it so that no probe fits between. */
static gboolean hash_pragmas(const RtsTokens *tokens, RtsSpan braces, RtsHash *hash)
{
    gboolean found = FALSE;
    for (guint i = 0; i < tokens->pragmas->len; i++) {
        const RtsPragma *pragma = &g_array_index(tokens->pragmas, RtsPragma, i);
        if (pragma->token > braces.first && pragma->token < braces.end) {
            *hash = rts_hash_text(rts_hash_number(*hash, pragma->token - braces.first), pragma->text);
            found = TRUE;
        }
    }
    return found;
}

static void read_opaque_body(RtsNodes *nodes, const RtsDefinition *definition, RtsHash pragmas)
{
    const RtsBody *body = &nodes->body;
    const guint node = rts_nodes_add(nodes, RTS_NODE_OPAQUE, definition->braces.first);
    nodes->obscure = TRUE;
    RTS_NODE(body->graph, node)->hash = pragmas;
    RTS_NODE(body->graph, node)->blind = TRUE;
    rts_nodes_digest(nodes, node, definition->braces);
    RTS_ENTITY(body->parsed, definition->entity)->flags |= RTS_ENTITY_EFFECT;
    leave_at_start(nodes, node, definition->braces);
}

/* Reads the body from its syntax or, with none, as opaque. Returns NULL if it is not understood. */
static RtsDraft *draft_function(RtsNames *names, RtsEdits *edits, const RtsDefinition *definition,
                                const RtsSyntax *syntax, RtsHash pragmas)
{
    RtsTokens *tokens = names->tokens;
    g_autofree char *name = rts_string_take(clang_getCursorSpelling(definition->cursor));
    g_autoptr(RtsDraft) draft = rts_draft_new(name, rts_token_file(tokens, definition->name)->name,
                                              tokens->at[definition->name].line, definition->entity);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint)),
                      last_edges = g_array_new(FALSE, FALSE, sizeof(guint));
    RtsNodes nodes = {
        .body = {tokens, names, names->parsed, edits, draft, draft->graph}, .open = open, .last_edges = last_edges};
    const guint block = rts_names_open_block(names);
    add_entry(&nodes, definition);
    names->function = RTS_ENTITY(names->parsed, definition->entity)->symbol;
    names->function_name = tokens->at[definition->name].word;
    names->rows = 0;
    names->body_start = definition->header.first;
    if (syntax != NULL)
        read_body(&nodes, definition, syntax);
    else
        read_opaque_body(&nodes, definition, pragmas);
    names->function = names->function_name = 0;
    rts_names_close_block(names, block);
    return nodes.failed ? NULL : g_steal_pointer(&draft);
}

/* Returns NULL, with the tokens and edits as they were, if the body is not understood. */
static RtsDraft *try_syntax(RtsNames *names, RtsEdits *edits, const RtsDefinition *definition)
{
    RtsToken *first = &names->tokens->at[definition->braces.first];
    const gsize size = (definition->braces.end - definition->braces.first) * sizeof *first;
    g_autofree RtsToken *untouched = g_memdup2(first, size);
    const guint mark = rts_edits_mark(edits);
    g_autoptr(RtsSyntax) syntax = rts_syntax_read(names->tokens, definition->body);
    RtsDraft *draft = syntax != NULL ? draft_function(names, edits, definition, syntax, 0) : NULL;
    if (draft == NULL) {
        memcpy(first, untouched, size);
        rts_edits_undo(edits, mark);
    }
    return draft;
}

void rts_function_read(RtsNames *names, RtsEdits *edits, const RtsDefinition *definition)
{
    const RtsTokens *tokens = names->tokens;
    for (guint i = definition->braces.first; i < definition->braces.end; i++)
        if (rts_token_is_one_of(tokens, i,
                                RTS_WORDS("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__builtin_FUNCTION")))
            tokens->at[i].hash += tokens->at[definition->name].word;
    g_hash_table_remove_all(names->statics); /* a function may be defined again */
    RtsHash pragmas = 0;
    const RtsSpan whole = {definition->header.first, definition->braces.end};
    const gboolean readable =
        !hash_pragmas(names->tokens, definition->braces, &pragmas) && !rts_span_has_error(names->tokens, whole);
    RtsDraft *draft = readable ? try_syntax(names, edits, definition) : NULL;
    if (draft == NULL)
        draft = draft_function(names, edits, definition, NULL, pragmas);
    draft->text = rts_span_spelling(names->tokens, whole, pragmas);
    rts_unit_add_draft(names->parsed, draft);
}
