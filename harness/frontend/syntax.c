/*
 * Traits are opt-in: an expression of a kind that is not listed here is RTS_SYNTAX_UNKNOWN, and may do anything.
 *
 * Reading also adds to the tokens' hashes what each expression needs of a struct: a member's offset and type, a size,
 * or the whole layout where one is copied. So a new member changes no node that only uses the old ones.
 */
#include "harness/frontend/syntax.h"

#include "core/tool.h"
#include "harness/frontend/types.h"

enum { DEEPEST = 4000 };

static enum CXChildVisitResult collect(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData children)
{
    g_array_append_val(children, cursor);
    return CXChildVisit_Continue;
}

GArray *rts_cursor_children(CXCursor cursor)
{
    GArray *children = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    clang_visitChildren(cursor, collect, children);
    return children;
}

CXType rts_syntax_type(const RtsSyntax *syntax)
{
    return clang_getCursorType(syntax->cursor);
}

const RtsSyntax *rts_syntax_bare(const RtsSyntax *syntax)
{
    while (syntax->kind == CXCursor_ParenExpr || syntax->kind == RTS_SYNTAX_CONVERSION ||
           rts_syntax_is_unary(syntax, CXUnaryOperator_Extension))
        syntax = syntax->children;
    return syntax;
}

gboolean rts_syntax_is_binary(const RtsSyntax *syntax, enum CXBinaryOperatorKind operation)
{
    return (syntax->kind == CXCursor_BinaryOperator || syntax->kind == CXCursor_CompoundAssignOperator) &&
           syntax->operation == (int)operation;
}

gboolean rts_syntax_is_unary(const RtsSyntax *syntax, enum CXUnaryOperatorKind operation)
{
    return syntax->kind == CXCursor_UnaryOperator && syntax->operation == (int)operation;
}

gboolean rts_syntax_is_store(const RtsSyntax *syntax)
{
    return syntax->kind == CXCursor_CompoundAssignOperator || rts_syntax_is_binary(syntax, CXBinaryOperator_Assign) ||
           (syntax->kind == CXCursor_UnaryOperator && syntax->operation >= CXUnaryOperator_PostInc &&
            syntax->operation <= CXUnaryOperator_PreDec);
}

static enum CXCursorKind referenced_kind(const RtsSyntax *syntax)
{
    return syntax->kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(syntax->cursor).kind : CXCursor_NoDeclFound;
}

const RtsSyntax *rts_syntax_callee(const RtsSyntax *call)
{
    const RtsSyntax *callee = rts_syntax_bare(call->children);
    return referenced_kind(callee) == CXCursor_FunctionDecl ? callee : NULL;
}

/* libclang gives a parameter that was declared as an array that type, though it is a pointer. */
static gboolean is_true_array(const RtsSyntax *syntax)
{
    return rts_type_is_array(rts_syntax_type(syntax)) && referenced_kind(syntax) != CXCursor_ParmDecl;
}

const RtsSyntax *rts_syntax_variable(const RtsSyntax *lvalue)
{
    lvalue = rts_syntax_bare(lvalue);
    if (referenced_kind(lvalue) == CXCursor_VarDecl || referenced_kind(lvalue) == CXCursor_ParmDecl)
        return lvalue;
    if (lvalue->kind != CXCursor_MemberRefExpr && lvalue->kind != CXCursor_ArraySubscriptExpr)
        return NULL;
    const RtsSyntax *whole = rts_syntax_bare(lvalue->children);
    const gboolean inside = lvalue->kind == CXCursor_ArraySubscriptExpr
                                ? is_true_array(whole)
                                : rts_number_kind(rts_syntax_type(whole)) != RTS_NUMBER_ADDRESS;
    return inside ? rts_syntax_variable(whole) : NULL;
}

