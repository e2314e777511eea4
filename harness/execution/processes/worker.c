/*
 * A worker hands its supervisor a batch of tests, and turns what comes back into outcomes. The supervisors of fresh
 * processes, a plain and a watched one, live as long as the worker; one with a server or a trace ends with the pass.
 * After a test that ran into a limit or left a child, the supervisor is stopped, which kills the process tree, and the
 * next batch gets a new one. A test that a faster launch mode cannot take is left without an end, for a slower one.
 */
#include "harness/execution/processes/worker.h"

#include <errno.h>
#include <sys/wait.h>

#include "core/clock.h"
#include "core/error.h"
#include "core/tool.h"
#include "harness/execution/processes/file_use.h"
#include "harness/execution/processes/supervisor.h"
#include "harness/execution/processes/trace_file.h"
#include "harness/execution/processes/workdir.h"

#define WATCHDOG_SECONDS 1

/* A supervisor, while there is one. */
typedef struct {
    RtsSupervisor *supervisor;
    RtsFileUse use;
} Launcher;

enum { PLAIN, WATCHED, SPECIAL, LAUNCHERS };

struct RtsWorker {
    const RtsInvocations *invocations;
    guint number;
    char *folder;
    RtsWorkdir *workdir;
    Launcher launchers[LAUNCHERS]; /* the special one has a server, or starts a probed build */
    guint last_batch_size;

    /* For one pass. */
    Launcher *launcher;
    RtsHash server; /* which one it has, or could not have */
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
    for (guint i = 0; i < LAUNCHERS; i++)
        worker->launchers[i].use = (RtsFileUse){.scratch = scratch, .pool_size = invocations->pool->tests->len};
    return worker;
}

static void stop(RtsWorker *worker, Launcher *launcher)
{
    if (launcher->supervisor != NULL)
        worker->seconds += rts_supervisor_stop(g_steal_pointer(&launcher->supervisor));
}

double rts_worker_finish(RtsWorker *worker)
{
    stop(worker, &worker->launchers[SPECIAL]);
    for (guint i = 0; i < LAUNCHERS; i++)
        worker->launchers[i].use.pass = NULL;
    g_clear_pointer(&worker->trace, rts_trace_file_free);
    worker->has_no_server = FALSE;
    const double seconds = worker->seconds;
    worker->seconds = 0;
    return seconds;
}

void rts_worker_free(RtsWorker *worker)
{
    rts_worker_finish(worker);
    for (guint i = 0; i < LAUNCHERS; i++) {
        stop(worker, &worker->launchers[i]);
        rts_file_use_reset(&worker->launchers[i].use);
    }
    g_clear_pointer(&worker->workdir, rts_workdir_free);
    g_free(worker->folder);
    g_free(worker);
}

static gboolean prepare(RtsWorker *worker, const RtsPass *pass, GError **error)
{
    const gboolean is_special = pass->mode != RTS_LAUNCH_FRESH || pass->traced != NULL;
    worker->launcher = &worker->launchers[is_special ? SPECIAL : pass->scrutiny != RTS_RUN_PLAIN ? WATCHED : PLAIN];
    worker->launcher->use.pass = pass;
    if (worker->workdir == NULL)
        worker->workdir = rts_workdir_new(worker->folder, worker->invocations->subject->inputs,
                                          worker->invocations->build->dependencies, error);
    if (worker->workdir == NULL || !rts_workdir_link(worker->workdir, pass->build->folder, error))
        return FALSE;
    if (pass->traced != NULL && worker->trace == NULL)
        worker->trace = rts_trace_file_new(pass->trace_shape.size, error);
    return pass->traced == NULL || worker->trace != NULL;
}

static gboolean start_supervisor(RtsWorker *worker, const RtsPass *pass, const RtsInvocation *first, GError **error)
{
    const char *trace = worker->trace != NULL ? worker->trace->path : NULL;
    g_auto(GStrv) environment = rts_invocations_environment(worker->invocations, worker->folder, trace);
    /* A test that ends in process starts no program that could lose the trace. */
    const gboolean is_watched = pass->scrutiny != RTS_RUN_PLAIN &&
                                (trace == NULL || pass->controls != NULL || pass->mode != RTS_LAUNCH_IN_PROCESS);
    const RtsSupervisorSetup setup = {.mode = pass->mode,
                                      .folder = worker->folder,
                                      .environment = environment,
                                      .oracle = &pass->oracle,
                                      .writes = rts_workdir_writes(worker->workdir),
                                      .trace = trace,
                                      .first = first,
                                      .watcher = is_watched ? rts_file_use_note : NULL,
                                      .watcher_data = &worker->launcher->use};
    rts_file_use_reset(&worker->launcher->use);
    worker->launcher->supervisor = rts_supervisor_start(&setup, error);
    return worker->launcher->supervisor != NULL;
}

