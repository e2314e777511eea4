/*
 * Turns a subject into a server. The very binary that fresh processes run is started as they are, and stopped at its
 * entry point, after the dynamic loader's work. The server's code is then mapped far from all else and takes over.
 * Unlike a preloaded library, this moves no address and leaves nothing on the subject's stack.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "harness/execution/processes/runtime/protocol.h"

/* For the child, just before it executes the subject. */
void inject_prepare(void);

/* False if the subject cannot be a server, or the system forbids tracing it. */
bool inject_server(pid_t subject, const RtsJob *job, RtsEntry *entry);