/* These look at the form of their arguments, not at their values. */
static gboolean is_special_builtin(const RtsTokens *tokens, guint token)
{
    return rts_token_is_one_of(tokens, token,
                               RTS_WORDS("__builtin_va_start", "__builtin_va_end", "__builtin_va_copy",
                                         "__builtin_c23_va_start", "__builtin_constant_p", "__builtin_object_size",
                                         "__builtin_dynamic_object_size", "__builtin_classify_type",
                                         "__builtin_prefetch", "__builtin_frame_address", "__builtin_return_address"));
}

static int unexposed_kind(const RtsTokens *tokens, const RtsSyntax *syntax, const GArray *children)
{
    if (rts_token_is_one_of(tokens, syntax->span.first, RTS_WORDS(".", "[")) && children->len > 0)
        return RTS_SYNTAX_DESIGNATED;
    if (children->len == 1 && clang_isExpression(g_array_index(children, CXCursor, 0).kind)) {
        const RtsSpan inner = rts_cursor_span(tokens, g_array_index(children, CXCursor, 0));
        if (inner.first == syntax->span.first && inner.end == syntax->span.end)
            return RTS_SYNTAX_CONVERSION;
    }
    gint64 offset = 0;
    return rts_token_is(tokens, syntax->span.first, "__builtin_offsetof") &&
                   rts_evaluate_integer(syntax->cursor, &offset)
               ? RTS_SYNTAX_FIXED
               : RTS_SYNTAX_UNKNOWN;
}

static int expression_kind(const RtsTokens *tokens, const RtsSyntax *syntax, const GArray *children)
{
    const enum CXCursorKind kind = syntax->cursor.kind;
    guint least = 1;
    gint64 size = 0;
    switch (kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_StringLiteral:
        return RTS_SYNTAX_FIXED;
    case CXCursor_UnaryExpr:
        return rts_evaluate_integer(syntax->cursor, &size) ? RTS_SYNTAX_FIXED : RTS_SYNTAX_UNKNOWN;
    case CXCursor_UnexposedExpr:
        return unexposed_kind(tokens, syntax, children);
    case CXCursor_DeclRefExpr:
    case CXCursor_InitListExpr:
    case CXCursor_AddrLabelExpr:
        return (int)kind;
    case CXCursor_CallExpr:
        least = is_special_builtin(tokens, syntax->span.first) ? G_MAXUINT : 1;
        break;
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
        least = rts_type_has_variable_length(rts_syntax_type(syntax)) ? G_MAXUINT : 1;
        break;
    case CXCursor_ConditionalOperator:
        least = 3;
        break;
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
    case CXCursor_ArraySubscriptExpr:
        least = 2;
        break;
    case CXCursor_ParenExpr:
    case CXCursor_UnaryOperator:
    case CXCursor_MemberRefExpr:
    case CXCursor_StmtExpr:
        break;
    default:
        return RTS_SYNTAX_UNKNOWN;
    }
    return children->len >= least ? (int)kind : RTS_SYNTAX_UNKNOWN;
}

/* Leaves those children that run. */
static void choose_children(const RtsSyntax *syntax, GArray *children)
{
    if (syntax->kind == CXCursor_VarDecl) {
        const CXCursor initialiser = clang_Cursor_getVarDeclInitializer(syntax->cursor);
        g_array_set_size(children, 0);
        if (!clang_Cursor_isNull(initialiser) && clang_Cursor_hasVarDeclGlobalStorage(syntax->cursor) == 0)
            g_array_append_val(children, initialiser);
    } else if (syntax->kind == CXCursor_CStyleCastExpr || syntax->kind == CXCursor_CompoundLiteralExpr ||
               syntax->kind == RTS_SYNTAX_DESIGNATED) {
        g_array_remove_range(children, 0, children->len - 1);
    } else if (syntax->kind == RTS_SYNTAX_FIXED || syntax->kind == RTS_SYNTAX_UNKNOWN ||
               syntax->kind == CXCursor_DeclRefExpr || syntax->kind == CXCursor_AddrLabelExpr ||
               syntax->kind == CXCursor_GotoStmt || syntax->kind == CXCursor_GCCAsmStmt ||
               clang_isDeclaration(syntax->cursor.kind)) {
        g_array_set_size(children, 0);
    }
}