static void clear_trace(RtsWorker *worker)
{
    if (worker->trace != NULL)
        rts_trace_file_clear(worker->trace);
}

/* A build that cannot be a server is no error; the worker then has none for this pass. */
static gboolean start_server(RtsWorker *worker, const RtsPass *pass, const RtsInvocation *test, GError **error)
{
    if (worker->server == test->server && (worker->launcher->supervisor != NULL || worker->has_no_server))
        return TRUE;
    stop(worker, worker->launcher);
    worker->server = test->server;
    start_supervisor(worker, pass, test, NULL);
    if (worker->trace != NULL)
        rts_trace_file_keep_start_up(worker->trace);
    gboolean has_written = FALSE;
    if (!rts_workdir_restore(worker->workdir, &has_written, error))
        return FALSE;
    /* A mutant must be chosen before the constructors of a library with schemata run. */
    if (has_written || (pass->controls != NULL && worker->trace->start_up != NULL))
        stop(worker, worker->launcher);
    worker->has_no_server = worker->launcher->supervisor == NULL;
    return TRUE;
}

/* Prepares for a batch of the tests, or for a setup of the first. */
static RtsSupervisor *begin(RtsWorker *worker, const RtsPass *pass, const guint *tests, const RtsInvocation *setup)
{
    RtsSupervisor *supervisor = worker->launcher->supervisor;
    RtsMailbox *mailbox = supervisor->mailbox;
    if (setup != NULL)
        rts_supervisor_clear(supervisor, setup, NULL, worker->folder);
    else
        rts_supervisor_clear(supervisor, pass->invocations->tests[*tests], &pass->oracle, worker->folder);
    worker->launcher->use.mailbox = mailbox;
    worker->launcher->use.tests = tests;
    mailbox->trace_shape = pass->trace_shape;
    g_snprintf(mailbox->followed, sizeof mailbox->followed, "%s/", pass->build->folder);
    if (pass->scrutiny != RTS_RUN_FOLLOWED)
        *mailbox->followed = '\0';
    if (worker->trace != NULL)
        rts_trace_file_put_start_up(worker->trace);
    if (worker->trace != NULL && pass->controls != NULL)
        memcpy(worker->trace->bytes, &pass->controls[*tests], sizeof(RtsControl));
    return supervisor;
}

static void read_status(const RtsJob *job, RtsOutcome *outcome)
{
    outcome->end = WIFEXITED(job->status) ? RTS_END_EXIT : RTS_END_SIGNAL;
    outcome->code = WIFEXITED(job->status) ? WEXITSTATUS(job->status) : WTERMSIG(job->status);
    outcome->has_crashed = job->has_crashed != 0;
    outcome->used.cpu = MAX(outcome->used.cpu, (double)job->cpu_time / 1e9);
    outcome->seconds = MIN((double)job->wall_time / 1e9, outcome->used.cpu + outcome->used.asleep);
}

static void keep_transcript(RtsTranscript *transcript, const RtsOutput *streams, const RtsRunFolders *folders)
{
    const gboolean is_portable =
        !rts_output_names_folder(&streams[0], folders) && !rts_output_names_folder(&streams[1], folders);
    for (guint i = 0; i < RTS_STREAM_COUNT; i++) {
        g_clear_pointer(&transcript->streams[i], g_bytes_unref);
        transcript->streams[i] = is_portable ? g_bytes_new(streams[i].bytes, streams[i].size) : NULL;
    }
}

/* Unless it was moved, the trace is the worker's. */
static void conclude(RtsWorker *worker, const RtsPass *pass, guint test, const RtsOutput *streams, guint8 *moved_trace)
{
    RtsOutcome *outcome = &pass->outcomes[test];
    outcome->mode = pass->mode;
    outcome->worker = worker->number;
    outcome->is_watched = pass->scrutiny != RTS_RUN_PLAIN && pass->mode != RTS_LAUNCH_IN_PROCESS;
    rts_file_use_conclude(&worker->launcher->use, test);
    const RtsInvocation *invocation = pass->invocations->tests[test];
    const RtsRunFolders folders = {worker->folder, pass->build->folder, invocation->directory};
    if (outcome->end != RTS_END_NONE)
        rts_oracle_digest(&pass->oracle, invocation->test, &folders, streams, outcome);
    if (pass->keeps_transcripts && pass->transcripts[test] != NULL && outcome->end != RTS_END_NONE)
        keep_transcript(pass->transcripts[test], streams, &folders);
    if (pass->traced != NULL &&
        !pass->traced(test, moved_trace != NULL ? moved_trace : worker->trace->bytes, pass->data))
        clear_trace(worker);
}

