#include "harness/execution/crew.h"

#include "harness/core/parallel.h"

enum { TURNS_PER_WORKER = 16 };

typedef struct {
    RtsRunner *runner;
    const RtsRound *round;
    const guint *tests;
    guint count;
    guint turn_size;
    guint first_worker;
} Shares;

static gboolean run_share(guint index, guint worker, gpointer data, GError **error)
{
    const Shares *shares = data;
    const guint start = index * shares->turn_size;
    return rts_worker_run(shares->runner->workers[shares->first_worker + worker], shares->round, shares->tests + start,
                          MIN(shares->turn_size, shares->count - start), error);
}

gboolean rts_crew_run(RtsRunner *runner, guint worker, const RtsRound *round, const RtsTestSet *tests, GError **error)
{
    Shares shares = {.runner = runner, .round = round, .first_worker = worker == RTS_ALL_WORKERS ? 0 : worker};
    g_autofree guint *members = rts_test_set_members(tests, &shares.count);
    const guint jobs = worker == RTS_ALL_WORKERS ? runner->jobs : 1;
    shares.tests = members;
    shares.turn_size = MAX(jobs > 1 ? shares.count / (jobs * TURNS_PER_WORKER) : shares.count, 1);
    const guint turn_count = (shares.count + shares.turn_size - 1) / shares.turn_size;
    const gboolean ran = rts_parallel_for(jobs, turn_count, run_share, &shares, error);
    for (guint i = 0; i < jobs; i++)
        rts_worker_finish(runner->workers[shares.first_worker + i]);
    return ran;
}