static guint operator_traits(const RtsSyntax *syntax)
{
    const int operation = syntax->operation;
    const guint store = rts_syntax_is_store(syntax) ? RTS_SYNTAX_EFFECT : 0;
    if (syntax->kind == CXCursor_UnaryOperator) {
        const gboolean outlives_probe = operation == CXUnaryOperator_AddrOf &&
                                        rts_syntax_bare(syntax->children)->kind == CXCursor_CompoundLiteralExpr;
        return store | (operation == CXUnaryOperator_Deref ? RTS_SYNTAX_TRAP | RTS_SYNTAX_VARIES : 0) |
               (operation == CXUnaryOperator_LNot ? RTS_SYNTAX_CONDITION : 0) |
               (outlives_probe ? RTS_SYNTAX_FRAGILE : 0);
    }
    const gboolean divides = operation == CXBinaryOperator_Div || operation == CXBinaryOperator_Rem ||
                             operation == CXBinaryOperator_DivAssign || operation == CXBinaryOperator_RemAssign;
    const gboolean tests = (operation >= CXBinaryOperator_LT && operation <= CXBinaryOperator_NE) ||
                           operation == CXBinaryOperator_LAnd || operation == CXBinaryOperator_LOr;
    const gboolean traps = divides && rts_number_kind(rts_syntax_type(syntax)) != RTS_NUMBER_REAL;
    return store | (traps ? RTS_SYNTAX_TRAP : 0) | (tests ? RTS_SYNTAX_CONDITION : 0);
}

static guint call_traits(const RtsTokens *tokens, const RtsSyntax *call)
{
    const RtsSyntax *callee = rts_syntax_callee(call);
    const gboolean returns_twice =
        callee != NULL && rts_token_is_one_of(tokens, callee->span.first,
                                              RTS_WORDS("setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp",
                                                        "__builtin_setjmp", "vfork", "getcontext", "swapcontext"));
    return RTS_SYNTAX_VARIES | RTS_SYNTAX_TRAP | RTS_SYNTAX_CALL | (callee == NULL ? RTS_SYNTAX_EFFECT : 0) |
           (returns_twice ? RTS_SYNTAX_FRAGILE : 0);
}

/* gcc computes in such a field's own width, and libclang in that of its type. */
static gboolean is_wide_bit_field(const RtsSyntax *member)
{
    const CXCursor field = clang_getCursorReferenced(member->cursor);
    return clang_Cursor_isBitField(field) && clang_getFieldDeclBitWidth(field) >= 32 &&
           clang_Type_getSizeOf(rts_syntax_type(member)) > 4;
}

static guint own_traits(const RtsTokens *tokens, const RtsSyntax *syntax)
{
    const guint anything = RTS_SYNTAX_VARIES | RTS_SYNTAX_EFFECT | RTS_SYNTAX_TRAP | RTS_SYNTAX_OBSCURE;
    const guint shared = rts_type_is_shared(rts_syntax_type(syntax)) ? RTS_SYNTAX_EFFECT : 0;
    switch (syntax->kind) {
    case CXCursor_DeclRefExpr:
        return referenced_kind(syntax) == CXCursor_EnumConstantDecl ? 0 : RTS_SYNTAX_VARIES | shared;
    case CXCursor_MemberRefExpr:
        return RTS_SYNTAX_VARIES | shared | (rts_syntax_variable(syntax) == NULL ? RTS_SYNTAX_TRAP : 0) |
               (is_wide_bit_field(syntax) ? RTS_SYNTAX_FRAGILE : 0);
    case CXCursor_ArraySubscriptExpr:
        return RTS_SYNTAX_VARIES | shared | RTS_SYNTAX_TRAP;
    case CXCursor_UnaryOperator:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return operator_traits(syntax) | shared;
    case CXCursor_ConditionalOperator:
        return RTS_SYNTAX_CONDITION;
    case CXCursor_CallExpr:
        return call_traits(tokens, syntax);
    case CXCursor_CompoundLiteralExpr:
        return RTS_SYNTAX_VARIES | (rts_type_is_array(rts_syntax_type(syntax)) ? RTS_SYNTAX_FRAGILE : 0);
    case CXCursor_VarDecl:
    case CXCursor_TypedefDecl:
        return rts_type_has_variable_length(rts_syntax_type(syntax)) ? anything | RTS_SYNTAX_FRAGILE : 0;
    case CXCursor_GCCAsmStmt:
        return anything | RTS_SYNTAX_FRAGILE;
    case RTS_SYNTAX_DESIGNATED: /* an index is not looked into */
        return rts_span_has(tokens, (RtsSpan){syntax->span.first, syntax->children->span.first},
                            RTS_WORDS("(", "sizeof"))
                   ? RTS_SYNTAX_OBSCURE
                   : 0;
    case CXCursor_AddrLabelExpr:
        return RTS_SYNTAX_VARIES;
    case CXCursor_StmtExpr:
    case RTS_SYNTAX_UNKNOWN:
        return anything;
    default:
        return 0;
    }
}

