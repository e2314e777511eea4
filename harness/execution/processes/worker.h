/* One core's means to run tests: its folder, its supervisors, its trace. Every launch mode is behind this. */
#pragma once

#include "harness/execution/processes/invocation.h"
#include "harness/execution/processes/pass.h"

typedef struct RtsWorker RtsWorker;

/* Nothing is made or started before the first pass. */
RtsWorker *rts_worker_new(const RtsInvocations *invocations, const char *scratch, guint number);
void rts_worker_free(RtsWorker *worker);

/* In any mode but the fresh one, the tests must be framed. */
gboolean rts_worker_run(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, GError **error);

/* Ends what the worker keeps running between the calls of one pass. Returns the processor time that those took. */
double rts_worker_finish(RtsWorker *worker);
