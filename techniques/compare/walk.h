/* DejaVu's walk over a function's two graphs (Rothermel and Harrold 1997), which stops at each first difference. */
#pragma once

#include "techniques/findings.h"

/* An edge of the base after which the version may do something else. */
typedef struct {
    guint edge;
    guint node; /* the base's node to name to the user */
    const char *reason;
} RtsDanger;

/* The dangerous edges of a function of the base, each once, as RtsDanger. */
GArray *rts_walk(const RtsChange *change, const RtsFunction *function);

typedef struct {
    guint base, version;
} RtsNodePair;

/* The pairs of equal nodes that the walk visits, as RtsNodePair. None if the graphs are the same. */
GArray *rts_walk_pairs(const RtsChange *change, const RtsFunction *function);

/* Tells which edges of a function's two graphs belong together. */
typedef struct RtsEdgePairs RtsEdgePairs;

RtsEdgePairs *rts_edge_pairs_new(const RtsGraph *base, const RtsGraph *version);
void rts_edge_pairs_free(RtsEdgePairs *pairs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsEdgePairs, rts_edge_pairs_free)

/*
 * The edges (guint) out of a node of the version that some value takes which takes this edge of the base, if the two
 * nodes compute the same. The array lasts until the next call.
 */
const GArray *rts_edges_meeting(const RtsEdgePairs *pairs, guint base_edge, guint version_node);

/* Whether the edge leads to the message of an assertion that no test fails. Its line number then changes nothing. */
gboolean rts_edge_is_idle(const RtsChange *change, const RtsFunction *function, guint edge);

/* The version's graph of a function of the base, or NULL. */
const RtsGraph *rts_version_graph(const RtsChange *change, const RtsFunction *function);
