/* What the descendants of a process are doing, read from /proc. */
#pragma once

#include <glib.h>

typedef struct {
    double cpu;   /* seconds, with those of the children that they waited for */
    gsize memory; /* resident bytes, and a charge for each process, so that endless forking has a limit too */
    gboolean awake;
} RtsProcessTree;

RtsProcessTree rts_process_tree_measure(GPid parent);