/* The offset is asked of the whole struct, since libclang hides the unnamed members on the way to a named one. */
static RtsHash member_hash(const RtsSyntax *access)
{
    const CXCursor member = clang_getCursorReferenced(access->cursor);
    const CXType whole = clang_getCanonicalType(rts_syntax_type(access->children));
    const CXType record = rts_type_is_array(whole)     ? clang_getElementType(whole)
                          : rts_type_is_pointer(whole) ? clang_getPointeeType(whole)
                                                       : whole;
    g_autofree char *name = rts_string_take(clang_getCursorSpelling(member));
    const long long offset = clang_Type_getOffsetOf(record, name);
    return offset < 0 ? rts_record_hash(record)
                      : rts_hash_number((RtsHash)offset, (guint64)clang_getFieldDeclBitWidth(member));
}

/* Of the member that is accessed, or else of the expression's type. libclang is slow at both, so answers are kept. */
static RtsHash cached_layout(const RtsTokens *tokens, const RtsSyntax *syntax)
{
    const gboolean is_member = syntax->kind == CXCursor_MemberRefExpr;
    const CXType type = clang_getCanonicalType(rts_syntax_type(syntax));
    const gpointer key = is_member
                             ? GSIZE_TO_POINTER(GPOINTER_TO_SIZE(clang_getCursorReferenced(syntax->cursor).data[0]))
                             : type.data[0];
    gpointer hash = NULL;
    if (!g_hash_table_lookup_extended(tokens->layouts, key, NULL, &hash))
        g_hash_table_insert(tokens->layouts, key,
                            hash = RTS_HASH_KEY(is_member ? member_hash(syntax) : rts_record_hash(type)));
    return GPOINTER_TO_SIZE(hash);
}

/* The sizes by which the operands, if they are pointers, step. */
static RtsHash stride_hash(const RtsSyntax *syntax)
{
    RtsHash hash = 0;
    for (guint i = 0; i < syntax->count; i++) {
        const CXType type = clang_getCanonicalType(rts_syntax_type(&syntax->children[i]));
        if (rts_number_kind(type) ==
            RTS_NUMBER_ADDRESS) /* libclang shows a parameter as the array that it was declared as */
            hash = rts_hash_number(hash,
                                   (guint64)clang_Type_getSizeOf(rts_type_is_array(type) ? clang_getElementType(type)
                                                                                         : clang_getPointeeType(type)));
    }
    return hash;
}

