/* Where a definition of a named variable reaches: along paths, through calls and returns, that do not write it again.
 */
#pragma once

#include "core/program.h"

typedef struct {
    const RtsFunction *function;
    guint node;
} RtsSite;

typedef struct RtsReach RtsReach;

RtsReach *rts_reach_new(const RtsProgram *program);
void rts_reach_free(RtsReach *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsReach, rts_reach_free)

/* Finds all that the variable's value reaches from the end of a node. A local one stays in its function. */
void rts_reach_from(RtsReach *reach, const RtsFunction *function, guint node, RtsHash variable, gboolean local);

/* Whether the last search got to the start of a node. */
gboolean rts_reach_includes(const RtsReach *reach, const RtsFunction *function, guint node);

/* Adds to a set of hashes the variables that a node surely writes, itself or in the functions that it calls. */
void rts_reach_add_written(const RtsReach *reach, const RtsFunction *function, guint node, GHashTable *variables);

/* The `count` accesses of a node. */
const RtsAccess *rts_node_accesses(const RtsGraph *graph, guint node, guint *count);
