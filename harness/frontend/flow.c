/*
 * Statements are read from libclang's tree and from the tokens side by side. Each must start where the last one ended,
 * so a statement that libclang dropped or misread cannot go unnoticed.
 */
#include "harness/frontend/body.h"

#include "core/tool.h"
#include "harness/frontend/types.h"

#define BEFORE(span, ...) rts_edits_before(flow->nodes->body.edits, RTS_PROFILE_EDGES, flow->tokens, span, __VA_ARGS__)
#define AFTER(span, ...) rts_edits_after(flow->nodes->body.edits, RTS_PROFILE_EDGES, flow->tokens, span, __VA_ARGS__)
#define PROBE(edge) rts_nodes_probe(flow->nodes, edge).text

typedef struct {
    RtsHash label;
    guint edge;
} Jump;

/* What the innermost enclosing statements offer to a jump or a case. */
typedef struct {
    GArray *breaks, *continues; /* guint: edges */
    guint selector;             /* the switch's node */
    guint32 switch_context;
} Targets;

typedef struct {
    RtsNodes *nodes;
    const RtsTokens *tokens;
    RtsGraph *graph;
    Targets targets;
    GHashTable *labels; /* from a name to its node */
    GArray *jumps;      /* Jump */
    guint dispatch;     /* the node that every `goto *p` leads to, or RTS_NONE */
} Flow;

static guint read_statement(Flow *flow, const RtsSyntax *syntax, guint first);

static GArray *edge_list_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(guint));
}

static void move_edges(GArray *to, GArray *from)
{
    g_array_append_vals(to, from->data, from->len);
    g_array_set_size(from, 0);
}

static guint add_edge_to(const Flow *flow, GArray *list, guint from, RtsEdgeKind kind)
{
    const guint edge = rts_nodes_add_edge(flow->nodes, from, kind);
    if (list != NULL)
        g_array_append_val(list, edge);
    return edge;
}

static guint add_open_edge(const Flow *flow, guint from, RtsEdgeKind kind)
{
    return add_edge_to(flow, flow->nodes->open, from, kind);
}

static gboolean require(Flow *flow, gboolean holds)
{
    flow->nodes->failed |= !holds;
    return !flow->nodes->failed;
}

/* Returns the token after the expected one. */
static guint expect(Flow *flow, guint token, const char *spelling)
{
    require(flow, rts_token_is(flow->tokens, token, spelling));
    return MIN(token + 1, flow->tokens->count);
}

static guint read_expression(Flow *flow, RtsNodeKind kind, const RtsSyntax *syntax, guint first, const char *closer)
{
    expect(flow, syntax->span.end, closer);
    require(flow, syntax->span.first == first && syntax->span.end > first);
    return flow->nodes->failed ? RTS_EXIT : rts_nodes_add_code(flow->nodes, kind, syntax);
}

typedef struct {
    guint names;
    RtsHash cleanups;
} Block;

static Block open_block(const Flow *flow)
{
    return (Block){rts_names_open_block(flow->nodes->body.names), flow->nodes->cleanups};
}

static void close_block(Flow *flow, Block block)
{
    rts_names_close_block(flow->nodes->body.names, block.names);
    flow->nodes->cleanups = block.cleanups;
}

/* Reads the statement that another controls, and puts it in braces, starting with the probe of `edge`, if any. */
static guint read_controlled(Flow *flow, const RtsSyntax *syntax, guint first, guint edge, guint role)
{
    const guint32 context = flow->nodes->context;
    flow->nodes->context = (guint32)rts_hash_number(context, role);
    const RtsSpan span = {first, read_statement(flow, syntax, first)};
    flow->nodes->context = context;
    if (!flow->nodes->failed) {
        BEFORE(span, "{ %s", edge != RTS_NONE ? PROBE(edge) : "");
        AFTER(span, "}");
    }
    return span.end;
}

static guint read_compound(Flow *flow, const RtsSyntax *syntax, guint first)
{
    const Block block = open_block(flow);
    guint next = expect(flow, first, "{");
    for (guint i = 0; i < syntax->count; i++)
        next = read_statement(flow, &syntax->children[i], next);
    close_block(flow, block);
    return expect(flow, next, "}");
}

