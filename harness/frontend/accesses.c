/*
 * Each read and write of memory is wrapped in a call that passes its address, so that pointers, elements and fields
 * need no analysis. A write is reported after the value is computed, since `x = x + 1` reads the earlier definition.
 */
#include "harness/frontend/body.h"

#include "core/tool.h"
#include "harness/frontend/types.h"

#define BEFORE(span, ...) \
    rts_edits_before(reader->body->edits, RTS_PROFILE_PAIRS, reader->body->tokens, span, __VA_ARGS__)
#define AFTER(span, ...) \
    rts_edits_after(reader->body->edits, RTS_PROFILE_PAIRS, reader->body->tokens, span, __VA_ARGS__)

typedef struct {
    const RtsBody *body;
    guint sure;      /* RTS_ACCESS_SURE, or 0 under a condition */
    gboolean nested; /* in a statement expression, whose own variables have no entities */
} Reader;

static void read_value(const Reader *reader, const RtsSyntax *syntax);

static void note_effect(const Reader *reader)
{
    RTS_ENTITY(reader->body->parsed, reader->body->draft->entity)->flags |= RTS_ENTITY_EFFECT;
}

static const RtsEntity *entity_at(const Reader *reader, guint token)
{
    const guint entity = rts_names_find(reader->body->names, token);
    return RTS_ENTITY(reader->body->parsed, entity);
}

/* Returns the access's number within the unit. Equal accesses of one node share it. */
static guint add_access(const Reader *reader, RtsHash variable, guint flags)
{
    const RtsGraph *graph = reader->body->graph;
    const RtsAccess access = {variable, graph->nodes->len - 1, flags | reader->sure};
    guint index = graph->accesses->len;
    for (guint i = index; i-- > 0 && RTS_ACCESS(graph, i)->node == access.node;)
        if (RTS_ACCESS(graph, i)->variable == variable && RTS_ACCESS(graph, i)->flags == access.flags)
            index = i;
    if (index == graph->accesses->len)
        g_array_append_val(graph->accesses, access);
    return reader->body->parsed->access_count + index;
}

/* Names a variable, or a field or constant element of one; else 0. */
static RtsHash path_of(const Reader *reader, const RtsSyntax *lvalue)
{
    lvalue = rts_syntax_bare(lvalue);
    if (lvalue->kind == CXCursor_DeclRefExpr)
        return entity_at(reader, lvalue->span.first)->symbol;
    const RtsHash whole = path_of(reader, lvalue->children);
    gint64 index = 0;
    if (whole != 0 && lvalue->kind == CXCursor_MemberRefExpr)
        return rts_hash_number(whole, reader->body->tokens->at[lvalue->span.end - 1].word);
    if (whole == 0 || (lvalue->children[1].traits & RTS_SYNTAX_VARIES) ||
        !rts_evaluate_integer(lvalue->children[1].cursor, &index))
        return 0;
    return rts_hash_number(whole, (guint64)index);
}

static guint add_lvalue_access(const Reader *reader, const RtsSyntax *lvalue, guint flags)
{
    const RtsSyntax *variable = rts_syntax_variable(lvalue);
    const gboolean local = variable != NULL && (entity_at(reader, variable->span.first)->flags & RTS_ENTITY_AUTOMATIC);
    if ((flags & RTS_ACCESS_WRITE) && !local)
        note_effect(reader);
    return add_access(reader, variable != NULL ? path_of(reader, lvalue) : 0, flags | (local ? RTS_ACCESS_LOCAL : 0));
}

static gboolean is_arrow(const RtsSyntax *member)
{
    return rts_number_kind(rts_syntax_type(member->children)) == RTS_NUMBER_ADDRESS;
}

/* Whether the expression is an object in memory. */
static gboolean is_lvalue(const RtsSyntax *syntax)
{
    syntax = rts_syntax_bare(syntax);
    if (syntax->kind == CXCursor_MemberRefExpr)
        return is_arrow(syntax) || is_lvalue(syntax->children);
    if (syntax->kind == CXCursor_ArraySubscriptExpr) {
        const RtsSyntax *whole = rts_syntax_bare(syntax->children);
        if (whole->kind == CXCursor_MemberRefExpr && rts_type_is_array(rts_syntax_type(whole)))
            return is_lvalue(whole);
        return rts_number_kind(rts_syntax_type(whole)) != RTS_NUMBER_NONE; /* a vector's element has no address */
    }
    return rts_syntax_variable(syntax) != NULL || rts_syntax_is_unary(syntax, CXUnaryOperator_Deref);
}

