#include "harness/execution/worker.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/core/error.h"
#include "harness/execution/oracle.h"
#include "harness/execution/workdir.h"

struct RtsWorker {
    const RtsInvocations *invocations;
    guint number;
    char *folder;
    RtsWorkdir *workdir;
    RtsKeeper *plain; /* starts fresh processes of any build without probes */

    /* For one round. */
    RtsKeeper *special;
    int trace_file;
    guint8 *trace;
    gsize trace_size;
};

RtsWorker *rts_worker_new(const RtsInvocations *invocations, const char *scratch, guint number)
{
    RtsWorker *worker = g_new0(RtsWorker, 1);
    worker->invocations = invocations;
    worker->number = number;
    /* The names are equally long, and a test that writes to ../.. still meets no other worker. */
    worker->folder = g_strdup_printf("%s/%04u/home", scratch, number);
    return worker;
}

void rts_worker_finish(RtsWorker *worker)
{
    g_clear_pointer(&worker->special, rts_keeper_stop);
    if (worker->trace != NULL) {
        munmap(g_steal_pointer(&worker->trace), worker->trace_size);
        close(worker->trace_file);
    }
}

void rts_worker_free(RtsWorker *worker)
{
    rts_worker_finish(worker);
    g_clear_pointer(&worker->plain, rts_keeper_stop);
    g_clear_pointer(&worker->workdir, rts_workdir_free);
    g_free(worker->folder);
    g_free(worker);
}

static gboolean open_trace(RtsWorker *worker, gsize size, GError **error)
{
    worker->trace_file = rts_memory_file_new(NULL, size, error);
    if (worker->trace_file < 0)
        return FALSE;
    void *trace = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, worker->trace_file, 0);
    if (trace == MAP_FAILED) {
        rts_fail_errno(error, "cannot map a trace of %zu bytes", size);
        close(worker->trace_file);
        return FALSE;
    }
    worker->trace = trace;
    worker->trace_size = size;
    return TRUE;
}

static gboolean prepare(RtsWorker *worker, const RtsRound *round, GError **error)
{
    if (worker->workdir == NULL)
        worker->workdir = rts_workdir_new(worker->folder, worker->invocations->subject->inputs, error);
    return worker->workdir != NULL && rts_workdir_link(worker->workdir, round->build->folder, error) &&
           (round->traced == NULL || worker->trace != NULL || open_trace(worker, MAX(round->trace_size, 1), error));
}

static RtsKeeper *start_keeper(const RtsWorker *worker, RtsWay way, const RtsInvocation *first, GError **error)
{
    g_autofree char *trace =
        worker->trace != NULL ? g_strdup_printf("/proc/%d/fd/%d", getpid(), worker->trace_file) : NULL;
    g_auto(GStrv) environment = rts_invocations_environment(worker->invocations, worker->folder, trace);
    g_autofree char *inputs = g_build_filename(worker->folder, RTS_WORKDIR_INPUTS, NULL);
    const RtsKeeperSetup setup = {way, inputs, environment, &worker->invocations->subject->oracle, first};
    return rts_keeper_start(&setup, error);
}

static void read_status(const RtsJob *job, RtsOutcome *outcome)
{
    outcome->end = WIFEXITED(job->status) ? RTS_END_EXIT : RTS_END_SIGNAL;
    outcome->code = WIFEXITED(job->status) ? WEXITSTATUS(job->status) : WTERMSIG(job->status);
    outcome->used.cpu = MAX(outcome->used.cpu, (double)job->cpu_time / 1e9);
    outcome->seconds = MIN((double)job->wall_time / 1e9, outcome->used.cpu + outcome->used.asleep);
}

static gboolean fail_to_run(const RtsWorker *worker, guint test, const char *cause, GError **error)
{
    const RtsPool *pool = worker->invocations->subject->pool;
    const RtsTest *failed = pool->tests->pdata[test];
    return rts_fail(error, RTS_ERROR_SYSTEM, "%s:%u: cannot run test %u: %s", pool->path, failed->line, test + 1,
                    cause);
}

/* Runs a test in a process of its own. Afterwards nothing of it is left, and perhaps no keeper either. */
static gboolean run_alone(RtsWorker *worker, RtsKeeper **keeper, const RtsRound *round, guint test, GError **error)
{
    RtsOutcome *outcome = &round->outcomes[test];
    *outcome = (RtsOutcome){0};
    rts_keeper_clear(*keeper);
    const RtsJob *posted = rts_keeper_add(*keeper, &worker->invocations->tests[test]);
    const gboolean answered = rts_keeper_run(*keeper, &round->limits[test], outcome);
    const RtsJob job = *posted;
    g_autoptr(GByteArray) out = g_byte_array_ref((*keeper)->streams[0]);
    g_autoptr(GByteArray) err = g_byte_array_ref((*keeper)->streams[1]);
    if (!answered || outcome->end != RTS_END_NONE || job.left_children)
        g_clear_pointer(keeper, rts_keeper_stop);
    if (!answered || job.state == RTS_JOB_FAILED)
        return fail_to_run(worker, test, answered ? g_strerror(job.status) : "its parent process was killed", error);
    if (outcome->end == RTS_END_NONE)
        read_status(&job, outcome);
    else
        outcome->seconds = outcome->used.cpu + outcome->used.asleep;
    const RtsOutput streams[] = {{out->data, out->len}, {err->data, err->len}};
    rts_oracle_digest(&worker->invocations->subject->oracle, &(RtsPlaces){worker->folder, round->build->folder},
                      streams, outcome);
    if (round->traced != NULL)
        round->traced(test, worker->number, worker->trace, round->data);
    return rts_workdir_restore(worker->workdir, error);
}

gboolean rts_worker_run(RtsWorker *worker, const RtsRound *round, const guint *tests, guint count, GError **error)
{
    if (!prepare(worker, round, error))
        return FALSE;
    RtsKeeper **keeper = round->traced != NULL ? &worker->special : &worker->plain;
    for (guint i = 0; i < count; i++) {
        if (*keeper == NULL && (*keeper = start_keeper(worker, RTS_WAY_FRESH, NULL, error)) == NULL)
            return FALSE;
        if (!run_alone(worker, keeper, round, tests[i], error))
            return FALSE;
    }
    return TRUE;
}