/* The loader tells best what it lacks. */
static char *ask_loader(const RtsWorker *worker, const RtsPass *pass)
{
    const RtsMailbox *mailbox = worker->launcher->supervisor->mailbox;
    g_autofree char *program = g_strndup(mailbox->unloaded, sizeof mailbox->unloaded);
    g_auto(GStrv) environment = rts_invocations_environment(worker->invocations, worker->folder, NULL);
    const char *script = "LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 LD_BIND_NOW=1 \"$0\" 2>&1 | grep -v '(0x' | head -n 3";
    const RtsToolCall call = {.argv = RTS_WORDS("sh", "-c", script, program), .environment = environment};
    g_autofree char *said = NULL;
    const char *name = rts_path_within(program, pass->build->folder);
    return g_strdup_printf("the loader cannot start %s: %s", name != NULL ? name : program,
                           rts_tool_run(&call, &said, NULL) ? g_strstrip(said) : "");
}

static gboolean is_missing(int error)
{
    return error == ENOENT || error == ENOTDIR || error == EACCES || error == ENOEXEC;
}

/* `job` is NULL if the supervisor never answered. A program that cannot be started is the build's fault. */
static gboolean fail_to_run(const RtsWorker *worker, const RtsPass *pass, const RtsInvocation *test, const RtsJob *job,
                            GError **error)
{
    const RtsPool *pool = pass->invocations->pool;
    g_autofree char *cause = job == NULL                      ? g_strdup("its parent process was killed")
                             : job->state == RTS_JOB_UNLOADED ? ask_loader(worker, pass)
                                                              : g_strdup(g_strerror(job->status));
    const gboolean is_builds = job != NULL && (job->state == RTS_JOB_UNLOADED || is_missing(job->status));
    const RtsErrorCode code = is_builds ? RTS_ERROR_BUILD : RTS_ERROR_SYSTEM;
    if (test->test->line == 0)
        return rts_fail(error, code, "%s: cannot run test %s: %s", pool->path, test->test->name, cause);
    return rts_fail(error, code, "%s:%u: cannot run test %td: %s", pool->path, test->test->line,
                    test - pass->invocations->all + 1, cause);
}

/* Waits for the batch's last job, and sets how it ended, unless it needs a slower mode. */
static gboolean await_job(RtsWorker *worker, const RtsPass *pass, const RtsInvocation *test, const RtsJob *job,
                          const RtsUsage *limits, RtsOutcome *outcome, GError **error)
{
    const gboolean answered = rts_supervisor_await(worker->launcher->supervisor, limits, outcome);
    const gboolean may_lack = test->test->program != NULL || test->directory != NULL;
    if (outcome->end != RTS_END_NONE)
        outcome->seconds = outcome->used.cpu + outcome->used.asleep;
    else if (answered && job->state == RTS_JOB_ENDED)
        read_status(job, outcome);
    else if (answered && job->state == RTS_JOB_FAILED && may_lack && is_missing(job->status))
        outcome->end = RTS_END_UNSTARTED;
    else if (pass->mode == RTS_LAUNCH_FRESH)
        return fail_to_run(worker, pass, test, answered ? job : NULL, error);
    return TRUE;
}

