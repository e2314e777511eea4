/* The shapes of a function's expressions, with the probes that see what their comparisons compare. */
#pragma once

#include "harness/frontend/body.h"
#include "harness/frontend/declarations.h"
#include "harness/frontend/syntax.h"

/* Each adds a tree of terms to the graph, and returns its root. */
guint rts_terms_of_statement(const RtsBody *body, const RtsSyntax *expression);
guint rts_terms_of_value(const RtsBody *body, const RtsSyntax *expression);
guint rts_terms_of_condition(const RtsBody *body, const RtsSyntax *expression);

/* The comparison of the expression with 0, for the sake of its values: what a switch decides by. */
guint rts_terms_of_selector(const RtsBody *body, const RtsSyntax *expression);

/* The store of a variable's initial value. */
guint rts_terms_of_initialiser(const RtsBody *body, const RtsDeclarator *declarator, const RtsSyntax *initialiser);

/* A term whose children compare each number among the function's parameters with 0. */
guint rts_terms_of_parameters(const RtsBody *body, CXCursor function, RtsSpan braces, const GArray *parameters);