static guint read_if(Flow *flow, const RtsSyntax *syntax, guint first)
{
    if (!require(flow, syntax->count >= 2))
        return first;
    const guint branch = read_expression(flow, RTS_NODE_BRANCH, syntax->children, first + 2, ")");
    const guint taken = add_open_edge(flow, branch, RTS_EDGE_TRUE);
    guint end = read_controlled(flow, &syntax->children[1], syntax->children->span.end + 1, taken, RTS_EDGE_TRUE);
    g_autoptr(GArray) after = edge_list_new();
    move_edges(after, flow->nodes->open);
    const guint passed = add_open_edge(flow, branch, RTS_EDGE_FALSE);
    if (syntax->count > 2)
        end = read_controlled(flow, &syntax->children[2], expect(flow, end, "else"), passed, RTS_EDGE_FALSE);
    else if (!flow->nodes->failed)
        AFTER(((RtsSpan){first, end}), "else { %s }", PROBE(passed));
    move_edges(flow->nodes->open, after);
    return end;
}

/* Reads a loop's body. Its `continue` edges are then open, and its `break` edges are added to `exits`. */
static guint read_loop_body(Flow *flow, const RtsSyntax *syntax, guint first, guint edge, GArray *exits)
{
    g_autoptr(GArray) continues = edge_list_new();
    const Targets outer = flow->targets;
    flow->targets.breaks = exits;
    flow->targets.continues = continues;
    const guint end = read_controlled(flow, syntax, first, edge, RTS_EDGE_NEXT);
    flow->targets = outer;
    move_edges(flow->nodes->open, continues);
    return end;
}

/* Adds a loop's test and the edge to `exits`. Returns the edge into the loop, which is open. */
static guint read_loop_test(Flow *flow, const RtsSyntax *test, guint first, const char *closer, GArray *exits,
                            gboolean probe_both)
{
    const guint branch = read_expression(flow, RTS_NODE_BRANCH, test, first, closer);
    const guint taken = add_open_edge(flow, branch, RTS_EDGE_TRUE);
    const guint passed = add_edge_to(flow, exits, branch, RTS_EDGE_FALSE);
    if (flow->nodes->failed)
        return taken;
    BEFORE(test->span, "((");
    if (probe_both)
        AFTER(test->span, ") && (({ %s }), 1)) || (({ %s }), 0)", PROBE(taken), PROBE(passed));
    else
        AFTER(test->span, ")) || (({ %s }), 0)", PROBE(passed));
    return taken;
}

static void close_loop(Flow *flow, guint head, GArray *exits)
{
    rts_nodes_connect(flow->nodes, flow->nodes->open, head);
    move_edges(flow->nodes->open, exits);
}

static guint read_while(Flow *flow, const RtsSyntax *syntax, guint first)
{
    if (!require(flow, syntax->count == 2))
        return first;
    g_autoptr(GArray) exits = edge_list_new();
    const guint head = flow->graph->nodes->len;
    const guint taken = read_loop_test(flow, syntax->children, first + 2, ")", exits, FALSE);
    const guint end = read_loop_body(flow, &syntax->children[1], syntax->children->span.end + 1, taken, exits);
    close_loop(flow, head, exits);
    return end;
}

static guint read_do(Flow *flow, const RtsSyntax *syntax, guint first)
{
    if (!require(flow, syntax->count == 2))
        return first;
    g_autoptr(GArray) exits = edge_list_new();
    const guint head = flow->graph->nodes->len;
    const guint end = read_loop_body(flow, syntax->children, first + 1, RTS_NONE, exits);
    read_loop_test(flow, &syntax->children[1], expect(flow, end, "while") + 1, ")", exits, TRUE);
    close_loop(flow, head, exits);
    return expect(flow, syntax->children[1].span.end + 1, ";");
}