/* Reads what finding an lvalue takes: pointers and indices. */
static void read_address(const Reader *reader, const RtsSyntax *lvalue)
{
    lvalue = rts_syntax_bare(lvalue);
    if (!is_lvalue(lvalue))
        read_value(reader, lvalue);
    else if (lvalue->kind == CXCursor_MemberRefExpr && !is_arrow(lvalue))
        read_address(reader, lvalue->children);
    else
        for (guint i = 0; i < lvalue->count; i++)
            read_value(reader, &lvalue->children[i]);
}

/* How a probe gets at an lvalue. A bit-field has no address, so it goes by its struct and the bytes that hold it. */
typedef struct {
    RtsSpan anchor;
    const char *take; /* makes the anchor a pointer, __rts_p */
    const char *use;  /* stands for the anchor afterwards */
    char bytes[80];   /* the address and size, as arguments */
} Handle;

static gboolean find_handle(const Reader *reader, const RtsSyntax *operand, Handle *handle)
{
    const RtsSyntax *lvalue = rts_syntax_bare(operand);
    if (!is_lvalue(lvalue) || rts_type_is_function(rts_syntax_type(lvalue)) ||
        clang_getCanonicalType(rts_syntax_type(lvalue)).kind == CXType_Void)
        return FALSE;
    const CXCursor field = clang_getCursorReferenced(lvalue->cursor);
    if (lvalue->kind != CXCursor_MemberRefExpr || !clang_Cursor_isBitField(field)) {
        *handle = (Handle){operand->span, "&", "(*__rts_p)", "__rts_p, sizeof *__rts_p"};
        return TRUE;
    }
    const RtsSyntax *whole = lvalue->children;
    while (whole->kind == CXCursor_MemberRefExpr && whole->span.end == lvalue->span.end) /* an unnamed member */
        whole = whole->children;
    const gboolean arrow = rts_token_is(reader->body->tokens, whole->span.end, "->");
    const CXType type = clang_getCanonicalType(rts_syntax_type(whole));
    g_autofree char *name = rts_string_take(clang_getCursorSpelling(field));
    const long long bit = clang_Type_getOffsetOf(arrow ? clang_getPointeeType(type) : type, name);
    *handle = (Handle){whole->span, arrow ? "" : "&", arrow ? "__rts_p" : "(*__rts_p)", ""};
    g_snprintf(handle->bytes, sizeof handle->bytes, "(const char *)__rts_p + %lld, %lld", bit / 8,
               (bit % 8 + clang_getFieldDeclBitWidth(field) + 7) / 8);
    return bit >= 0 && operand->span.first == whole->span.first;
}

static gboolean is_bit_field(const RtsSyntax *lvalue, const Handle *handle)
{
    return handle->anchor.end != lvalue->span.end;
}

/* Bit-fields share bytes, so their probes are not exact. */
static void mark_probed(const Reader *reader, const RtsSyntax *lvalue, const Handle *handle)
{
    const RtsSyntax *variable = rts_syntax_variable(lvalue);
    if (variable != NULL && !is_bit_field(lvalue, handle))
        reader->body->tokens->at[variable->span.first].probed = TRUE;
}

/* Whether finding the lvalue twice does no more than finding it once. */
static gboolean is_repeatable(const RtsSyntax *lvalue)
{
    enum { MOST_TOKENS = 12 };
    return !(lvalue->traits & (RTS_SYNTAX_EFFECT | RTS_SYNTAX_CALL)) &&
           lvalue->span.end - lvalue->span.first <= MOST_TOKENS;
}

static void read_lvalue(const Reader *reader, const RtsSyntax *lvalue)
{
    const RtsTokens *tokens = reader->body->tokens;
    read_address(reader, lvalue);
    const gboolean is_parameter =
        lvalue->kind == CXCursor_DeclRefExpr && clang_getCursorReferenced(lvalue->cursor).kind == CXCursor_ParmDecl;
    Handle handle;
    if ((rts_type_is_array(rts_syntax_type(lvalue)) && !is_parameter) || !find_handle(reader, lvalue, &handle))
        return;
    const guint site = add_lvalue_access(reader, lvalue, RTS_ACCESS_READ);
    mark_probed(reader, lvalue, &handle);
    if (is_repeatable(lvalue) &&
        !is_bit_field(lvalue, &handle)) { /* with no temporary, the compiler has far less to do */
        g_autofree char *copy = rts_span_text(tokens, lvalue->span);
        BEFORE(lvalue->span, "(__rts_read(__rts_a+%u, &%s, sizeof(%s)),", site, copy, copy);
        AFTER(lvalue->span, ")");
    } else {
        BEFORE(handle.anchor, "(%s({ __auto_type __rts_p = %s(", *handle.take != '\0' ? "*" : "", handle.take);
        AFTER(handle.anchor, "); __rts_read(__rts_a+%u, %s); __rts_p; }))", site, handle.bytes);
    }
}

