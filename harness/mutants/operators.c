#include "harness/mutants/operators.h"

#include <string.h>

#include "harness/frontend/parse.h"
#include "harness/mutants/mutation.h"

/* A sign may become any other of its row. */
static const struct {
    const char *operator_name, *signs[7];
} families[] = {
    {"relational", {"<", "<=", ">", ">=", "==", "!="}},
    {"arithmetic", {"+", "-", "*", "/", "%"}},
    {"logical", {"&&", "||"}},
    {"bitwise", {"&", "|", "^"}},
    {"shift", {"<<", ">>"}},
    {"assignment", {"+=", "-=", "*=", "/="}},
    {"assignment", {"&=", "|=", "^="}},
    {"assignment", {"<<=", ">>="}},
    {"increment", {"++", "--"}},
};

typedef struct {
    guint start, end, line; /* line is 0 for what does not stand in the file itself */
} Span;

static gboolean is_written_out(const RtsMutationSearch *search, CXSourceLocation location, guint *offset, guint *line)
{
    CXFile file = NULL;
    guint in_file = 0;
    clang_getExpansionLocation(location, &file, line, NULL, offset);
    clang_getFileLocation(location, NULL, NULL, NULL, &in_file);
    return clang_File_isEqual(file, search->file) && *offset == in_file && *offset <= search->size;
}

static Span span_of(const RtsMutationSearch *search, CXCursor cursor)
{
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    Span span = {0};
    if (!is_written_out(search, clang_getRangeStart(extent), &span.start, &span.line) ||
        !is_written_out(search, clang_getRangeEnd(extent), &span.end, NULL) || span.end <= span.start)
        span.line = 0;
    return span;
}

static char *text_of(const RtsMutationSearch *search, Span span)
{
    return g_strndup(search->text + span.start, span.end - span.start);
}

static void add(RtsMutationSearch *search, const char *operator_name, Span span, const char *replacement,
                const char *description)
{
    g_autofree char *old = span.line != 0 ? text_of(search, span) : NULL;
    if (old == NULL || g_regex_match_simple("\\n\\s*#", old, G_REGEX_RAW, 0))
        return;
    GString *text = g_string_new(replacement);
    for (const char *c = old; strchr(replacement, '\n') == NULL && *c != '\0'; c++)
        if (*c == '\r' || *c == '\n')
            g_string_append_c(text, *c);
    if (text->len > 0 && strchr("/+-&", text->str[text->len - 1]) != NULL &&
        strchr("*+-&", search->text[span.end]) != NULL)
        g_string_append_c(text, ' '); /* or the two would make one token, or open a comment */
    RtsMutation *mutation = g_new(RtsMutation, 1);
    *mutation =
        (RtsMutation){g_strdup(search->path),
                      g_strdup(search->function),
                      span.line,
                      span.start,
                      span.end,
                      g_string_free(text, FALSE),
                      description != NULL ? g_strdup(description) : g_strdup_printf("%s became %s", old, replacement),
                      .operator_name = operator_name};
    g_ptr_array_add(search->mutations, mutation);
}

static enum CXChildVisitResult add_child(CXCursor child, G_GNUC_UNUSED CXCursor parent, CXClientData children)
{
    g_array_append_val(children, child);
    return CXChildVisit_Continue;
}

static GArray *children_of(CXCursor cursor)
{
    GArray *children = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    clang_visitChildren(cursor, add_child, children);
    return children;
}

/* The part of the span that is not blank. */
static Span trim(const RtsMutationSearch *search, Span span)
{
    for (; span.start < span.end && g_ascii_isspace(search->text[span.start]); span.start++)
        span.line += search->text[span.start] == '\n';
    while (span.end > span.start && g_ascii_isspace(search->text[span.end - 1]))
        span.end--;
    return span;
}

static gboolean is_pointer(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor)).kind == CXType_Pointer;
}

/* Pointers are only told equal or unequal, and stepped up or down. */
static void replace_operator(RtsMutationSearch *search, Span span, gboolean on_pointers)
{
    g_autofree char *old = text_of(search, span);
    for (guint row = 0; row < G_N_ELEMENTS(families); row++) {
        if (!g_strv_contains(families[row].signs, old))
            continue;
        for (const char *const *other = families[row].signs; *other != NULL; other++) {
            const gboolean is_order = strchr("<>", **other) != NULL && strchr("<>", *old) == NULL;
            if (!g_str_equal(*other, old) && !(on_pointers && (is_order || strchr("*/%", **other) != NULL)))
                add(search, families[row].operator_name, span, *other, NULL);
        }
    }
}