/* The first clause becomes a statement before the loop, so that a probe can follow a declaration too. */
static guint read_for(Flow *flow, const RtsSyntax *syntax, guint first)
{
    const RtsTokens *tokens = flow->tokens;
    const RtsSpan header = {expect(flow, first + 1, "("), tokens->at[first + 1].partner};
    const guint test = rts_span_find(tokens, header, ";") + 1;
    const guint step = rts_span_find(tokens, (RtsSpan){test, header.end}, ";") + 1;
    const gboolean has_start = test > header.first + 1, has_test = step > test + 1, has_step = header.end > step;
    if (!require(flow, step <= header.end && syntax->count == (guint)(has_start + has_test + has_step + 1)))
        return first;
    const Block block = open_block(flow);
    if (has_start)
        require(flow, read_statement(flow, syntax->children, header.first) == test);
    rts_edits_replace(flow->nodes->body.edits, RTS_PROFILE_EDGES, tokens, first, "");
    rts_edits_replace(flow->nodes->body.edits, RTS_PROFILE_EDGES, tokens, first + 1, "");
    AFTER(((RtsSpan){first, test}), "for (;");

    g_autoptr(GArray) exits = edge_list_new();
    const guint head = flow->graph->nodes->len;
    const guint taken = has_test
                            ? read_loop_test(flow, &syntax->children[has_start], test, ";", exits, FALSE)
                            : add_open_edge(flow, rts_nodes_add(flow->nodes, RTS_NODE_INERT, first), RTS_EDGE_NEXT);
    const guint end = read_loop_body(flow, &syntax->children[syntax->count - 1], header.end + 1, taken, exits);
    if (has_step) {
        const RtsSyntax *last = &syntax->children[syntax->count - 2];
        const guint edge =
            add_open_edge(flow, read_expression(flow, RTS_NODE_STATEMENT, last, step, ")"), RTS_EDGE_NEXT);
        AFTER(((RtsSpan){step, header.end}), ", ({ %s })", PROBE(edge));
    }
    close_loop(flow, head, exits);
    close_block(flow, block);
    if (!flow->nodes->failed) {
        BEFORE(((RtsSpan){first, end}), "{");
        AFTER(((RtsSpan){first, end}), "}");
    }
    return end;
}

static gboolean has_default(const RtsGraph *graph, guint selector)
{
    for (guint edge = RTS_NODE(graph, selector)->first_edge; edge != RTS_NONE; edge = RTS_EDGE(graph, edge)->next)
        if (RTS_EDGE(graph, edge)->kind == RTS_EDGE_DEFAULT)
            return TRUE;
    return FALSE;
}

static guint read_switch(Flow *flow, const RtsSyntax *syntax, guint first)
{
    if (!require(flow, syntax->count == 2 && rts_number_kind(rts_syntax_type(syntax->children)) != RTS_NUMBER_NONE))
        return first;
    g_autoptr(GArray) exits = edge_list_new();
    const Targets outer = flow->targets;
    const guint selector = read_expression(flow, RTS_NODE_SWITCH, syntax->children, first + 2, ")");
    flow->targets = (Targets){exits, outer.continues, selector, flow->nodes->context};
    RtsSpan body = {syntax->children->span.end + 1, 0};
    body.end = read_controlled(flow, &syntax->children[1], body.first, RTS_NONE, RTS_EDGE_CASE);
    flow->targets = outer;
    if (!flow->nodes->failed && !has_default(flow->graph, selector)) {
        BEFORE(body, "{ default: %s break;", PROBE(add_open_edge(flow, selector, RTS_EDGE_DEFAULT)));
        AFTER(body, "}");
    }
    move_edges(flow->nodes->open, exits);
    return body.end;
}

/* `if (0) { case 1: PROBE }` tells the jump from the fall through. */
static guint read_case(Flow *flow, const RtsSyntax *syntax, guint first)
{
    const gboolean is_case = syntax->kind == CXCursor_CaseStmt;
    if (!require(flow, flow->targets.selector != RTS_NONE && syntax->count > (guint)is_case))
        return first;
    const RtsSyntax *high = is_case ? &syntax->children[syntax->count - 2] : NULL;
    const RtsSpan label = {first, expect(flow, is_case ? high->span.end : first + 1, ":")};
    const guint index = add_open_edge(flow, flow->targets.selector, is_case ? RTS_EDGE_CASE : RTS_EDGE_DEFAULT);
    RtsEdge *edge = RTS_EDGE(flow->graph, index);
    if (is_case)
        require(flow, rts_evaluate_integer(syntax->children->cursor, &edge->low) &&
                          rts_evaluate_integer(high->cursor, &edge->high) && edge->low <= edge->high);
    if (flow->tokens->misreads_constants && !flow->nodes->failed)
        rts_nodes_digest(flow->nodes, flow->targets.selector, label);
    flow->nodes->context = (guint32)rts_hash_number(flow->targets.switch_context + edge->kind, (guint64)edge->low);
    BEFORE(label, "if (0) {");
    AFTER(label, "%s }", PROBE(index));
    return read_statement(flow, &syntax->children[syntax->count - 1], label.end);
}

