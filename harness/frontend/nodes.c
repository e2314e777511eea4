/*
 * A node's hash covers its tokens and, once linked, the meaning of the names in them. A declaration is a node only if
 * reaching it does something; otherwise it counts through the nodes that use what it declares.
 */
#include "harness/frontend/body.h"

#include "core/tool.h"

void rts_nodes_connect(const RtsNodes *nodes, GArray *edges, guint node)
{
    for (guint i = 0; i < edges->len; i++)
        RTS_EDGE(nodes->body.graph, g_array_index(edges, guint, i))->to = node;
    g_array_set_size(edges, 0);
}

guint rts_nodes_add(RtsNodes *nodes, RtsNodeKind kind, guint token)
{
    const RtsBody *body = &nodes->body;
    const guint line = body->tokens->at[token].line;
    const RtsNode node = {
        .hash = rts_hash_number(nodes->cleanups, kind),
        .kind = kind,
        .line = line > body->draft->line ? line - body->draft->line : 0,
        .context = nodes->context,
        .first_edge = RTS_NONE,
        .term = RTS_NONE,
    };
    const guint index = g_array_append_val(body->graph->nodes, node)->len - 1;
    g_array_append_val(nodes->last_edges, node.first_edge);
    rts_nodes_connect(nodes, nodes->open, index);
    return index;
}

guint rts_nodes_add_edge(const RtsNodes *nodes, guint from, RtsEdgeKind kind)
{
    const RtsGraph *graph = nodes->body.graph;
    const RtsEdge edge = {.kind = kind, .from = from, .to = RTS_EXIT, .next = RTS_NONE};
    const guint index = g_array_append_val(graph->edges, edge)->len - 1;
    guint *last = &g_array_index(nodes->last_edges, guint, from);
    *(*last != RTS_NONE ? &RTS_EDGE(graph, *last)->next : &RTS_NODE(graph, from)->first_edge) = index;
    return *last = index;
}

RtsEdgeProbe rts_nodes_probe(const RtsNodes *nodes, guint edge)
{
    RtsEdgeProbe probe = {""};
    const guint number = nodes->body.parsed->edge_count + edge;
    if (nodes->body.edits == NULL)
        return probe;
#if defined(__x86_64__)
    /*
     * `movb $1, ADDRESS`, in bytes so that any assembler syntax takes it. It touches no register and no stack, so that
     * even a program that uses garbage from there runs as before.
     */
    g_snprintf(probe.text, sizeof probe.text,
               "__asm__ __volatile__(\".byte 198,4,37;.long %%c0;.byte 1\"::\"i\"(__rts_e+%u));", number);
#else
    g_snprintf(probe.text, sizeof probe.text, "((volatile char *)(long)__rts_e)[%u] = 1;", number);
#endif
    return probe;
}

void rts_nodes_digest(const RtsNodes *nodes, guint node, RtsSpan span)
{
    const RtsBody *body = &nodes->body;
    RTS_NODE(body->graph, node)->hash = rts_names_digest(body->names, RTS_NODE(body->graph, node)->hash, span);
    const gboolean obscure = nodes->obscure || body->tokens->misreads_constants;
    rts_names_take_mentions(body->names, body->draft, obscure ? RTS_MENTION_NODE : RTS_MENTION_OUTLINE, node);
}

/* Whether control may enter or leave the middle of a node, other than by `return`. */
static gboolean hides_jump(const RtsTokens *tokens, const RtsSyntax *syntax, gboolean in_loop, gboolean in_switch)
{
    if (syntax->kind == RTS_SYNTAX_UNKNOWN || syntax->kind == CXCursor_GCCAsmStmt)
        return rts_span_has(tokens, syntax->span, RTS_WORDS("goto", "break", "continue"));
    if (syntax->kind == CXCursor_GotoStmt || syntax->kind == CXCursor_IndirectGotoStmt ||
        syntax->kind == CXCursor_LabelStmt || (syntax->kind == CXCursor_ContinueStmt && !in_loop) ||
        (syntax->kind == CXCursor_BreakStmt && !in_loop && !in_switch))
        return TRUE;
    for (guint i = 0; i < syntax->count; i++) {
        const gboolean is_last = i + 1 == syntax->count;
        const gboolean loops = syntax->kind == CXCursor_DoStmt ? i == 0
                                                               : is_last && (syntax->kind == CXCursor_WhileStmt ||
                                                                             syntax->kind == CXCursor_ForStmt);
        if (hides_jump(tokens, &syntax->children[i], in_loop || loops,
                       in_switch || (is_last && syntax->kind == CXCursor_SwitchStmt)))
            return TRUE;
    }
    return FALSE;
}

