/* A subject's workers, which threads take for one pass at a time. */
#pragma once

#include "core/parallel.h"
#include "harness/execution/processes/worker.h"

#define RTS_ANY_WORKER G_MAXUINT

typedef struct RtsWorkers RtsWorkers;

RtsWorkers *rts_workers_new(const RtsInvocations *invocations, const char *scratch, RtsJobs jobs);
void rts_workers_free(RtsWorkers *workers);

/* Waits for the worker with this number. For RTS_ANY_WORKER it takes the one last used, so that few are ever set up. */
RtsWorker *rts_workers_take(RtsWorkers *workers, guint number);
void rts_workers_give_back(RtsWorkers *workers, RtsWorker *worker);
