/* One core's means to run tests: its folder, its supervisors, its trace. Every launch mode is behind this. */
#pragma once

#include "harness/execution/processes/supervisor.h"
#include "harness/execution/runner.h"

typedef struct RtsWorker RtsWorker;

/* Some tests to run on one build. */
typedef struct {
    const RtsBuild *build;
    RtsLaunchMode mode;
    const RtsUsage *limits; /* for each test of the pool */
    RtsOutcome *outcomes;   /* likewise. The end is RTS_END_NONE for a test that cannot be run in this mode. */

    /* For a probed build. `traced` follows each run, and either takes the trace and leaves it all zero, or refuses. */
    RtsTraceShape trace_shape;
    gboolean (*traced)(guint test, guint8 *trace, gpointer data);
    gpointer data;

    /* If given, this gets for each test that runs out of time so many guint32: where it was found. */
    GPtrArray *halts;
    guint halt_count;
} RtsPass;

/* Nothing is made or started before the first pass. */
RtsWorker *rts_worker_new(const RtsInvocations *invocations, const char *scratch, guint number);
void rts_worker_free(RtsWorker *worker);

/* In any mode but the fresh one, the tests must be framed. */
gboolean rts_worker_run(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, GError **error);

/* Ends what the worker keeps running between the calls of one pass. Returns the processor time that those took. */
double rts_worker_finish(RtsWorker *worker);
