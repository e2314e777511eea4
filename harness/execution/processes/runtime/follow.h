/*
 * Following every process of a test with ptrace, to learn what no exit status tells once a shell has hidden it: that a
 * process with code of the build died by a signal, or that the loader could not start one of the build's programs.
 * A sanitizer that wants ptrace for itself fails meanwhile, so a followed run never gives a verdict.
 */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "harness/execution/processes/runtime/protocol.h"

/* As wait4, for a child that may have asked to be traced. */
pid_t wait_following(RtsMailbox *mailbox, RtsJob *job, pid_t child, int *status, struct rusage *usage);