static void read_store(const Reader *reader, const RtsSyntax *store)
{
    const RtsTokens *tokens = reader->body->tokens;
    const RtsSyntax *lvalue = store->children;
    read_address(reader, lvalue);
    if (store->count > 1)
        read_value(reader, &store->children[1]);
    Handle handle;
    if (!find_handle(reader, lvalue, &handle)) {
        note_effect(reader);
        return;
    }
    g_autofree char *read = NULL;
    if (!rts_syntax_is_binary(store, CXBinaryOperator_Assign))
        read = g_strdup_printf("__rts_read(__rts_a+%u, %s);", add_lvalue_access(reader, lvalue, RTS_ACCESS_READ),
                               handle.bytes);
    const guint site = add_lvalue_access(reader, lvalue, RTS_ACCESS_WRITE);
    mark_probed(reader, lvalue, &handle);
    const char *prefix = "";
    if (store->span.first != lvalue->span.first) {
        prefix = rts_token_is(tokens, store->span.first, "++") ? "++" : "--";
        rts_edits_replace(reader->body->edits, RTS_PROFILE_PAIRS, tokens, store->span.first, "");
    }
    BEFORE(store->span, "({ __auto_type __rts_p = %s(", handle.take);
    AFTER(handle.anchor, "); __auto_type __rts_v = %s(%s%s", is_bit_field(lvalue, &handle) ? "+" : "", prefix,
          handle.use);
    AFTER(store->span, "); %s __rts_write(__rts_a+%u, %s); __rts_v; })", read != NULL ? read : "", site, handle.bytes);
}

/* What a library function is taken to do with the memory behind its argument: see docs/techniques.md. */
static guint library_use(const Reader *reader, const RtsSyntax *callee, guint position)
{
    const RtsTokens *tokens = reader->body->tokens;
    const guint name = callee->span.first;
    const CXType parameter = clang_getArgType(clang_getCanonicalType(rts_syntax_type(callee)), position);
    if (parameter.kind == CXType_Invalid)
        return rts_token_is_one_of(tokens, name, RTS_WORDS("scanf", "fscanf", "sscanf")) ? RTS_ACCESS_WRITE
                                                                                         : RTS_ACCESS_READ;
    if (clang_isConstQualifiedType(clang_getPointeeType(parameter)))
        return RTS_ACCESS_READ;
    const gboolean updates = rts_token_is_one_of(
        tokens, name, RTS_WORDS("strcat", "strncat", "strtok", "strtok_r", "strsep", "qsort", "realloc", "mktime"));
    return RTS_ACCESS_WRITE | (updates ? RTS_ACCESS_READ : 0);
}

static void read_library_argument(const Reader *reader, const RtsSyntax *argument, guint use)
{
    const RtsSyntax *bare = rts_syntax_bare(argument);
    while (bare->kind == CXCursor_CStyleCastExpr)
        bare = rts_syntax_bare(bare->children);
    const CXType type = clang_getCanonicalType(rts_syntax_type(bare));
    const CXType element = rts_type_is_array(type) ? clang_getElementType(type) : clang_getPointeeType(type);
    if (!(argument->traits & RTS_SYNTAX_VARIES) || element.kind == CXType_Invalid || rts_type_is_function(element))
        return;
    const gboolean is_address = rts_syntax_is_unary(bare, CXUnaryOperator_AddrOf);
    const gboolean is_whole = is_address && rts_syntax_bare(bare->children)->kind != CXCursor_ArraySubscriptExpr;
    const gboolean is_array = type.kind == CXType_ConstantArray && is_lvalue(bare) &&
                              clang_getCursorReferenced(bare->cursor).kind != CXCursor_ParmDecl;
    const gboolean is_text = !is_whole && clang_Type_getSizeOf(element) == 1;
    const long long size = MAX(clang_Type_getSizeOf(is_array ? type : element), 1);
    const RtsSyntax *lvalue = is_whole ? bare->children : bare;
    const Reader unsure = {reader->body, is_whole ? reader->sure : 0, reader->nested};
    g_autoptr(GString) hooks = g_string_new(NULL);
    for (guint kind = RTS_ACCESS_READ; kind <= RTS_ACCESS_WRITE; kind *= 2) {
        if (!(use & kind))
            continue;
        const guint site = is_whole ? add_lvalue_access(&unsure, lvalue, kind) : add_access(&unsure, 0, kind);
        if (kind == RTS_ACCESS_READ && is_text)
            g_string_append_printf(hooks, "__rts_read_text(__rts_a+%u, __rts_p); ", site);
        else /* a write is a guess, so it also reports the definitions that it covers up */
            g_string_append_printf(hooks, "__rts_read(__rts_a+%u, __rts_p, %lld); ", site, size);
        if (kind == RTS_ACCESS_WRITE)
            g_string_append_printf(hooks, "__rts_write(__rts_a+%u, __rts_p, %lld); ", site, size);
    }
    BEFORE(argument->span, "({ __auto_type __rts_p = (");
    AFTER(argument->span, "); %s__rts_p; })", hooks->str);
}

