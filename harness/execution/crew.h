/* What the parts of the runner share: the workers, and what is known of the base. */
#pragma once

#include "harness/core/files.h"
#include "harness/execution/worker.h"

struct RtsRunner {
    const RtsSubject *subject;
    const RtsBuild *base;
    guint pool_size;
    guint jobs;
    RtsScratch *scratch;
    RtsInvocations *invocations;
    RtsWorker **workers;

    RtsBaseline baseline;
    RtsOutcome *expected; /* the base's, in a fresh process */
    RtsUsage *full_limits, *long_limits, *short_limits;

    GMutex lock;         /* of baseline.varying and steady_runs */
    guint8 *steady_runs; /* how often each test has ended as expected */
};

/* Runs the round's tests on one worker, or on RTS_ALL_WORKERS. */
gboolean rts_crew_run(RtsRunner *runner, guint worker, const RtsRound *round, const RtsTestSet *tests, GError **error);
