/* A function's control flow: a node for each statement and condition, and a probe for each edge. */
#pragma once

#include "harness/frontend/nodes.h"

/* Adds the body's nodes after the open edges. Edges left open lead to the exit. */
void rts_flow_read(RtsNodes *nodes, const RtsSyntax *body);
