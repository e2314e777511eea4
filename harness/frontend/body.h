/*
 * Reading one function's definition. flow.c goes through its statements and has nodes.c add a node for each, for which
 * accesses.c finds the definitions and uses, and terms.c the shape of the expression. Each also writes its probes.
 */
#pragma once

#include "harness/frontend/edits.h"
#include "harness/frontend/names.h"
#include "harness/frontend/syntax.h"

typedef struct {
    CXCursor cursor;
    CXCursor body;
    RtsSpan header;
    RtsSpan braces;
    guint name; /* its token */
    guint entity;
} RtsDefinition;

/* Adds the function to the unit. A body that is not understood becomes one opaque node. edits may be NULL. */
void rts_function_read(RtsNames *names, RtsEdits *edits, const RtsDefinition *definition);

typedef struct {
    RtsTokens *tokens;
    RtsNames *names;
    RtsParsedUnit *parsed;
    RtsEdits *edits; /* or NULL */
    RtsDraft *draft;
    RtsGraph *graph; /* the draft's */
} RtsBody;

typedef struct {
    RtsBody body;
    GArray *open;       /* guint: the edges that lead to whichever node comes next */
    GArray *last_edges; /* guint: for each node, or RTS_NONE */
    guint32 context;    /* for RtsNode */
    RtsHash cleanups;   /* of the variables in scope that have a cleanup function */
    guint hidden_statics;
    gboolean obscure; /* the last node is: see RTS_SYNTAX_OBSCURE */
    gboolean blind;   /* the whole function is */
    gboolean failed;  /* something was not understood */
} RtsNodes;

/* Each adds a node, to which the open edges then lead, and returns it. */
guint rts_nodes_add(RtsNodes *nodes, RtsNodeKind kind, guint token);
guint rts_nodes_add_code(RtsNodes *nodes, RtsNodeKind kind, const RtsSyntax *syntax);
guint rts_nodes_add_declaration(RtsNodes *nodes, const RtsSyntax *declaration);

/* Folds tokens into a node's hash. */
void rts_nodes_digest(const RtsNodes *nodes, guint node, RtsSpan span);

/* Adds an edge that leads nowhere yet. */
guint rts_nodes_add_edge(const RtsNodes *nodes, guint from, RtsEdgeKind kind);

/* Makes the edges lead to the node, and empties the array. */
void rts_nodes_connect(const RtsNodes *nodes, GArray *edges, guint node);

/* The statement that marks an edge as taken. */
typedef struct {
    char text[96];
} RtsEdgeProbe;
RtsEdgeProbe rts_nodes_probe(const RtsNodes *nodes, guint edge);

/* Adds the body's nodes after the open edges. Edges left open lead to the exit. */
void rts_flow_read(RtsNodes *nodes, const RtsSyntax *body);

/* For the graph's last node, which runs this expression, declaration or return. `used`: its value is. */
void rts_accesses_read(const RtsBody *body, const RtsSyntax *syntax, gboolean used);

/* For the entry: the parameters, whose tokens are given, are defined by the call. */
void rts_accesses_enter(const RtsBody *body, RtsSpan braces, const GArray *parameters);

/* Removes each `register`, which forbids taking an address, once the function's declarations have been read. */
void rts_accesses_drop_register(const RtsBody *body, RtsSpan whole);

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