static void find_assertions(const RtsTokens *tokens, const RtsSyntax *syntax, GPtrArray *calls)
{
    if (syntax->kind == CXCursor_CallExpr && rts_token_is(tokens, syntax->span.first, "__assert_fail"))
        g_ptr_array_add(calls, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(syntax)));
    else
        for (guint i = 0; i < syntax->count; i++)
            find_assertions(tokens, &syntax->children[i], calls);
}

static void set_aside(const RtsTokens *tokens, const GPtrArray *calls, gboolean aside)
{
    for (guint i = 0; i < calls->len; i++) {
        const RtsSyntax *call = calls->pdata[i];
        for (guint token = call->span.first; token < call->span.end; token++)
            tokens->at[token].aside = (guint8)aside;
    }
}

/* An assertion's message holds its line. As a node of its own, it matters only to the tests that fail it. */
static void add_assertions(RtsNodes *nodes, guint node, const GPtrArray *calls)
{
    const RtsBody *body = &nodes->body;
    for (guint i = 0; i < calls->len; i++) {
        const RtsSyntax *call = calls->pdata[i];
        const guint edge = rts_nodes_add_edge(nodes, node, RTS_EDGE_ASIDE);
        RTS_EDGE(body->graph, edge)->low = RTS_EDGE(body->graph, edge)->high = i;
        g_array_append_val(nodes->open, edge);
        const guint failure = rts_nodes_add(nodes, RTS_NODE_STATEMENT, call->span.first);
        rts_nodes_digest(nodes, failure, call->span);
        rts_edits_before(body->edits, RTS_PROFILE_EDGES, body->tokens, call->span, "(({ %s }),",
                         rts_nodes_probe(nodes, edge).text);
        rts_edits_after(body->edits, RTS_PROFILE_EDGES, body->tokens, call->span, ")");
    }
}

/* Two statement expressions that are spelled alike still have a static variable each. */
static void number_hidden_statics(RtsNodes *nodes, RtsSpan span)
{
    const RtsTokens *tokens = nodes->body.tokens;
    for (guint i = span.first, enclosed_until = 0; i < span.end; i++) {
        if (rts_token_is(tokens, i, "("))
            enclosed_until = MAX(enclosed_until, tokens->at[i].partner);
        else if (i < enclosed_until && rts_token_is(tokens, i, "static"))
            tokens->at[i].hash += ++nodes->hidden_statics;
    }
}

/* Reads the accesses of the last node, if it can be probed. Returns whether it may have terms too. */
static gboolean read_accesses(RtsNodes *nodes, const RtsSyntax *syntax, gboolean used)
{
    const RtsBody *body = &nodes->body;
    nodes->failed |=
        hides_jump(body->tokens, syntax, FALSE, FALSE) || rts_span_hides_definition(body->tokens, syntax->span);
    nodes->obscure = (syntax->traits & RTS_SYNTAX_OBSCURE) != 0;
    number_hidden_statics(nodes, syntax->span);
    if (nodes->blind || (syntax->traits & RTS_SYNTAX_FRAGILE)) {
        RTS_NODE(body->graph, body->graph->nodes->len - 1)->blind = TRUE;
        RTS_ENTITY(body->parsed, body->draft->entity)->flags |= RTS_ENTITY_EFFECT;
        return FALSE;
    }
    rts_accesses_read(body, syntax, used);
    return nodes->cleanups == 0;
}

static guint terms_of_code(const RtsBody *body, RtsNodeKind kind, const RtsSyntax *syntax)
{
    if (kind == RTS_NODE_BRANCH)
        return rts_terms_of_condition(body, syntax);
    if (kind == RTS_NODE_RETURN)
        return syntax->count > 0 ? rts_terms_of_value(body, syntax->children) : RTS_NONE;
    return kind == RTS_NODE_SWITCH ? rts_terms_of_selector(body, syntax) : rts_terms_of_statement(body, syntax);
}