static gboolean is_library(const Reader *reader, const RtsSyntax *callee)
{
    const guint flags = entity_at(reader, callee->span.first)->flags;
    if (flags & (RTS_ENTITY_DEFINED | RTS_ENTITY_UNLINKED))
        return FALSE;
    return (flags & RTS_ENTITY_SYSTEM) || rts_library_defines(reader->body->tokens, callee->span.first, TRUE);
}

static void read_call(const Reader *reader, const RtsSyntax *call, gboolean used)
{
    const RtsBody *body = reader->body;
    const RtsSyntax *callee = rts_syntax_callee(call);
    const gboolean library = callee != NULL && is_library(reader, callee);
    for (guint i = 0; i < call->count; i++) {
        read_value(reader, &call->children[i]);
        if (library && i > 0 && rts_number_kind(rts_syntax_type(&call->children[i])) == RTS_NUMBER_ADDRESS)
            read_library_argument(reader, &call->children[i], library_use(reader, callee, i - 1));
    }
    RtsHash symbol = 0;
    if (callee != NULL) {
        const guint entity = rts_names_find(body->names, callee->span.first);
        RTS_ENTITY(body->parsed, entity)->flags |= RTS_ENTITY_FUNCTION; /* it may have no declaration */
        rts_unit_prepend(body->parsed, &RTS_ENTITY(body->parsed, body->draft->entity)->first_call, entity);
        symbol = RTS_ENTITY(body->parsed, entity)->symbol;
        if (strncmp(body->tokens->text + body->tokens->at[callee->span.first].offset, "__builtin_", 10) == 0)
            return;
    } else {
        note_effect(reader);
    }
    const guint site = add_access(reader, symbol, RTS_ACCESS_CALL | (used ? 0 : RTS_ACCESS_DISCARDS));
    BEFORE(call->span, "(__rts_call(__rts_a+%u),", site);
    AFTER(call->span, ")");
}

/* An uninitialised variable is written by no node, whatever its memory held before. */
static void read_declaration(const Reader *reader, const RtsSyntax *declaration, gboolean can_follow)
{
    const RtsTokens *tokens = reader->body->tokens;
    for (const RtsSyntax *variable = declaration->children; variable < declaration->children + declaration->count;
         variable++) {
        if (variable->kind != CXCursor_VarDecl || clang_Cursor_hasVarDeclGlobalStorage(variable->cursor) != 0)
            continue;
        const guint token = rts_cursor_token(tokens, variable->cursor);
        g_autofree char *name = rts_token_text(tokens, token);
        if (variable->count > 0)
            read_value(reader, variable->children);
        if (can_follow && variable->count > 0) {
            const RtsHash symbol = reader->nested ? 0 : entity_at(reader, token)->symbol;
            const guint site = add_access(reader, symbol, RTS_ACCESS_WRITE | RTS_ACCESS_LOCAL);
            AFTER(declaration->span, "__rts_write(__rts_a+%u, &%s, sizeof %s);", site, name, name);
        } else if (can_follow) {
            AFTER(declaration->span, "__rts_write(0, &%s, sizeof %s);", name, name);
        }
    }
}

/* The statements in a statement expression. */
static void read_nested(const Reader *reader, const RtsSyntax *statement)
{
    const Reader nested = {reader->body, 0, TRUE};
    for (guint i = 0; i < statement->count; i++) {
        const RtsSyntax *child = &statement->children[i];
        if (child->kind == CXCursor_DeclStmt)
            read_declaration(&nested, child, statement->kind == CXCursor_CompoundStmt);
        else if (!clang_isExpression(child->cursor.kind))
            read_nested(&nested, child);
        else if (statement->kind != CXCursor_CaseStmt || i + 1 == statement->count)
            read_value(&nested, child);
    }
}

