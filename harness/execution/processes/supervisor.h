/* rtslab's side of a supervisor (runtime/supervisor.c): handing it jobs, and holding them to their limits. */
#pragma once

#include "harness/execution/processes/invocation.h"
#include "harness/execution/processes/outcome.h"

enum { RTS_STREAM_COUNT = 2 }; /* standard output and standard error */

typedef struct {
    RtsMailbox *mailbox;
    GByteArray *streams[RTS_STREAM_COUNT]; /* what the jobs with a process of their own wrote */
    guint job_count;
    gsize text_size;
    gint64 limited_since; /* the start of the job, or the jobs, that limits apply to */
    GPid process;
    RtsWatch *watch; /* or NULL */
    int bell;
    int lifeline;
    int pipes[RTS_STREAM_COUNT];
    int write_ends[RTS_STREAM_COUNT]; /* only to tell whether a pipe is full */
} RtsSupervisor;

typedef struct {
    RtsLaunchMode mode;
    const char *folder; /* the worker's */
    GStrv environment;
    const RtsOracle *oracle;
    int writes;                 /* see rts_workdir_writes */
    const char *trace;          /* the file for a probed build, or NULL */
    const RtsInvocation *first; /* a server is started as this test would be */
    RtsWatcher watcher;         /* or NULL */
    gpointer watcher_data;
} RtsSupervisorSetup;

RtsSupervisor *rts_supervisor_start(const RtsSupervisorSetup *setup, GError **error);

/* When this returns, no process that the supervisor started is left. Returns the processor time of all of them. */
double rts_supervisor_stop(RtsSupervisor *supervisor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSupervisor, rts_supervisor_stop)

/* Forgets the jobs. The next have the surroundings of this test, on the worker with this folder. */
void rts_supervisor_clear(RtsSupervisor *supervisor, const RtsInvocation *test, const RtsOracle *oracle,
                          const char *folder);

/* Each adds a job, unless the mailbox is full. An empty one has room for any test. */
gboolean rts_supervisor_add(RtsSupervisor *supervisor, const RtsInvocation *test);
RtsJob *rts_supervisor_add_in_process(RtsSupervisor *supervisor, const RtsInvocation *test, const RtsFeed *input);

/* Tells the last such job what it is to print on each stream, if there is room. */
void rts_supervisor_expect(RtsSupervisor *supervisor, RtsJob *job, GBytes *const *streams);

/*
 * Starts the jobs. If they get a process each, this returns the number of the last that will run, which is the first
 * that takes long or leaves something behind. Those before it have ended, with their output in the streams.
 */
guint rts_supervisor_begin(RtsSupervisor *supervisor);

/*
 * Waits for the rest, and adds up in outcome->used what it uses. If that passes a limit, outcome->end names it, and the
 * supervisor must be stopped. Returns FALSE if the other side is gone.
 */
gboolean rts_supervisor_await(RtsSupervisor *supervisor, const RtsUsage *limits, RtsOutcome *outcome);

/* A file in memory, or -1. */
int rts_memory_file_new(const void *bytes, gsize size, GError **error);
