/* rtslab's side of a keeper (runtime/keeper.c): handing it jobs, and watching them against their limits. */
#pragma once

#include "harness/execution/invocation.h"
#include "harness/execution/outcome.h"

enum { RTS_STREAM_COUNT = 2 }; /* standard output and standard error */

typedef struct {
    RtsMailbox *mailbox;
    GByteArray *streams[RTS_STREAM_COUNT]; /* what the last job with a process of its own wrote */
    gsize text_size;
    GPid process;
    int bell;
    int lifeline;
    int pipes[RTS_STREAM_COUNT][2]; /* -1 for a stream that the oracle ignores */
} RtsKeeper;

typedef struct {
    RtsWay way;
    const char *folder; /* the working directory */
    GStrv environment;
    const RtsOracle *oracle;
    const char *trace;          /* the file for a probed build, or NULL */
    const RtsInvocation *first; /* a server is started as this test would be */
} RtsKeeperSetup;

RtsKeeper *rts_keeper_start(const RtsKeeperSetup *setup, GError **error);

/* When this returns, no process that the keeper started is left. Returns the processor time of all of them. */
double rts_keeper_stop(RtsKeeper *keeper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsKeeper, rts_keeper_stop)

/* Forgets the jobs. */
void rts_keeper_clear(RtsKeeper *keeper);

/* The one job, for a test that gets a process of its own. */
const RtsJob *rts_keeper_add(RtsKeeper *keeper, const RtsInvocation *test);

/* One of several jobs, unless the mailbox is full. */
gboolean rts_keeper_add_in_process(RtsKeeper *keeper, const RtsInvocation *test, const RtsFeed *input,
                                   double cpu_limit);

/*
 * Has the jobs run, and adds up in outcome->used what they use. If that passes a limit, outcome->end names it, and the
 * keeper must be stopped. Returns FALSE if the other side is gone.
 */
gboolean rts_keeper_run(RtsKeeper *keeper, const RtsUsage *limits, RtsOutcome *outcome);

/* A file in memory, or -1. */
int rts_memory_file_new(const void *bytes, gsize size, GError **error);
