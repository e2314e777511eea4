/* Adding a node to a function's graph, with its hash, its accesses and its terms. */
#pragma once

#include "harness/frontend/body.h"
#include "harness/frontend/syntax.h"

typedef struct {
    RtsBody body;
    GArray *open;     /* guint: the edges that lead to whichever node comes next */
    guint32 context;  /* for RtsNode */
    RtsHash cleanups; /* of the variables in scope that have a cleanup function */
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
