/* A function's body as a plain tree, with only the children that run, in the order of the source. */
#pragma once

#include "harness/frontend/tokens.h"

/* The kinds that libclang does not tell apart. All others keep their CXCursorKind. */
enum {
    RTS_SYNTAX_CONVERSION = -1, /* implicit */
    RTS_SYNTAX_DESIGNATED = -2, /* `.x = child` in an initialiser */
    RTS_SYNTAX_FIXED = -3,      /* a literal, sizeof or offsetof: nothing in it runs */
    RTS_SYNTAX_UNKNOWN = -4,    /* an expression that is not looked into */
};

/* Each holds for a subtree if it holds anywhere in it. */
typedef enum {
    RTS_SYNTAX_VARIES = 1, /* is no constant */
    RTS_SYNTAX_EFFECT = 2, /* may change something, apart from what the functions that it names do */
    RTS_SYNTAX_TRAP = 4,
    RTS_SYNTAX_CONDITION = 8,
    RTS_SYNTAX_CALL = 16,
    RTS_SYNTAX_FRAGILE = 32, /* probes around its parts would break it */
    RTS_SYNTAX_OBSCURE = 64, /* may depend on a type in a way that its tokens' hashes do not show */
} RtsSyntaxTraits;

typedef struct RtsSyntax RtsSyntax;
struct RtsSyntax {
    CXCursor cursor;
    int kind;
    int operation; /* CXBinaryOperatorKind or CXUnaryOperatorKind */
    RtsSpan span;
    guint traits;
    guint count;
    RtsSyntax *children; /* a variable's is its initialiser; a call's first is the function */
};

/* NULL if it is nested too deeply. */
RtsSyntax *rts_syntax_read(const RtsTokens *tokens, CXCursor cursor);
void rts_syntax_free(RtsSyntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSyntax, rts_syntax_free)

/* The cursor's children, as CXCursor. */
GArray *rts_cursor_children(CXCursor cursor);

CXType rts_syntax_type(const RtsSyntax *syntax);

/* What is left without parentheses and implicit conversions. */
const RtsSyntax *rts_syntax_bare(const RtsSyntax *syntax);

gboolean rts_syntax_is_binary(const RtsSyntax *syntax, enum CXBinaryOperatorKind operation);
gboolean rts_syntax_is_unary(const RtsSyntax *syntax, enum CXUnaryOperatorKind operation);

/* An assignment, a compound one, ++ or --; its first child is the lvalue. */
gboolean rts_syntax_is_store(const RtsSyntax *syntax);

/* The name of the function that a call names directly, or NULL. */
const RtsSyntax *rts_syntax_callee(const RtsSyntax *call);

/* The variable that an lvalue is, or is a field or an element of; NULL if a pointer leads to it. */
const RtsSyntax *rts_syntax_variable(const RtsSyntax *lvalue);
