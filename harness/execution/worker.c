#include "harness/execution/worker.h"

#include <sys/wait.h>

#include "core/clock.h"
#include "core/error.h"
#include "harness/execution/family.h"
#include "harness/execution/oracle.h"
#include "harness/execution/trace_file.h"
#include "harness/execution/workdir.h"

/* A test that is late in process only moves to a fresh one, so there it gets a share of its time, less some seconds. */
#define IN_PROCESS_SHARE 0.4
#define IN_PROCESS_DISCOUNT 0.002
#define WATCHDOG_SECONDS 1

struct RtsWorker {
    const RtsInvocations *invocations;
    guint number;
    char *folder;
    RtsWorkdir *workdir;
    RtsKeeper *plain; /* starts fresh processes of any build without probes */
    guint last_batch_size;

    /* For one round. */
    RtsKeeper *special; /* has a server, or starts a probed build */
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

static void stop(RtsWorker *worker, RtsKeeper **keeper)
{
    if (*keeper != NULL)
        worker->seconds += rts_keeper_stop(g_steal_pointer(keeper));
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

static gboolean prepare(RtsWorker *worker, const RtsRound *round, GError **error)
{
    if (worker->workdir == NULL)
        worker->workdir = rts_workdir_new(worker->folder, worker->invocations->subject->inputs, error);
    return worker->workdir != NULL && rts_workdir_link(worker->workdir, round->build->folder, error) &&
           (round->traced == NULL || worker->trace != NULL ||
            (worker->trace = rts_trace_file_new(round->trace_shape.size, error)) != NULL);
}

static RtsKeeper *start_keeper(const RtsWorker *worker, RtsLaunchMode way, const RtsInvocation *first, GError **error)
{
    const char *trace = worker->trace != NULL ? worker->trace->path : NULL;
    g_auto(GStrv) environment = rts_invocations_environment(worker->invocations, worker->folder, trace);
    g_autofree char *inputs = g_build_filename(worker->folder, RTS_WORKDIR_INPUTS, NULL);
    const RtsKeeperSetup setup = {
        way,   inputs, environment, &worker->invocations->subject->oracle, rts_workdir_writes(worker->workdir),
        trace, first};
    return rts_keeper_start(&setup, error);
}

static void clear_trace(RtsWorker *worker)
{
    if (worker->trace != NULL)
        rts_trace_file_clear(worker->trace);
}

/* A build that cannot be a server is no error; the worker then has none for this round. */
static gboolean start_server(RtsWorker *worker, RtsLaunchMode way, guint test, GError **error)
{
    if (worker->special != NULL || worker->has_no_server)
        return TRUE;
    worker->special = start_keeper(worker, way, &worker->invocations->tests[test], NULL);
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

static void begin(RtsWorker *worker, RtsKeeper *keeper)
{
    rts_keeper_clear(keeper);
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
static void conclude(RtsWorker *worker, const RtsRound *round, guint test, const RtsOutput *streams,
                     guint8 *moved_trace)
{
    RtsOutcome *outcome = &round->outcomes[test];
    outcome->way = round->way;
    outcome->worker = worker->number;
    const RtsPlaces places = {worker->folder, round->build->folder};
    if (outcome->end != RTS_END_NONE)
        rts_oracle_digest(&worker->invocations->subject->oracle, &places, streams, outcome);
    if (round->traced != NULL &&
        !round->traced(test, moved_trace != NULL ? moved_trace : worker->trace->bytes, round->data))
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
static guint batch_size(const RtsWorker *worker, const RtsRound *round)
{
    const guint likely_size = 2 * worker->last_batch_size + 1;
    if (round->traced != NULL)
        return round->way == RTS_LAUNCH_IN_PROCESS && worker->trace->start_up == NULL ? likely_size : 1;
    if (round->way == RTS_LAUNCH_IN_PROCESS)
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
 * them is left, and perhaps no keeper either.
 */
static guint run_batch(RtsWorker *worker, RtsKeeper **keeper, const RtsRound *round, const guint *tests, guint count,
                       GError **error)
{
    begin(worker, *keeper);
    for (guint i = 0; i < count && rts_keeper_add(*keeper, &worker->invocations->tests[tests[i]]);)
        i++;
    const guint last = rts_keeper_begin(*keeper);
    RtsOutcome *outcome = &round->outcomes[tests[last]];
    const gboolean answered = rts_keeper_await(*keeper, &round->limits[tests[last]], outcome);
    const RtsJob *jobs = (*keeper)->mailbox->jobs, last_job = jobs[last];
    gsize starts[RTS_STREAM_COUNT] = {0};
    RtsOutput views[RTS_STREAM_COUNT];
    for (guint i = 0; i < last; i++) {
        view_output((*keeper)->streams, jobs[i].output_sizes, starts, views);
        read_status(&jobs[i], &round->outcomes[tests[i]]);
        round->outcomes[tests[i]].used.output = views[0].size + views[1].size;
        conclude(worker, round, tests[i], views, NULL);
    }
    view_output((*keeper)->streams, NULL, starts, views);
    g_autoptr(GByteArray) out = g_byte_array_ref((*keeper)->streams[0]);
    g_autoptr(GByteArray) err = g_byte_array_ref((*keeper)->streams[1]);
    if (round->places != NULL && outcome->end == RTS_END_TIME)
        round->places->pdata[tests[last]] = rts_family_find_places((*keeper)->mailbox->parent, round->place_count);
    if (!answered || outcome->end != RTS_END_NONE || last_job.left_children)
        stop(worker, keeper);
    if (outcome->end != RTS_END_NONE)
        outcome->seconds = outcome->used.cpu + outcome->used.asleep;
    else if (answered && last_job.state == RTS_JOB_ENDED)
        read_status(&last_job, outcome);
    else if (round->way == RTS_LAUNCH_FRESH)
        return fail_to_run(worker, tests[last],
                           answered ? g_strerror(last_job.status) : "its parent process was killed", error);
    conclude(worker, round, tests[last], views, NULL);
    worker->last_batch_size = last + 1;
    return rts_workdir_restore(worker->workdir, NULL, error) ? last + 1 : 0;
}

/* Moves each stream on to the job's output. */
static void read_job(RtsWorker *worker, const RtsRound *round, guint test, const RtsJob *job, RtsOutput *streams,
                     guint8 *moved_trace)
{
    RtsOutcome *outcome = &round->outcomes[test];
    for (guint i = 0; i < RTS_STREAM_COUNT; i++)
        streams[i] = (RtsOutput){(const char *)streams[i].bytes + streams[i].size, job->output_sizes[i]};
    if (job->state == RTS_JOB_ENDED || job->state == RTS_JOB_CRASHED)
        read_status(job, outcome);
    else if (job->state == RTS_JOB_LATE)
        outcome->end = RTS_END_TIME;
    conclude(worker, round, test, streams, moved_trace);
}

/* Posts the first few tests, and adds the time that they may take to the limits. Returns how many. */
static guint post_jobs(RtsWorker *worker, const RtsRound *round, const guint *tests, guint count, RtsUsage *limits)
{
    for (guint i = 0; i < count; i++) {
        RtsInvocation *test = &worker->invocations->tests[tests[i]];
        const double cpu = round->limits[tests[i]].cpu * IN_PROCESS_SHARE - IN_PROCESS_DISCOUNT;
        g_autofree RtsFeed *loose = NULL;
        const RtsFeed *feed = rts_invocation_feed(test, worker->folder, &loose);
        if (feed == NULL || !rts_keeper_add_in_process(worker->special, test, feed, cpu))
            return i;
        limits->cpu += cpu;
    }
    return count;
}

/* Runs the first few tests in the server's process, and returns how many are dealt with, which is at least one. */
static guint run_in_process(RtsWorker *worker, const RtsRound *round, const guint *tests, guint count)
{
    RtsKeeper *keeper = worker->special;
    begin(worker, keeper);
    RtsUsage limits = {.cpu = WATCHDOG_SECONDS, .asleep = WATCHDOG_SECONDS, .memory = round->limits[*tests].memory};
    keeper->mailbox->trace_shape = round->trace_shape;
    count = post_jobs(worker, round, tests, count, &limits);
    RtsOutcome whole = {0};
    if (count > 0)
        rts_keeper_begin(keeper);
    const gboolean is_well = count == 0 || (rts_keeper_await(keeper, &limits, &whole) && whole.end == RTS_END_NONE);
    const guint done = MIN(keeper->mailbox->done_count, count);
    RtsOutput streams[] = {{keeper->mailbox->outputs[0], 0}, {keeper->mailbox->outputs[1], 0}};
    guint8 *moved_trace = keeper->mailbox->traces;
    for (guint i = 0; i < done; i++) {
        const RtsJob *job = &keeper->mailbox->jobs[i];
        read_job(worker, round, tests[i], job, streams, job->trace_size > 0 ? moved_trace : NULL);
        moved_trace += job->trace_size;
    }
    worker->last_batch_size = done;
    if (is_well && done > 0)
        return done;
    /* The next test could not be posted, or the server died or hung on it. It is left to a slower way. */
    if (!is_well)
        stop(worker, &worker->special);
    clear_trace(worker);
    return done + 1;
}

static guint run_fresh(RtsWorker *worker, const RtsRound *round, const guint *tests, guint count, GError **error)
{
    RtsKeeper **keeper = round->traced != NULL ? &worker->special : &worker->plain;
    if (*keeper == NULL)
        *keeper = start_keeper(worker, RTS_LAUNCH_FRESH, NULL, error);
    return *keeper != NULL ? run_batch(worker, keeper, round, tests, count, error) : 0;
}

/* Returns how many of the tests are dealt with; 0 on an error. */
static guint run_some(RtsWorker *worker, const RtsRound *round, const guint *tests, guint count, GError **error)
{
    if (round->way == RTS_LAUNCH_FRESH)
        return run_fresh(worker, round, tests, MIN(count, batch_size(worker, round)), error);
    if (!start_server(worker, round->way, *tests, error))
        return 0;
    if (worker->special == NULL)
        return count;
    count = MIN(count, batch_size(worker, round));
    if (round->way == RTS_LAUNCH_IN_PROCESS)
        return run_in_process(worker, round, tests, count);
    return run_batch(worker, &worker->special, round, tests, count, error);
}

gboolean rts_worker_run(RtsWorker *worker, const RtsRound *round, const guint *tests, guint count, GError **error)
{
    if (!prepare(worker, round, error))
        return FALSE;
    const double start = rts_thread_seconds();
    for (guint i = 0; i < count; i++)
        round->outcomes[tests[i]] = (RtsOutcome){0};
    for (guint done = 0, step = 0; done < count; done += step)
        if ((step = run_some(worker, round, tests + done, count - done, error)) == 0)
            return FALSE;
    worker->seconds += rts_thread_seconds() - start;
    return TRUE;
}
