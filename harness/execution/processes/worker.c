/*
 * A worker hands its supervisor a batch of tests, and turns what comes back into outcomes. One supervisor, for fresh
 * processes, lives as long as the worker; one with a server or a trace serves one build, and ends with the pass. After
 * a test that ran into a limit or left a child, the supervisor is stopped, which kills the process tree, and the next
 * batch gets a new one. A test that a faster launch mode cannot take is left without an end, for a slower one.
 */
#include "harness/execution/processes/worker.h"

#include <sys/wait.h>

#include "core/clock.h"
#include "core/error.h"
#include "harness/execution/processes/process_tree.h"
#include "harness/execution/processes/trace_file.h"
#include "harness/execution/processes/workdir.h"

/* A test that times out in process only moves to a fresh one, so there it gets a share of its time, less some seconds.
 */
#define IN_PROCESS_SHARE 0.4
#define IN_PROCESS_DISCOUNT 0.002
#define WATCHDOG_SECONDS 1

struct RtsWorker {
    const RtsInvocations *invocations;
    guint number;
    char *folder;
    RtsWorkdir *workdir;
    RtsSupervisor *plain; /* starts fresh processes of any build without probes */
    guint last_batch_size;

    /* For one pass. */
    RtsSupervisor *special; /* has a server, or starts a probed build */
    gboolean has_no_server;
    RtsTraceFile *trace;
    double seconds;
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

static void stop(RtsWorker *worker, RtsSupervisor **supervisor)
{
    if (*supervisor != NULL)
        worker->seconds += rts_supervisor_stop(g_steal_pointer(supervisor));
}

double rts_worker_finish(RtsWorker *worker)
{
    stop(worker, &worker->special);
    g_clear_pointer(&worker->trace, rts_trace_file_free);
    worker->has_no_server = FALSE;
    const double seconds = worker->seconds;
    worker->seconds = 0;
    return seconds;
}

void rts_worker_free(RtsWorker *worker)
{
    rts_worker_finish(worker);
    stop(worker, &worker->plain);
    g_clear_pointer(&worker->workdir, rts_workdir_free);
    g_free(worker->folder);
    g_free(worker);
}

static gboolean prepare(RtsWorker *worker, const RtsPass *pass, GError **error)
{
    if (worker->workdir == NULL)
        worker->workdir = rts_workdir_new(worker->folder, worker->invocations->subject->inputs, error);
    return worker->workdir != NULL && rts_workdir_link(worker->workdir, pass->build->folder, error) &&
           (pass->traced == NULL || worker->trace != NULL ||
            (worker->trace = rts_trace_file_new(pass->trace_shape.size, error)) != NULL);
}

static RtsSupervisor *start_supervisor(const RtsWorker *worker, RtsLaunchMode mode, const RtsInvocation *first,
                                       GError **error)
{
    const char *trace = worker->trace != NULL ? worker->trace->path : NULL;
    g_auto(GStrv) environment = rts_invocations_environment(worker->invocations, worker->folder, trace);
    g_autofree char *inputs = g_build_filename(worker->folder, RTS_WORKDIR_INPUTS, NULL);
    const RtsSupervisorSetup setup = {
        mode,  inputs, environment, &worker->invocations->subject->oracle, rts_workdir_writes(worker->workdir),
        trace, first};
    return rts_supervisor_start(&setup, error);
}

static void clear_trace(RtsWorker *worker)
{
    if (worker->trace != NULL)
        rts_trace_file_clear(worker->trace);
}

/* A build that cannot be a server is no error; the worker then has none for this pass. */
static gboolean start_server(RtsWorker *worker, RtsLaunchMode mode, guint test, GError **error)
{
    if (worker->special != NULL || worker->has_no_server)
        return TRUE;
    worker->special = start_supervisor(worker, mode, &worker->invocations->tests[test], NULL);
    if (worker->trace != NULL)
        rts_trace_file_keep_start_up(worker->trace);
    gboolean has_written = FALSE;
    if (!rts_workdir_restore(worker->workdir, &has_written, error))
        return FALSE;
    if (has_written)
        stop(worker, &worker->special);
    worker->has_no_server = worker->special == NULL;
    return TRUE;
}

static void begin(RtsWorker *worker, RtsSupervisor *supervisor)
{
    rts_supervisor_clear(supervisor);
    if (worker->trace != NULL)
        rts_trace_file_put_start_up(worker->trace);
}

static void read_status(const RtsJob *job, RtsOutcome *outcome)
{
    outcome->end = WIFEXITED(job->status) ? RTS_END_EXIT : RTS_END_SIGNAL;
    outcome->code = WIFEXITED(job->status) ? WEXITSTATUS(job->status) : WTERMSIG(job->status);
    outcome->used.cpu = MAX(outcome->used.cpu, (double)job->cpu_time / 1e9);
    outcome->seconds = MIN((double)job->wall_time / 1e9, outcome->used.cpu + outcome->used.asleep);
}

/* Unless it was moved, the trace is the worker's. */
static void conclude(RtsWorker *worker, const RtsPass *pass, guint test, const RtsOutput *streams, guint8 *moved_trace)
{
    RtsOutcome *outcome = &pass->outcomes[test];
    outcome->mode = pass->mode;
    outcome->worker = worker->number;
    const RtsRunFolders folders = {worker->folder, pass->build->folder};
    if (outcome->end != RTS_END_NONE)
        rts_oracle_digest(&worker->invocations->subject->oracle, &folders, streams, outcome);
    if (pass->traced != NULL &&
        !pass->traced(test, moved_trace != NULL ? moved_trace : worker->trace->bytes, pass->data))
        clear_trace(worker);
}

static guint fail_to_run(const RtsWorker *worker, guint test, const char *cause, GError **error)
{
    const RtsPool *pool = worker->invocations->subject->pool;
    const RtsTest *failed = pool->tests->pdata[test];
    rts_fail(error, RTS_ERROR_SYSTEM, "%s:%u: cannot run test %u: %s", pool->path, failed->line, test + 1, cause);
    return 0;
}

/* What the next test would spoil must be read first: a file that the oracle compares, or a trace that is not moved. */
static guint batch_size(const RtsWorker *worker, const RtsPass *pass)
{
    const guint likely_size = 2 * worker->last_batch_size + 1;
    if (pass->traced != NULL)
        return pass->mode == RTS_LAUNCH_IN_PROCESS && worker->trace->start_up == NULL ? likely_size : 1;
    if (pass->mode == RTS_LAUNCH_IN_PROCESS)
        return RTS_MOST_JOBS;
    return *worker->invocations->subject->oracle.files == NULL && rts_workdir_writes(worker->workdir) >= 0 ? likely_size
                                                                                                           : 1;
}

/* Moves each view on to what the job wrote: up to `ends`, or without them all the rest. */
static void view_output(GByteArray *const *streams, const guint32 *ends, gsize *starts, RtsOutput *views)
{
    for (guint i = 0; i < RTS_STREAM_COUNT; i++) {
        const gsize end = ends != NULL ? CLAMP(ends[i], starts[i], streams[i]->len) : streams[i]->len;
        views[i] = (RtsOutput){end > 0 ? streams[i]->data + starts[i] : NULL, end - starts[i]};
        starts[i] = end;
    }
}

/*
 * Runs the first few tests, each in a process of its own, and returns how many; 0 on an error. Afterwards nothing of
 * them is left, and perhaps no supervisor either.
 */
static guint run_batch(RtsWorker *worker, RtsSupervisor **supervisor, const RtsPass *pass, const guint *tests,
                       guint count, GError **error)
{
    begin(worker, *supervisor);
    for (guint i = 0; i < count && rts_supervisor_add(*supervisor, &worker->invocations->tests[tests[i]]);)
        i++;
    const guint last = rts_supervisor_begin(*supervisor);
    RtsOutcome *outcome = &pass->outcomes[tests[last]];
    const gboolean answered = rts_supervisor_await(*supervisor, &pass->limits[tests[last]], outcome);
    const RtsJob *jobs = (*supervisor)->mailbox->jobs, last_job = jobs[last];
    gsize starts[RTS_STREAM_COUNT] = {0};
    RtsOutput views[RTS_STREAM_COUNT];
    for (guint i = 0; i < last; i++) {
        view_output((*supervisor)->streams, jobs[i].output_sizes, starts, views);
        read_status(&jobs[i], &pass->outcomes[tests[i]]);
        pass->outcomes[tests[i]].used.output = views[0].size + views[1].size;
        conclude(worker, pass, tests[i], views, NULL);
    }
    view_output((*supervisor)->streams, NULL, starts, views);
    g_autoptr(GByteArray) out = g_byte_array_ref((*supervisor)->streams[0]);
    g_autoptr(GByteArray) err = g_byte_array_ref((*supervisor)->streams[1]);
    if (pass->halts != NULL && outcome->end == RTS_END_TIME)
        pass->halts->pdata[tests[last]] = rts_process_tree_find_halts((*supervisor)->mailbox->parent, pass->halt_count);
    if (!answered || outcome->end != RTS_END_NONE || last_job.left_children)
        stop(worker, supervisor);
    if (outcome->end != RTS_END_NONE)
        outcome->seconds = outcome->used.cpu + outcome->used.asleep;
    else if (answered && last_job.state == RTS_JOB_ENDED)
        read_status(&last_job, outcome);
    else if (pass->mode == RTS_LAUNCH_FRESH)
        return fail_to_run(worker, tests[last],
                           answered ? g_strerror(last_job.status) : "its parent process was killed", error);
    conclude(worker, pass, tests[last], views, NULL);
    worker->last_batch_size = last + 1;
    return rts_workdir_restore(worker->workdir, NULL, error) ? last + 1 : 0;
}

/* Moves each stream on to the job's output. */
static void read_job(RtsWorker *worker, const RtsPass *pass, guint test, const RtsJob *job, RtsOutput *streams,
                     guint8 *moved_trace)
{
    RtsOutcome *outcome = &pass->outcomes[test];
    for (guint i = 0; i < RTS_STREAM_COUNT; i++)
        streams[i] = (RtsOutput){(const char *)streams[i].bytes + streams[i].size, job->output_sizes[i]};
    if (job->state == RTS_JOB_ENDED || job->state == RTS_JOB_CRASHED)
        read_status(job, outcome);
    else if (job->state == RTS_JOB_TIMED_OUT)
        outcome->end = RTS_END_TIME;
    conclude(worker, pass, test, streams, moved_trace);
}

/* Posts the first few tests, and adds the time that they may take to the limits. Returns how many. */
static guint post_jobs(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, RtsUsage *limits)
{
    for (guint i = 0; i < count; i++) {
        RtsInvocation *test = &worker->invocations->tests[tests[i]];
        const double cpu = pass->limits[tests[i]].cpu * IN_PROCESS_SHARE - IN_PROCESS_DISCOUNT;
        g_autofree RtsFeed *loose = NULL;
        const RtsFeed *feed = rts_invocation_feed(test, worker->folder, &loose);
        if (feed == NULL || !rts_supervisor_add_in_process(worker->special, test, feed, cpu))
            return i;
        limits->cpu += cpu;
    }
    return count;
}

/* Runs the first few tests in the server's process, and returns how many are dealt with, which is at least one. */
static guint run_in_process(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count)
{
    RtsSupervisor *supervisor = worker->special;
    begin(worker, supervisor);
    RtsUsage limits = {.cpu = WATCHDOG_SECONDS, .asleep = WATCHDOG_SECONDS, .memory = pass->limits[*tests].memory};
    supervisor->mailbox->trace_shape = pass->trace_shape;
    count = post_jobs(worker, pass, tests, count, &limits);
    RtsOutcome whole = {0};
    if (count > 0)
        rts_supervisor_begin(supervisor);
    const gboolean is_well =
        count == 0 || (rts_supervisor_await(supervisor, &limits, &whole) && whole.end == RTS_END_NONE);
    const guint done = MIN(supervisor->mailbox->done_count, count);
    RtsOutput streams[] = {{supervisor->mailbox->outputs[0], 0}, {supervisor->mailbox->outputs[1], 0}};
    guint8 *moved_trace = supervisor->mailbox->traces;
    for (guint i = 0; i < done; i++) {
        const RtsJob *job = &supervisor->mailbox->jobs[i];
        read_job(worker, pass, tests[i], job, streams, job->trace_size > 0 ? moved_trace : NULL);
        moved_trace += job->trace_size;
    }
    worker->last_batch_size = done;
    if (is_well && done > 0)
        return done;
    /* The next test could not be posted, or the server died or hung on it. It is left to a slower mode. */
    if (!is_well)
        stop(worker, &worker->special);
    clear_trace(worker);
    return done + 1;
}

static guint run_fresh(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, GError **error)
{
    RtsSupervisor **supervisor = pass->traced != NULL ? &worker->special : &worker->plain;
    if (*supervisor == NULL)
        *supervisor = start_supervisor(worker, RTS_LAUNCH_FRESH, NULL, error);
    return *supervisor != NULL ? run_batch(worker, supervisor, pass, tests, count, error) : 0;
}

/* Returns how many of the tests are dealt with; 0 on an error. */
static guint run_some(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, GError **error)
{
    if (pass->mode == RTS_LAUNCH_FRESH)
        return run_fresh(worker, pass, tests, MIN(count, batch_size(worker, pass)), error);
    if (!start_server(worker, pass->mode, *tests, error))
        return 0;
    if (worker->special == NULL)
        return count;
    count = MIN(count, batch_size(worker, pass));
    if (pass->mode == RTS_LAUNCH_IN_PROCESS)
        return run_in_process(worker, pass, tests, count);
    return run_batch(worker, &worker->special, pass, tests, count, error);
}

gboolean rts_worker_run(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, GError **error)
{
    if (!prepare(worker, pass, error))
        return FALSE;
    const double start = rts_thread_seconds();
    for (guint i = 0; i < count; i++)
        pass->outcomes[tests[i]] = (RtsOutcome){0};
    for (guint done = 0, step = 0; done < count; done += step)
        if ((step = run_some(worker, pass, tests + done, count - done, error)) == 0)
            return FALSE;
    worker->seconds += rts_thread_seconds() - start;
    return TRUE;
}