static guint read_label(Flow *flow, const RtsSyntax *syntax, guint first)
{
    const RtsSpan label = {first, expect(flow, first + 1, ":")};
    if (!require(flow, syntax->count == 1))
        return first;
    const RtsHash name = flow->tokens->at[first].word;
    if (flow->dispatch != RTS_NONE) {
        const guint edge = add_open_edge(flow, flow->dispatch, RTS_EDGE_CASE);
        RTS_EDGE(flow->graph, edge)->low = RTS_EDGE(flow->graph, edge)->high = (gint64)name;
        AFTER(label, "%s", PROBE(edge)); /* also marked on other ways to the label, which errs on the safe side */
    }
    const guint node = rts_nodes_add(flow->nodes, RTS_NODE_INERT, first);
    g_hash_table_insert(flow->labels, RTS_HASH_KEY(name), GUINT_TO_POINTER(node));
    AFTER(label, "%s", PROBE(add_open_edge(flow, node, RTS_EDGE_NEXT)));
    return read_statement(flow, syntax->children, label.end);
}

static guint read_jump(Flow *flow, const RtsSyntax *syntax, guint first)
{
    const RtsSpan span = {first, expect(flow, syntax->span.end, ";")};
    const gboolean computes = syntax->kind == CXCursor_ReturnStmt || syntax->kind == CXCursor_IndirectGotoStmt;
    if (!require(flow, syntax->kind != CXCursor_IndirectGotoStmt || syntax->count == 1))
        return first;
    const guint node = !computes ? rts_nodes_add(flow->nodes, RTS_NODE_INERT, first)
                       : syntax->kind == CXCursor_ReturnStmt
                           ? rts_nodes_add_code(flow->nodes, RTS_NODE_RETURN, syntax)
                           : read_expression(flow, RTS_NODE_STATEMENT, syntax->children, first + 2, ";");
    GArray *list = syntax->kind == CXCursor_BreakStmt      ? flow->targets.breaks
                   : syntax->kind == CXCursor_ContinueStmt ? flow->targets.continues
                                                           : NULL;
    const guint edge = add_edge_to(flow, list, node, RTS_EDGE_NEXT);
    if (syntax->kind == CXCursor_GotoStmt)
        g_array_append_val(flow->jumps, ((Jump){flow->tokens->at[first + 1].word, edge}));
    if (syntax->kind == CXCursor_IndirectGotoStmt) {
        RTS_EDGE(flow->graph, edge)->to = flow->dispatch;
        RTS_NODE(flow->graph, node)->term = RTS_NONE; /* its value matters, unlike a statement's */
    }
    BEFORE(span, "%s", PROBE(edge));
    return span.end;
}

static guint read_simple(Flow *flow, const RtsSyntax *syntax, guint first)
{
    RtsSpan span = {first, rts_span_find(flow->tokens, (RtsSpan){first, flow->tokens->count}, ";") + 1};
    guint node = RTS_EXIT;
    if (syntax->kind == CXCursor_DeclStmt) {
        RtsSyntax whole = *syntax; /* libclang leaves out __extension__ and attributes in front */
        whole.span = span;
        if (require(flow, syntax->span.end == span.end))
            node = rts_nodes_add_declaration(flow->nodes, &whole);
    } else if (syntax->kind == CXCursor_CallExpr && syntax->span.end + 1 == span.end &&
               rts_cases_take_statement(flow->nodes->body.names, syntax->span)) {
        node = rts_nodes_add(flow->nodes, RTS_NODE_INERT, first);
    } else if (syntax->kind == CXCursor_GCCAsmStmt || clang_isExpression(syntax->cursor.kind)) {
        node = read_expression(flow, RTS_NODE_STATEMENT, syntax, first, ";");
    } else if (require(flow, syntax->span.end == span.end &&
                                 (syntax->kind == CXCursor_NullStmt ||
                                  rts_span_has(flow->tokens, span, RTS_WORDS("fallthrough", "__fallthrough__"))))) {
        node = rts_nodes_add(flow->nodes, RTS_NODE_INERT, first);
        /* With a probe after it, the attribute would no longer stand before a case. */
        for (guint i = first; i + 1 < span.end; i++)
            rts_edits_replace(flow->nodes->body.edits, RTS_PROFILE_EDGES, flow->tokens, i, "");
        require(flow, syntax->count == 0 || syntax->children[syntax->count - 1].kind == CXCursor_NullStmt);
    }
    if (flow->nodes->failed)
        return first;
    AFTER(span, "%s", PROBE(add_open_edge(flow, node, RTS_EDGE_NEXT)));
    return span.end;
}

