/* One core's means to run tests: its folder, its supervisors, its trace. Every launch mode is behind this. */
#pragma once

#include "harness/execution/processes/invocation.h"
#include "harness/execution/processes/pass.h"

typedef struct RtsWorker RtsWorker;

/* The invocations are the base's. Nothing is made or started before the first pass. */
RtsWorker *rts_worker_new(const RtsInvocations *invocations, const char *scratch, guint number);
void rts_worker_free(RtsWorker *worker);

/* The tests must be in the pass's pool. Those that can share a server are best given one after another. */
gboolean rts_worker_run(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, GError **error);

/* Ends what the worker keeps running between the calls of one pass. Returns the processor time that those took. */
double rts_worker_finish(RtsWorker *worker);