static void mutate_binary(RtsMutationSearch *search, CXCursor left, CXCursor right)
{
    const Span first = span_of(search, left), second = span_of(search, right);
    if (first.line == 0 || second.line == 0 || second.start <= first.end)
        return;
    guint line = first.line;
    for (guint i = first.start; i < first.end; i++)
        line += search->text[i] == '\n';
    const Span sign = trim(search, (Span){first.end, second.start, line});
    const gboolean on_pointers = is_pointer(left) || is_pointer(right);
    guint added = search->mutations->len;
    replace_operator(search, sign, on_pointers);
    for (; !on_pointers && added < search->mutations->len; added++) {
        RtsMutation *mutation = search->mutations->pdata[added];
        if (g_str_equal(mutation->operator_name, "relational"))
            mutation->comparison = (RtsBytes){first.start, second.end};
    }
    g_autofree char *text = text_of(search, sign);
    if (g_str_equal(text, "&&") || g_str_equal(text, "||")) {
        add(search, "condition", (Span){first.start, second.start, first.line}, " ",
            "the first of two conditions was dropped");
        add(search, "condition", (Span){first.end, second.end, line}, "", "the second of two conditions was dropped");
    }
}

static void mutate_unary(RtsMutationSearch *search, Span whole, CXCursor operand)
{
    const Span inner = span_of(search, operand);
    if (inner.line == 0 || inner.start < whole.start || inner.end > whole.end)
        return;
    const Span sign = trim(search, inner.start > whole.start ? (Span){whole.start, inner.start, whole.line}
                                                             : (Span){inner.end, whole.end, whole.line});
    if (sign.end - sign.start == 2)
        replace_operator(search, sign, FALSE);
    else if (sign.end - sign.start == 1 && strchr("!-~", search->text[sign.start]) != NULL)
        add(search, "negation", sign, " ", "a negation was dropped");
}

static void mutate_number(RtsMutationSearch *search, Span span)
{
    g_autofree char *old = text_of(search, span);
    char *suffix = NULL;
    const guint64 value = g_ascii_strtoull(old, &suffix, 0);
    if (!g_ascii_isdigit(*old) || suffix[strspn(suffix, "uUlL")] != '\0' || value >= G_MAXINT32)
        return;
    const gint64 others[] = {(gint64)value + 1, (gint64)value - 1, 0};
    for (guint i = 0; i < (value > 1 ? 3U : 2U); i++) {
        g_autofree char *text =
            g_strdup_printf(others[i] < 0 ? "(%" G_GINT64_FORMAT "%s)" : "%" G_GINT64_FORMAT "%s", others[i], suffix);
        add(search, "constant", span, text, NULL);
    }
}

static void negate(RtsMutationSearch *search, Span whole, CXCursor condition)
{
    const Span span = span_of(search, condition);
    if (span.line == 0 || (span.start == whole.start && span.end == whole.end))
        return;
    g_autofree char *old = text_of(search, span), *text = g_strconcat("!(", old, ")", NULL);
    add(search, "condition", span, text, "a condition was negated");
}

/* The statement's semicolon is no part of its extent, and stays. */
static void delete_statement(RtsMutationSearch *search, CXCursor statement)
{
    const enum CXCursorKind kind = clang_getCursorKind(statement);
    const Span span = span_of(search, statement);
    if (span.line != 0 && search->text[span.end + strspn(search->text + span.end, " \t")] == ';' &&
        (clang_isExpression(kind) || kind == CXCursor_BreakStmt || kind == CXCursor_ContinueStmt))
        add(search, "statement", span, "(void)0", "a statement was deleted");
}