/* What the expression itself needs of the types that it uses, or 0. */
static RtsHash layout_needed(const RtsTokens *tokens, const RtsSyntax *syntax)
{
    const CXType type = rts_syntax_type(syntax);
    const gboolean steps = syntax->kind == CXCursor_ArraySubscriptExpr ||
                           rts_syntax_is_binary(syntax, CXBinaryOperator_Add) ||
                           rts_syntax_is_binary(syntax, CXBinaryOperator_Sub) ||
                           (rts_syntax_is_store(syntax) && !rts_syntax_is_binary(syntax, CXBinaryOperator_Assign));
    gint64 value = 0;
    if (steps)
        return stride_hash(syntax);
    switch (syntax->kind) {
    case RTS_SYNTAX_FIXED: /* sizeof or offsetof */
        return syntax->span.end > syntax->span.first + 1 && rts_evaluate_integer(syntax->cursor, &value)
                   ? rts_hash_number(0, (guint64)value)
                   : 0;
    case CXCursor_MemberRefExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
        return rts_type_hash(type) + cached_layout(tokens, syntax);
    case RTS_SYNTAX_CONVERSION: /* which reads a whole struct, unless it only makes a pointer of an array */
        return rts_type_is_array(type) ? 0 : cached_layout(tokens, syntax);
    case CXCursor_CallExpr:
    case CXCursor_InitListExpr:
    case CXCursor_BinaryOperator:
        return cached_layout(tokens, syntax);
    default:
        return 0;
    }
}

static gboolean fill(const RtsTokens *tokens, CXCursor cursor, guint depth, RtsSyntax *syntax)
{
    *syntax = (RtsSyntax){.cursor = cursor, .kind = (int)cursor.kind, .span = rts_cursor_span(tokens, cursor)};
    g_autoptr(GArray) children = rts_cursor_children(cursor);
    if (clang_isExpression(cursor.kind))
        syntax->kind = expression_kind(tokens, syntax, children);
    if (syntax->kind == CXCursor_UnaryOperator)
        syntax->operation = (int)clang_getCursorUnaryOperatorKind(cursor);
    else if (syntax->kind == CXCursor_BinaryOperator || syntax->kind == CXCursor_CompoundAssignOperator)
        syntax->operation = (int)clang_getCursorBinaryOperatorKind(cursor);
    choose_children(syntax, children);
    syntax->children = g_new0(RtsSyntax, children->len);
    for (guint i = 0; i < children->len; i++) {
        RtsSyntax *child = &syntax->children[syntax->count++];
        if (depth == DEEPEST || !fill(tokens, g_array_index(children, CXCursor, i), depth + 1, child))
            return FALSE;
        syntax->traits |= child->traits;
    }
    syntax->traits |= own_traits(tokens, syntax);
    RtsToken *first = &tokens->at[syntax->span.first];
    /*
     * Which declarations come before a use decides how a call converts its arguments, and an array's size. Which
     * function is meant comes in by linking, so its name does not count.
     */
    if (syntax->kind == CXCursor_DeclRefExpr && rts_number_kind(rts_syntax_type(syntax)) == RTS_NUMBER_ADDRESS &&
        !rts_type_is_pointer(rts_syntax_type(syntax))) {
        const gboolean is_linked = referenced_kind(syntax) == CXCursor_FunctionDecl && first->role == RTS_TOKEN_NAME;
        first->hash = rts_hash_number(is_linked ? 0 : first->word, rts_type_hash(rts_syntax_type(syntax)));
    }
    const RtsHash layout = layout_needed(tokens, syntax);
    if (layout != 0)
        first->hash = rts_hash_number(first->hash, layout);
    return TRUE;
}

RtsSyntax *rts_syntax_read(const RtsTokens *tokens, CXCursor cursor)
{
    g_autoptr(RtsSyntax) syntax = g_new(RtsSyntax, 1);
    return fill(tokens, cursor, 0, syntax) ? g_steal_pointer(&syntax) : NULL;
}

static void free_children(RtsSyntax *syntax)
{
    for (guint i = 0; i < syntax->count; i++)
        free_children(&syntax->children[i]);
    g_free(syntax->children);
}

void rts_syntax_free(RtsSyntax *syntax)
{
    free_children(syntax);
    g_free(syntax);
}