static void read_operands(const Reader *reader, const RtsSyntax *syntax)
{
    const Reader unsure = {reader->body, 0, reader->nested};
    const gboolean branches = syntax->kind == CXCursor_ConditionalOperator ||
                              rts_syntax_is_binary(syntax, CXBinaryOperator_LAnd) ||
                              rts_syntax_is_binary(syntax, CXBinaryOperator_LOr);
    for (guint i = 0; i < syntax->count; i++)
        read_value(branches && i > 0 ? &unsure : reader, &syntax->children[i]);
}

static void read_value(const Reader *reader, const RtsSyntax *syntax)
{
    syntax = rts_syntax_bare(syntax);
    if (syntax->kind == RTS_SYNTAX_UNKNOWN || rts_type_is_shared(rts_syntax_type(syntax)))
        note_effect(reader);
    if (syntax->kind == RTS_SYNTAX_FIXED) {
        for (guint i = syntax->span.first; i < syntax->span.end; i++)
            reader->body->tokens->at[i].probed = TRUE;
    } else if (is_lvalue(syntax)) {
        read_lvalue(reader, syntax);
    } else if (rts_syntax_is_store(syntax)) {
        read_store(reader, syntax);
    } else if (rts_syntax_is_unary(syntax, CXUnaryOperator_AddrOf) ||
               rts_syntax_is_unary(syntax, CXUnaryOperator_Real) || rts_syntax_is_unary(syntax, CXUnaryOperator_Imag)) {
        read_address(reader, syntax->children);
    } else if (syntax->kind == CXCursor_CallExpr) {
        read_call(reader, syntax, TRUE);
    } else if (syntax->kind == CXCursor_StmtExpr) {
        note_effect(reader);
        read_nested(reader, syntax);
    } else if (syntax->kind == CXCursor_ArraySubscriptExpr || syntax->kind == CXCursor_MemberRefExpr) {
        /* Part of a vector or of a temporary, which may be about to be written: only an index is safe to wrap. */
        if (rts_syntax_bare(syntax->children)->kind == CXCursor_CallExpr)
            read_value(reader, syntax->children);
        if (syntax->count > 1)
            read_value(reader, &syntax->children[1]);
    } else {
        read_operands(reader, syntax);
    }
}

void rts_accesses_read(const RtsBody *body, const RtsSyntax *syntax, gboolean used)
{
    const Reader *reader = &(Reader){body, RTS_ACCESS_SURE, FALSE};
    const RtsSyntax *bare = rts_syntax_bare(syntax);
    if (!used && bare->kind == CXCursor_CStyleCastExpr)
        bare = rts_syntax_bare(bare->children);
    if (syntax->kind == CXCursor_DeclStmt) {
        read_declaration(reader, syntax, TRUE);
    } else if (syntax->kind == CXCursor_ReturnStmt) {
        read_operands(reader, syntax);
        if (syntax->count > 0)
            BEFORE(syntax->span, "__rts_f.result = __rts_a+%u;", add_access(reader, 0, RTS_ACCESS_WRITE));
    } else if (bare->kind == CXCursor_CallExpr) {
        read_call(reader, bare, used);
    } else {
        read_value(reader, syntax);
    }
}

/* Old code lets it stand for `register int`. */
void rts_accesses_drop_register(const RtsBody *body, RtsSpan whole)
{
    const RtsTokens *tokens = body->tokens;
    for (guint i = whole.first; i < whole.end; i++) {
        if (!rts_token_is(tokens, i, "register"))
            continue;
        const gboolean follows_type = !rts_token_is_one_of(tokens, i - 1, RTS_WORDS(";", "{", "}", "(", ")", ","));
        const gboolean precedes_name = rts_token_is(tokens, i + 1, "*") ||
                                       (tokens->at[i + 1].role == RTS_TOKEN_PLAIN &&
                                        rts_token_is_one_of(tokens, i + 2, RTS_WORDS(",", ";", "=", "[", ")")));
        rts_edits_replace(body->edits, RTS_PROFILE_PAIRS, tokens, i, precedes_name && !follows_type ? "int" : "");
    }
}

void rts_accesses_enter(const RtsBody *body, RtsSpan braces, const GArray *parameters)
{
    const Reader *reader = &(Reader){body, RTS_ACCESS_SURE, FALSE};

    g_autoptr(GString) hooks = g_string_new(NULL);
    for (guint i = 0; i < parameters->len; i++) {
        g_autofree char *name = rts_token_text(body->tokens, g_array_index(parameters, guint, i));
        g_string_append_printf(hooks, "__rts_write(__rts_f.caller, &%s, sizeof %s); ", name, name);
    }
    BEFORE(braces, "{ struct __rts_frame __rts_f __attribute__((cleanup(__rts_leave))) = {__rts_caller(), 0}; %s",
           hooks->str);
    AFTER(braces, "}");
}