static void mutate(RtsMutationSearch *search, CXCursor cursor, Span span)
{
    const enum CXCursorKind kind = clang_getCursorKind(cursor);
    g_autoptr(GArray) children = children_of(cursor);
    const CXCursor *child = &g_array_index(children, CXCursor, 0);
    if ((kind == CXCursor_BinaryOperator || kind == CXCursor_CompoundAssignOperator) && children->len == 2)
        mutate_binary(search, child[0], child[1]);
    if (kind == CXCursor_UnaryOperator && children->len == 1)
        mutate_unary(search, span, child[0]);
    if (kind == CXCursor_IntegerLiteral)
        mutate_number(search, span);
    if ((kind == CXCursor_IfStmt || kind == CXCursor_WhileStmt || kind == CXCursor_ConditionalOperator) &&
        children->len > 1)
        negate(search, span, child[0]);
    const gboolean ends_in_statement = kind == CXCursor_WhileStmt || kind == CXCursor_ForStmt ||
                                       kind == CXCursor_CaseStmt || kind == CXCursor_DefaultStmt;
    for (guint i = 0; i < children->len; i++)
        if (kind == CXCursor_CompoundStmt || (kind == CXCursor_IfStmt && i > 0) ||
            (ends_in_statement && i == children->len - 1))
            delete_statement(search, child[i]);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    RtsMutationSearch *search = data;
    const enum CXCursorKind kind = clang_getCursorKind(cursor);
    const Span span = span_of(search, cursor);
    const gboolean is_array_size = clang_getCursorKind(parent) == CXCursor_VarDecl &&
                                   !clang_equalCursors(cursor, clang_Cursor_getVarDeclInitializer(parent));
    if (span.line == 0 || kind == CXCursor_ParmDecl || is_array_size)
        return CXChildVisit_Continue;
    mutate(search, cursor, span);
    return CXChildVisit_Recurse;
}

enum { HAS_LABEL = 1, HAS_CASE = 2 };

static gboolean is_label(CXCursor cursor)
{
    return cursor.kind == CXCursor_LabelStmt || cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt;
}

/* What it declares may matter even to a run that jumps over it. */
static gboolean declares_for_good(CXCursor cursor)
{
    return clang_isDeclaration(cursor.kind) &&
           (cursor.kind != CXCursor_VarDecl || clang_Cursor_hasVarDeclGlobalStorage(cursor));
}

static gboolean is_substatement(CXCursor parent, guint index, guint count)
{
    if (parent.kind == CXCursor_IfStmt || parent.kind == CXCursor_DoStmt)
        return (index > 0) == (parent.kind == CXCursor_IfStmt);
    return index == count - 1 &&
           (parent.kind == CXCursor_WhileStmt || parent.kind == CXCursor_ForStmt || is_label(parent));
}

typedef struct {
    const RtsMutationSearch *search;
    RtsMutation **mutations; /* the function's */
    gboolean *has_gate;
    guint count;
} Gating;

static void give_gate(const Gating *gating, Span span, RtsGate gate)
{
    for (guint i = 0; i < gating->count; i++) {
        if (!gating->has_gate[i] && gating->mutations[i]->start >= span.start &&
            gating->mutations[i]->end <= span.end) {
            gating->mutations[i]->gate = gate;
            gating->has_gate[i] = TRUE;
        }
    }
}

/*
 * A mutation's gate is the start of the innermost statement around it, since a changed sign can regroup all of an
 * expression. Returns the labels through which a run can get into the cursor's code without passing its start.
 */
static guint find_gates(const Gating *gating, CXCursor parent)
{
    g_autoptr(GArray) children = children_of(parent);
    const Span whole = span_of(gating->search, parent);
    guint labels = parent.kind == CXCursor_LabelStmt ? HAS_LABEL : is_label(parent) ? HAS_CASE : 0;
    for (guint i = 0; i < children->len; i++) {
        const CXCursor child = g_array_index(children, CXCursor, i);
        const Span span = span_of(gating->search, child);
        const guint inner = find_gates(gating, child);
        const gboolean in_block = parent.kind == CXCursor_CompoundStmt;
        labels |= inner;
        if (span.line == 0)
            continue;
        if (declares_for_good(child) || (inner != 0 && child.kind != CXCursor_IfStmt))
            give_gate(gating, span, (RtsGate){RTS_GATE_ENTRY, 0});
        else if (span.start > whole.start && (in_block || is_substatement(parent, i, children->len)))
            give_gate(gating, span, (RtsGate){in_block ? RTS_GATE_IN_BLOCK : RTS_GATE_SUBSTATEMENT, span.start});
    }
    return parent.kind == CXCursor_SwitchStmt ? labels & HAS_LABEL : labels;
}

void rts_operators_apply(RtsMutationSearch *search, CXCursor function)
{
    const guint first = search->mutations->len;
    clang_visitChildren(function, visit, search);
    const guint count = search->mutations->len - first;
    if (count == 0)
        return;
    g_autofree gboolean *has_gate = g_new0(gboolean, count);
    const Gating gating = {search, (RtsMutation **)search->mutations->pdata + first, has_gate, count};
    g_autoptr(GArray) parts = children_of(function);
    const CXCursor body = g_array_index(parts, CXCursor, parts->len - 1);
    const Span braces = span_of(search, body);
    find_gates(&gating, body);
    for (guint i = 0; i < count && braces.line != 0; i++)
        gating.mutations[i]->body = (RtsBytes){braces.start, braces.end};
}
