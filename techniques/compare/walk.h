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

/* Whether some value takes both edges, which leave nodes that compute the same. */
gboolean rts_edges_meet(const RtsGraph *base, guint base_edge, const RtsGraph *version, guint version_edge);

/* Whether the edge leads to the message of an assertion that no test fails. Its line number then changes nothing. */
gboolean rts_edge_is_idle(const RtsChange *change, const RtsFunction *function, guint edge);

/* The version's graph of a function of the base, or NULL. */
const RtsGraph *rts_version_graph(const RtsChange *change, const RtsFunction *function);
