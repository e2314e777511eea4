/* What the descendants of a process are doing, read from /proc. */
#pragma once

#include <glib.h>

typedef struct {
    double cpu;   /* seconds, with those of the children that they waited for */
    gsize memory; /* resident bytes, and a charge for each process, so that endless forking has a limit too */
    gboolean awake;
    GPid busiest; /* the youngest that is awake, or else the youngest; 0 if there is none */
} RtsProcessTree;

RtsProcessTree rts_process_tree_measure(GPid parent);

/*
 * Halts the busiest descendant so many times, and returns hashes of the instructions where it was. That disturbs it, so
 * this is for a test that is to be killed. Where the system does not tell, all halts are the same.
 */
guint32 *rts_process_tree_find_halts(GPid parent, guint count);
