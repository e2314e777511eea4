/* The system calls that name files, and what each does to them. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>

#include "harness/watch/watch.h"

/* The seccomp program that stops at those calls. It lasts as long as the process, and is empty if it cannot be made. */
const struct sock_fprog *rts_calls_filter(gboolean with_readlink);

typedef struct {
    const char *path; /* what the watcher wants a call to find, or NULL */
    gboolean opens;   /* or else it only asks whether the file is there */
} RtsStandIn;

/* Gives the watcher the events of a call at which the filter has stopped. */
RtsStandIn rts_call_report(const struct seccomp_notif *call, RtsWatcher watcher, gpointer data);
