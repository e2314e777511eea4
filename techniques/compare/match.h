/* A matching of a function's nodes in the base and in a version, which goes on past differences. */
#pragma once

#include "techniques/compare/walk.h"

typedef struct {
    const RtsGraph *base;
    const RtsGraph *version; /* NULL if the function is gone */
    guint *counterparts;     /* for each node of the base: its node in the version, changed or not, or RTS_NONE */
    RtsEdgePairs *edges;     /* NULL if the function is gone */
} RtsMatch;

/* NULL if the two graphs are the same. */
RtsMatch *rts_match(const RtsChange *change, const RtsFunction *function);
void rts_match_free(RtsMatch *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsMatch, rts_match_free)

/* Whether a node of the base is changed or deleted. An inert one never is. */
gboolean rts_match_node_changed(const RtsMatch *match, guint node);

/* Whether an edge of the base leads to a changed or deleted node, or to where the version has another. */
gboolean rts_match_edge_changed(const RtsMatch *match, guint edge);

/* An analysis: one finding for each changed edge, and for each change that cannot be bounded. */
void rts_find_changed_edges(const RtsChange *change, RtsFindings *findings);