guint rts_nodes_add_code(RtsNodes *nodes, RtsNodeKind kind, const RtsSyntax *syntax)
{
    const RtsBody *body = &nodes->body;
    const guint node = rts_nodes_add(nodes, kind, syntax->span.first);
    g_autoptr(GPtrArray) assertions = g_ptr_array_new();
    find_assertions(body->tokens, syntax, assertions);
    if (read_accesses(nodes, syntax, kind != RTS_NODE_STATEMENT) && assertions->len == 0) {
        const guint term = terms_of_code(body, kind, syntax);
        RTS_NODE(body->graph, node)->term = term;
    }
    set_aside(body->tokens, assertions, TRUE);
    rts_nodes_digest(nodes, node, syntax->span);
    set_aside(body->tokens, assertions, FALSE);
    add_assertions(nodes, node, assertions);
    return node;
}

static const RtsSyntax *syntax_of(const RtsTokens *tokens, const RtsSyntax *declaration,
                                  const RtsDeclarator *declarator)
{
    const RtsSyntax *syntax = declaration->children;
    while (rts_cursor_token(tokens, syntax->cursor) != declarator->name || syntax->kind == CXCursor_StructDecl)
        syntax++;
    return syntax;
}

/* Whether reaching the declarator does anything that can matter. */
static gboolean is_active(const RtsBody *body, const RtsSyntax *syntax, const RtsDeclarator *declarator)
{
    return (RTS_ENTITY(body->parsed, declarator->entity)->flags & RTS_ENTITY_CLEANUP) ||
           (syntax->traits & (RTS_SYNTAX_EFFECT | RTS_SYNTAX_TRAP)) ||
           (syntax->count > 0 && body->tokens->at[declarator->name].recurs);
}

static GArray *declare(RtsNodes *nodes, const RtsSyntax *declaration)
{
    g_autofree CXCursor *cursors = g_new(CXCursor, declaration->count);
    for (guint i = 0; i < declaration->count; i++) {
        cursors[i] = declaration->children[i].cursor;
        /* What libclang does not expose, such as a local label, is not understood. */
        nodes->failed |= cursors[i].kind == CXCursor_UnexposedDecl || cursors[i].kind == CXCursor_LabelStmt;
    }
    const RtsSpan span = {declaration->span.first, declaration->span.end - 1};
    return rts_declaration_read(nodes->body.names, span, cursors, declaration->count);
}

guint rts_nodes_add_declaration(RtsNodes *nodes, const RtsSyntax *declaration)
{
    const RtsBody *body = &nodes->body;
    g_autoptr(GArray) declarators = declare(nodes, declaration);
    const guint node = rts_nodes_add(nodes, RTS_NODE_INERT, declaration->span.first);
    const gboolean may_have_terms = read_accesses(nodes, declaration, FALSE);
    g_autoptr(GPtrArray) active = g_ptr_array_new(), unused = g_ptr_array_new();
    for (guint i = 0; i < declarators->len; i++) {
        RtsDeclarator *declarator = &g_array_index(declarators, RtsDeclarator, i);
        const RtsSyntax *syntax = syntax_of(body->tokens, declaration, declarator);
        if (is_active(body, syntax, declarator))
            g_ptr_array_add(active, declarator);
        else if (syntax->count > 0)
            g_ptr_array_add(unused, declarator);
    }
    /* One that only sets unused variables stays inert, but has the hash and terms that it would have with a use. */
    const GPtrArray *counted = active->len > 0 ? active : unused;
    if (active->len > 0)
        RTS_NODE(body->graph, node)->kind = RTS_NODE_STATEMENT;
    for (guint i = 0; i < counted->len; i++) {
        const RtsDeclarator *declarator = counted->pdata[i];

        g_array_append_val(body->names->named, declarator->entity);
        rts_nodes_digest(nodes, node, declarator->initialiser);
        RtsEntity *entity = RTS_ENTITY(body->parsed, declarator->entity);
        if (entity->flags & RTS_ENTITY_CLEANUP) {
            nodes->cleanups = rts_hash_number(nodes->cleanups, entity->name);
            RTS_ENTITY(body->parsed, body->draft->entity)->flags |= RTS_ENTITY_EFFECT;
        }
        if (RTS_NODE(body->graph, node)->blind)
            entity->flags |= RTS_ENTITY_ESCAPES;
    }
    if (counted->len == 1 && may_have_terms && nodes->cleanups == 0) {
        const RtsDeclarator *last = counted->pdata[0];
        const guint term = rts_terms_of_initialiser(body, last, syntax_of(body->tokens, declaration, last)->children);
        RTS_NODE(body->graph, node)->term = term;
    }
    return node;
}
