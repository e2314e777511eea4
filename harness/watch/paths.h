/* From a path as a process spelled it to the files that the kernel meets on the way. */
#pragma once

#include "harness/watch/watch.h"

typedef struct {
    RtsEventKind kind;   /* if the file is there */
    gboolean may_create; /* if it is not */
    gboolean takes_tree; /* all that a folder holds is used with it */
} RtsPathUse;

void rts_path_report(const RtsEvent *spelled, RtsPathUse use, RtsWatcher watcher, gpointer data);