/* The branches of a statement meet in a node of their own, as in the graphs that the paper's suites were made from. */
static guint add_join(Flow *flow, guint first, guint end)
{
    if (!flow->nodes->failed && flow->nodes->open->len > 0) {
        const guint join = rts_nodes_add(flow->nodes, RTS_NODE_INERT, end - 1);
        AFTER(((RtsSpan){first, end}), "%s", PROBE(add_open_edge(flow, join, RTS_EDGE_NEXT)));
    }
    return end;
}

/* Returns the token after the statement. */
static guint read_statement(Flow *flow, const RtsSyntax *syntax, guint first)
{
    if (syntax->kind == CXCursor_NullStmt &&
        rts_token_is(flow->tokens, first, "}")) /* after a label that ends a block */
        return first;
    const gboolean may_start_later = syntax->kind == CXCursor_DeclStmt || syntax->kind == CXCursor_UnexposedStmt;
    if (!require(flow, first < flow->tokens->count && (syntax->span.first == first || may_start_later)))
        return first;
    switch (syntax->kind) {
    case CXCursor_CompoundStmt:
        return read_compound(flow, syntax, first);
    case CXCursor_IfStmt:
        return add_join(flow, first, read_if(flow, syntax, first));
    case CXCursor_WhileStmt:
        return add_join(flow, first, read_while(flow, syntax, first));
    case CXCursor_DoStmt:
        return add_join(flow, first, read_do(flow, syntax, first));
    case CXCursor_ForStmt:
        return add_join(flow, first, read_for(flow, syntax, first));
    case CXCursor_SwitchStmt:
        return add_join(flow, first, read_switch(flow, syntax, first));
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        return read_case(flow, syntax, first);
    case CXCursor_LabelStmt:
        return read_label(flow, syntax, first);
    case CXCursor_ReturnStmt:
    case CXCursor_GotoStmt:
    case CXCursor_IndirectGotoStmt:
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
        return read_jump(flow, syntax, first);
    default:
        return read_simple(flow, syntax, first);
    }
}

static guint add_dispatch(RtsNodes *nodes, RtsSpan braces)
{
    for (guint i = braces.first; i < braces.end; i++) {
        if (rts_token_is(nodes->body.tokens, i, "goto") && rts_token_is(nodes->body.tokens, i + 1, "*")) {
            g_autoptr(GArray) entering = edge_list_new();
            move_edges(entering, nodes->open);
            const guint dispatch = rts_nodes_add(nodes, RTS_NODE_SWITCH, i);
            move_edges(nodes->open, entering);
            return dispatch;
        }
    }
    return RTS_NONE;
}

void rts_flow_read(RtsNodes *nodes, const RtsSyntax *body)
{
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) jumps = g_array_new(FALSE, FALSE, sizeof(Jump));
    Flow flow = {
        .nodes = nodes,
        .tokens = nodes->body.tokens,
        .graph = nodes->body.graph,
        .targets = {.selector = RTS_NONE},
        .labels = labels,
        .jumps = jumps,
        .dispatch = add_dispatch(nodes, body->span),
    };
    require(&flow, read_statement(&flow, body, body->span.first) == body->span.end);
    for (guint i = 0; i < jumps->len; i++) {
        const Jump *jump = &g_array_index(jumps, Jump, i);
        const guint node = GPOINTER_TO_UINT(g_hash_table_lookup(labels, RTS_HASH_KEY(jump->label)));
        RTS_EDGE(flow.graph, jump->edge)->to = node;
        require(&flow, node != 0);
    }
}