/* What the next test would spoil must be read first: a file that the oracle compares, or a trace that is not moved. */
static guint batch_size(const RtsWorker *worker, const RtsPass *pass)
{
    const guint likely_size = 2 * worker->last_batch_size + 1;
    if (pass->traced != NULL)
        return pass->mode == RTS_LAUNCH_IN_PROCESS && worker->trace->start_up == NULL ? likely_size : 1;
    if (pass->mode == RTS_LAUNCH_IN_PROCESS)
        return RTS_MOST_JOBS;
    return *pass->oracle.files == NULL && rts_workdir_writes(worker->workdir) >= 0 ? likely_size : 1;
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
static guint run_batch(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, GError **error)
{
    RtsInvocation *const *invocations = pass->invocations->tests;
    RtsSupervisor *supervisor = begin(worker, pass, tests, NULL);
    for (guint i = 0; i < count && rts_supervisor_add(supervisor, invocations[tests[i]]);)
        i++;
    const guint last = rts_supervisor_begin(supervisor), test = tests[last];
    RtsOutcome *outcome = &pass->outcomes[test];
    const RtsJob *jobs = supervisor->mailbox->jobs;
    if (!await_job(worker, pass, invocations[test], &jobs[last], &pass->limits[test], outcome, error))
        return 0;
    gsize starts[RTS_STREAM_COUNT] = {0};
    RtsOutput views[RTS_STREAM_COUNT];
    for (guint i = 0; i < last; i++) {
        view_output(supervisor->streams, jobs[i].output_sizes, starts, views);
        read_status(&jobs[i], &pass->outcomes[tests[i]]);
        pass->outcomes[tests[i]].used.output = views[0].size + views[1].size;
        conclude(worker, pass, tests[i], views, NULL);
    }
    view_output(supervisor->streams, NULL, starts, views);
    g_autoptr(GByteArray) out = g_byte_array_ref(supervisor->streams[0]);
    g_autoptr(GByteArray) err = g_byte_array_ref(supervisor->streams[1]);
    if ((outcome->end != RTS_END_EXIT && outcome->end != RTS_END_SIGNAL) || jobs[last].left_children)
        stop(worker, worker->launcher);
    conclude(worker, pass, test, views, NULL);
    worker->last_batch_size = last + 1;
    return rts_workdir_restore(worker->workdir, NULL, error) ? last + 1 : 0;
}

/* What a setup leaves, files or processes, stays for the test. */
static gboolean run_setup(RtsWorker *worker, const RtsPass *pass, const guint *test, const RtsInvocation *setup,
                          RtsOutcome *outcome, GError **error)
{
    RtsUsage limits = pass->limits[*test]; /* these allow for the setups */
    limits.duration = pass->traced == NULL ? setup->test->time_limit : 0;
    limits.output = RTS_MOST_OUTPUT;
    RtsSupervisor *supervisor = begin(worker, pass, test, setup);
    rts_supervisor_add(supervisor, setup);
    rts_supervisor_begin(supervisor);
    if (!await_job(worker, pass, setup, supervisor->mailbox->jobs, &limits, outcome, error))
        return FALSE;
    const RtsOutput output = {supervisor->streams[0]->data, supervisor->streams[0]->len};
    outcome->verdict = rts_outcome_verdict(outcome, setup->test, &output);
    if (!rts_outcome_is_cut_short(outcome))
        return TRUE;
    stop(worker, worker->launcher);
    return start_supervisor(worker, pass, NULL, error);
}

static gboolean run_with_setups(RtsWorker *worker, const RtsPass *pass, const guint *test, GError **error)
{
    const GArray *setups = pass->invocations->tests[*test]->test->setups;
    RtsOutcome *outcome = &pass->outcomes[*test];
    double cpu = 0, seconds = 0;
    for (guint i = 0; i < setups->len && outcome->end == RTS_END_NONE; i++) {
        const RtsSetup *setup = &g_array_index(setups, RtsSetup, i);
        RtsOutcome step = {0};
        if (!run_setup(worker, pass, test, &pass->invocations->all[setup->test], &step, error))
            return FALSE;
        cpu += step.used.cpu;
        seconds += step.seconds;
        if (setup->required && step.verdict == RTS_VERDICT_FAIL)
            outcome->end = RTS_END_UNSTARTED;
    }
    if (outcome->end == RTS_END_UNSTARTED) {
        stop(worker, worker->launcher);
        conclude(worker, pass, *test, (const RtsOutput[RTS_STREAM_COUNT]){{0}}, NULL);
    } else if (run_batch(worker, pass, test, 1, error) == 0) {
        return FALSE;
    }
    outcome->used.cpu += cpu;
    outcome->seconds += seconds;
    return rts_workdir_restore(worker->workdir, NULL, error);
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
    else if (job->state == RTS_JOB_FLOODED)
        outcome->end = RTS_END_OUTPUT;
    conclude(worker, pass, test, streams, moved_trace);
}

/* Jobs of one test follow one another, and share its transcript. */
static void post_transcript(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint index, RtsJob *job)
{
    const RtsTranscript *transcript =
        pass->transcripts != NULL && !pass->keeps_transcripts ? pass->transcripts[tests[index]] : NULL;
    if (transcript == NULL || transcript->streams[0] == NULL)
        return;
    if (index == 0 || pass->transcripts[tests[index - 1]] != transcript) {
        rts_supervisor_expect(worker->launcher->supervisor, job, transcript->streams);
        return;
    }
    memcpy(job->expected, job[-1].expected, sizeof job->expected);
    memcpy(job->expected_sizes, job[-1].expected_sizes, sizeof job->expected_sizes);
}

/* Posts the first few tests, and adds the time that they may take to the limits. Returns how many. */
static guint post_jobs(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, RtsUsage *limits)
{
    for (guint i = 0; i < count; i++) {
        RtsInvocation *test = pass->invocations->tests[tests[i]];
        const RtsUsage *own = &pass->limits[tests[i]];
        const double cpu = own->duration > 0 ? own->duration : own->cpu;
        g_autofree RtsFeed *loose = NULL;
        const RtsFeed *feed = rts_invocation_feed(test, worker->folder, &loose);
        RtsJob *job = feed != NULL ? rts_supervisor_add_in_process(worker->launcher->supervisor, test, feed) : NULL;
        if (job == NULL)
            return i;
        job->cpu_limit = (gint64)(cpu * 1e9);
        job->output_limit = (guint32)MIN(own->output, G_MAXUINT32);
        job->control = pass->controls != NULL ? pass->controls[tests[i]] : (RtsControl){0};
        post_transcript(worker, pass, tests, i, job);
        if (test->directory != NULL && pass->scrutiny != RTS_RUN_PLAIN) {
            g_autofree char *input = g_canonicalize_filename(test->input, test->directory);
            rts_file_use_note_input(&worker->launcher->use, tests[i], input);
        }
        limits->cpu += 2 * cpu; /* the server does not count what it spends itself */
    }
    return count;
}

/* Runs the first few tests in the server's process, and returns how many are dealt with, which is at least one. */
static guint run_in_process(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count)
{
    RtsSupervisor *supervisor = begin(worker, pass, tests, NULL);
    RtsUsage limits = {.cpu = WATCHDOG_SECONDS, .asleep = WATCHDOG_SECONDS, .memory = pass->limits[*tests].memory};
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
        stop(worker, worker->launcher);
    clear_trace(worker);
    return done + 1;
}

static gboolean has_setups(const RtsInvocation *test)
{
    return test->test->setups != NULL && test->test->setups->len > 0;
}

static gboolean can_follow(const RtsInvocation *first, const RtsInvocation *test, RtsLaunchMode mode)
{
    if (mode == RTS_LAUNCH_FRESH)
        return test->surroundings == first->surroundings && !has_setups(test);
    return test->server == first->server && test->is_framed;
}

/* Returns how many of the tests are dealt with; 0 on an error. */
static guint run_some(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, GError **error)
{
    const RtsInvocation *first = pass->invocations->tests[*tests];
    guint size = 1;
    for (count = MIN(count, batch_size(worker, pass));
         size < count && can_follow(first, pass->invocations->tests[tests[size]], pass->mode);)
        size++;
    if (pass->mode == RTS_LAUNCH_FRESH) {
        if (worker->launcher->supervisor == NULL && !start_supervisor(worker, pass, NULL, error))
            return 0;
        return has_setups(first) ? (guint)run_with_setups(worker, pass, tests, error)
                                 : run_batch(worker, pass, tests, size, error);
    }
    if (!first->is_framed)
        return 1;
    if (!start_server(worker, pass, first, error))
        return 0;
    if (worker->has_no_server)
        return size;
    return pass->mode == RTS_LAUNCH_IN_PROCESS ? run_in_process(worker, pass, tests, size)
                                               : run_batch(worker, pass, tests, size, error);
}

gboolean rts_worker_run(RtsWorker *worker, const RtsPass *pass, const guint *tests, guint count, GError **error)
{
    if (!prepare(worker, pass, error))
        return FALSE;
    const double start = rts_thread_seconds();
    for (guint i = 0; i < count; i++)
        pass->outcomes[tests[i]] = (RtsOutcome){0};
    for (guint done = 0, step = 0; done < count; done += step) {
        step = run_some(worker, pass, tests + done, count - done, error);
        if (step == 0) {
            stop(worker, worker->launcher);
            rts_workdir_restore(worker->workdir, NULL, NULL);
            return FALSE;
        }
    }
    worker->seconds += rts_thread_seconds() - start;
    return TRUE;
}
