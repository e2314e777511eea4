/*
 * Most tests end within a millisecond, and waking up for each would cost as much again. So a supervisor runs a batch
 * without a word, while their output piles up in the pipes. Only when one has run for some milliseconds do we make it
 * the batch's last, start to drain the pipes, and look at its process tree from time to time to enforce the limits.
 */
#include "harness/execution/processes/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/embed.h"
#include "core/error.h"
#include "harness/execution/processes/process_tree.h"

RTS_EMBED(supervisor_image, RTS_BUILD "/harness/execution/processes/runtime/supervisor");
RTS_EMBED(server_image, RTS_BUILD "/harness/execution/x86_64/runtime/server");

enum { FILE_COUNT = RTS_FD_END - RTS_FD_FIRST, READ_END = 0, WRITE_END = 1, PIPE_BYTES = 256 << 10 };

/* Microseconds. Most tests end before the first look at them, and so never wake us for their output. */
enum { FIRST_LOOK = 4000, SHORTEST_PAUSE = 500, LONGEST_PAUSE = 25000 };

/* Seconds for a test that neither computes nor sleeps, such as one that hangs on a disk. */
enum { LONGEST_STALL = 600 };

int rts_memory_file_new(const void *bytes, gsize size, GError **error)
{
    const int file = memfd_create("rtslab", MFD_CLOEXEC);
    if (file >= 0 && (bytes != NULL ? write(file, bytes, size) == (ssize_t)size : ftruncate(file, (off_t)size) == 0))
        return file;
    rts_fail_errno(error, "cannot make a file in memory");
    if (file >= 0)
        close(file);
    return -1;
}

static void close_all(const int *files, gsize count)
{
    for (gsize i = 0; i < count; i++)
        if (files[i] >= 0)
            close(files[i]);
}

/* Returns what the supervisor is to write to, or -1. */
static int open_stream(int *ours, int *our_write_end)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    *ours = ends[READ_END];
    fcntl(*ours, F_SETFL, O_NONBLOCK);
    fcntl(*ours, F_SETPIPE_SZ, PIPE_BYTES);
    *our_write_end = ends[WRITE_END];
    return fcntl(*our_write_end, F_DUPFD_CLOEXEC, 0);
}

#define THEIR(name) theirs[RTS_FD_##name - RTS_FD_FIRST]

static gboolean open_channels(RtsSupervisor *supervisor, const RtsSupervisorSetup *setup, int *theirs, GError **error)
{
    THEIR(NULL) = open("/dev/null", O_WRONLY | O_CLOEXEC);
    THEIR(TRACE) =
        setup->trace != NULL ? open(setup->trace, O_RDWR | O_CLOEXEC) : open("/dev/null", O_RDONLY | O_CLOEXEC);
    THEIR(WRITES) = fcntl(setup->writes >= 0 ? setup->writes : THEIR(TRACE), F_DUPFD_CLOEXEC, 0);
    int bell[] = {-1, -1}, lifeline[] = {-1, -1};
    const gboolean opened = THEIR(NULL) >= 0 && THEIR(TRACE) >= 0 && THEIR(WRITES) >= 0 &&
                            socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, bell) == 0 &&
                            pipe2(lifeline, O_CLOEXEC) == 0 &&
                            (THEIR(STDOUT) = open_stream(&supervisor->pipes[0], &supervisor->write_ends[0])) >= 0 &&
                            (THEIR(STDERR) = open_stream(&supervisor->pipes[1], &supervisor->write_ends[1])) >= 0;
    supervisor->bell = bell[0];
    THEIR(BELL) = bell[1];
    supervisor->lifeline = lifeline[WRITE_END];
    THEIR(LIFELINE) = lifeline[READ_END];
    return opened || rts_fail_errno(error, "cannot open pipes for the tests");
}

static gboolean open_files(RtsSupervisor *supervisor, int *theirs, GError **error)
{
    if ((THEIR(SUPERVISOR) =
             rts_memory_file_new(supervisor_image, (gsize)(supervisor_image_end - supervisor_image), error)) < 0 ||
        (THEIR(SERVER) = rts_memory_file_new(server_image, (gsize)(server_image_end - server_image), error)) < 0 ||
        (THEIR(MAILBOX) = rts_memory_file_new(NULL, sizeof(RtsMailbox), error)) < 0)
        return FALSE;
    void *mailbox = mmap(NULL, sizeof(RtsMailbox), PROT_READ | PROT_WRITE, MAP_SHARED, THEIR(MAILBOX), 0);
    if (mailbox == MAP_FAILED) {
        rts_fail_errno(error, "cannot share memory with the tests");
        return FALSE;
    }
    supervisor->mailbox = mailbox;
    return TRUE;
}

typedef struct {
    RtsSupervisor *supervisor;
    const RtsSupervisorSetup *setup;
    const int *theirs;
    GError **error;
} Spawning;

static void spawn(gpointer data)
{
    const Spawning *spawning = data;
    int numbers[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++)
        numbers[i] = RTS_FD_FIRST + i;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", RTS_FD_SUPERVISOR);
    const char *const argv[] = {path, "rtslab-super", NULL};
    /* With these flags GLib has no need to copy our whole process. */
    const GSpawnFlags flags = G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO;
    g_spawn_async_with_pipes_and_fds(NULL, argv, (const char *const *)spawning->setup->environment, flags, NULL, NULL,
                                     -1, -1, -1, spawning->theirs, numbers, FILE_COUNT, &spawning->supervisor->process,
                                     NULL, NULL, NULL, spawning->error);
}

static void start(Spawning *spawning)
{
    RtsSupervisor *supervisor = spawning->supervisor;
    const RtsSupervisorSetup *setup = spawning->setup;
    supervisor->mailbox->mode = setup->mode;
    if (setup->first != NULL) {
        RtsInvocation first = *setup->first;
        first.input = (char[]){"/dev/null"};
        rts_supervisor_clear(supervisor, &first, setup->oracle, setup->folder);
        rts_supervisor_add(supervisor, &first);
    }
    if (setup->watcher != NULL)
        supervisor->watch = rts_watch_start(spawn, spawning, setup->watcher, setup->watcher_data);
    else
        spawn(spawning);
}

/* Whether the bell rang, rather than closed. */
static gboolean hear_bell(const RtsSupervisor *supervisor)
{
    char byte;
    return TEMP_FAILURE_RETRY(read(supervisor->bell, &byte, 1)) == 1;
}

static void read_streams(RtsSupervisor *supervisor, const RtsUsage *limits, RtsUsage *used)
{
    guint8 buffer[64 * 1024];
    for (guint i = 0; i < RTS_STREAM_COUNT; i++) {
        for (ssize_t size = sizeof buffer; size == sizeof buffer;) {
            size = used->output <= limits->output ? read(supervisor->pipes[i], buffer, sizeof buffer) : 0;
            g_byte_array_append(supervisor->streams[i], buffer, (guint)MAX(size, 0));
            used->output += (gsize)MAX(size, 0);
        }
    }
}

static RtsEnd passed_limit(const RtsUsage *used, const RtsUsage *limits)
{
    if (used->output > limits->output)
        return RTS_END_OUTPUT;
    if (used->memory > limits->memory)
        return RTS_END_MEMORY;
    if (limits->duration > 0)
        return used->duration > limits->duration ? RTS_END_TIME : RTS_END_NONE;
    return used->cpu > limits->cpu || used->asleep > limits->asleep ? RTS_END_TIME : RTS_END_NONE;
}

/* Waits for the bell, but not past the deadline, and meanwhile takes the output if it is ours to take. */
static gboolean wait_until(RtsSupervisor *supervisor, gint64 deadline, gboolean reads, const RtsUsage *limits,
                           RtsUsage *used)
{
    struct pollfd files[] = {
        {supervisor->bell, POLLIN, 0}, {supervisor->pipes[0], POLLIN, 0}, {supervisor->pipes[1], POLLIN, 0}};
    gint64 left = deadline - g_get_monotonic_time();
    do {
        const struct timespec pause = {0, MAX(left, 0) * 1000};
        if (ppoll(files, reads ? G_N_ELEMENTS(files) : 1, &pause, NULL) > 0 && files[0].revents != 0)
            return TRUE;
        if (reads)
            read_streams(supervisor, limits, used);
    } while (used->output <= limits->output && (left = deadline - g_get_monotonic_time()) > 0);
    return FALSE;
}

/* A test that waits for us to read is not asleep. */
static gboolean is_any_pipe_full(const RtsSupervisor *supervisor)
{
    for (guint i = 0; i < RTS_STREAM_COUNT; i++)
        if (poll(&(struct pollfd){supervisor->write_ends[i], POLLOUT, 0}, 1, 0) == 0)
            return TRUE;
    return FALSE;
}

/* Looks grow rarer, but one falls just after the time could have run out. */
static gint64 next_pause(gint64 waited, const RtsUsage *limits, const RtsUsage *used)
{
    const double left =
        (limits->duration > 0 ? limits->duration - used->duration : limits->cpu - used->cpu) * G_USEC_PER_SEC +
        (double)SHORTEST_PAUSE;
    return (gint64)MIN((double)CLAMP(waited / 4, FIRST_LOOK, LONGEST_PAUSE), left);
}

/* Returns when the bell has something to say, or with the limit that was passed. */
static RtsEnd enforce(RtsSupervisor *supervisor, GPid parent, gboolean reads, const RtsUsage *limits, RtsUsage *used)
{
    gint64 pause = FIRST_LOOK, stalled = 0;
    for (gint64 waited = 0;; waited += pause, pause = next_pause(waited, limits, used)) {
        const gsize output_before = used->output;
        const gint64 deadline = (waited > 0 ? g_get_monotonic_time() : supervisor->limited_since) + pause;
        if (wait_until(supervisor, deadline, reads && waited > 0, limits, used))
            return RTS_END_NONE;
        const RtsProcessTree tree = rts_process_tree_measure(parent);
        if (!tree.awake && used->output == output_before && !(reads && is_any_pipe_full(supervisor)))
            used->asleep += (double)pause / G_USEC_PER_SEC;
        stalled = tree.awake && tree.cpu <= used->cpu ? stalled + pause : 0;
        used->cpu = MAX(used->cpu, tree.cpu);
        const double elapsed = (double)(g_get_monotonic_time() - supervisor->limited_since) / G_USEC_PER_SEC;
        used->duration = MIN(elapsed, used->cpu + used->asleep);
        used->memory = MAX(used->memory, tree.memory);
        const RtsEnd end = stalled / G_USEC_PER_SEC > LONGEST_STALL ? RTS_END_TIME : passed_limit(used, limits);
        if (end != RTS_END_NONE)
            return end;
    }
}

/* Lets jobs pass until one has run long enough for a first look, or the bell rings. */
static guint find_last_job(RtsSupervisor *supervisor)
{
    RtsMailbox *mailbox = supervisor->mailbox;
    for (gboolean has_rung = FALSE;;) {
        guint32 turn = mailbox->turn;
        const guint job = MIN(turn, supervisor->job_count - 1);
        supervisor->limited_since = MIN(mailbox->jobs[job].start_time / 1000, g_get_monotonic_time());
        const gint64 first_look = supervisor->limited_since + FIRST_LOOK;
        if (has_rung || job + 1 == supervisor->job_count ||
            (first_look <= g_get_monotonic_time() &&
             atomic_compare_exchange_strong(&mailbox->turn, &turn, turn + RTS_LAST_TURN)))
            return job;
        has_rung = wait_until(supervisor, first_look, FALSE, &(RtsUsage){0}, &(RtsUsage){0});
    }
}

guint rts_supervisor_begin(RtsSupervisor *supervisor)
{
    RtsMailbox *mailbox = supervisor->mailbox;
    supervisor->limited_since = g_get_monotonic_time();
    mailbox->jobs[0].start_time = supervisor->limited_since * 1000;
    mailbox->job_count = supervisor->job_count;
    send(supervisor->bell, "", 1, MSG_NOSIGNAL);
    const guint last = mailbox->mode != RTS_LAUNCH_IN_PROCESS ? find_last_job(supervisor) : 0;
    for (guint i = 0; i < RTS_STREAM_COUNT; i++) {
        GByteArray *stream = supervisor->streams[i];
        g_byte_array_set_size(stream, last > 0 ? MIN(mailbox->jobs[last - 1].output_sizes[i], PIPE_BYTES) : 0);
        const ssize_t size = stream->len > 0 ? read(supervisor->pipes[i], stream->data, stream->len) : 0;
        g_byte_array_set_size(stream, (guint)MAX(size, 0));
    }
    return last;
}

gboolean rts_supervisor_await(RtsSupervisor *supervisor, const RtsUsage *limits, RtsOutcome *outcome)
{
    const gboolean in_process = supervisor->mailbox->mode == RTS_LAUNCH_IN_PROCESS;
    outcome->end = enforce(supervisor, in_process ? supervisor->process : supervisor->mailbox->parent, TRUE, limits,
                           &outcome->used);
    if (outcome->end != RTS_END_NONE)
        return TRUE;
    read_streams(supervisor, limits, &outcome->used);
    if (outcome->used.output > limits->output)
        outcome->end = RTS_END_OUTPUT;
    return hear_bell(supervisor);
}

void rts_supervisor_clear(RtsSupervisor *supervisor, const RtsInvocation *test, const RtsOracle *oracle,
                          const char *folder)
{
    g_autofree char *directory = rts_invocation_directory(test, folder);
    g_strlcpy(supervisor->mailbox->folder, directory, sizeof supervisor->mailbox->folder);
    supervisor->mailbox->is_in_inputs = test->directory == NULL;
    rts_invocation_streams(test, oracle, supervisor->mailbox->streams);
    supervisor->mailbox->turn = 0;
    supervisor->job_count = supervisor->mailbox->done_count = 0;
    supervisor->text_size = 0;
}

static RtsJob *add_job(RtsSupervisor *supervisor, const RtsInvocation *test, const void *input, gsize input_size)
{
    char *text = supervisor->mailbox->text;
    RtsJob job = {.input = (guint32)supervisor->text_size, .words = (guint32)(supervisor->text_size + input_size)};
    if (supervisor->job_count == RTS_MOST_JOBS || job.words > RTS_TEXT_BYTES ||
        !rts_invocation_write(test, text + job.words, RTS_TEXT_BYTES - job.words, &job))
        return NULL;
    memcpy(text + job.input, input, input_size);
    supervisor->text_size = job.words + job.word_bytes;
    supervisor->mailbox->jobs[supervisor->job_count] = job;
    return &supervisor->mailbox->jobs[supervisor->job_count++];
}

gboolean rts_supervisor_add(RtsSupervisor *supervisor, const RtsInvocation *test)
{
    return add_job(supervisor, test, test->input, strnlen(test->input, PATH_MAX) + 1) != NULL;
}

RtsJob *rts_supervisor_add_in_process(RtsSupervisor *supervisor, const RtsInvocation *test, const RtsFeed *input)
{
    RtsJob *job = add_job(supervisor, test, input->bytes, (gsize)input->status.st_size);
    if (job != NULL)
        job->input_status = input->status;
    return job;
}

void rts_supervisor_expect(RtsSupervisor *supervisor, RtsJob *job, GBytes *const *streams)
{
    for (guint i = 0; i < RTS_STREAM_COUNT; i++) {
        gsize size = 0;
        const void *bytes = g_bytes_get_data(streams[i], &size);
        if (size > RTS_TEXT_BYTES - supervisor->text_size) {
            memset(job->expected_sizes, 0, sizeof job->expected_sizes);
            return;
        }
        job->expected[i] = (guint32)supervisor->text_size;
        job->expected_sizes[i] = (guint32)size;
        if (size > 0)
            memcpy(supervisor->mailbox->text + supervisor->text_size, bytes, size);
        supervisor->text_size += size;
    }
}

/* A server runs the constructors of the subject's libraries before it is ready, and they may hang or print. */
static gboolean await_start(RtsSupervisor *supervisor, GError **error)
{
    const RtsUsage limits = {.cpu = 1, .asleep = 1, .memory = G_MAXUINT, .output = 0};
    RtsUsage used = {0};
    supervisor->limited_since = g_get_monotonic_time();
    const gboolean started =
        enforce(supervisor, supervisor->process, FALSE, &limits, &used) == RTS_END_NONE && hear_bell(supervisor);
    read_streams(supervisor, &limits, &used);
    return (started && used.output == 0) ||
           rts_fail(error, RTS_ERROR_SYSTEM, "cannot start the process that runs the tests; it needs Linux's /proc");
}

RtsSupervisor *rts_supervisor_start(const RtsSupervisorSetup *setup, GError **error)
{
    g_autoptr(RtsSupervisor) supervisor = g_new(RtsSupervisor, 1);
    *supervisor =
        (RtsSupervisor){.streams = {g_byte_array_new(), g_byte_array_new()}, .pipes = {-1, -1}, .write_ends = {-1, -1}};
    int theirs[FILE_COUNT];
    memset(theirs, -1, sizeof theirs);
    if (open_channels(supervisor, setup, theirs, error) && open_files(supervisor, theirs, error))
        start(&(Spawning){supervisor, setup, theirs, error});
    close_all(theirs, FILE_COUNT);
    return supervisor->process > 0 && await_start(supervisor, error) ? g_steal_pointer(&supervisor) : NULL;
}

double rts_supervisor_stop(RtsSupervisor *supervisor)
{
    struct rusage usage = {0};
    close_all((const int[]){supervisor->lifeline, supervisor->bell}, 2);
    if (supervisor->process > 0) {
        kill(supervisor->process, SIGCONT); /* a test may have stopped its parent */
        TEMP_FAILURE_RETRY(wait4(supervisor->process, NULL, 0, &usage));
    }
    g_clear_pointer(&supervisor->watch, rts_watch_end);
    close_all(supervisor->pipes, RTS_STREAM_COUNT);
    close_all(supervisor->write_ends, RTS_STREAM_COUNT);
    for (guint i = 0; i < RTS_STREAM_COUNT; i++)
        g_byte_array_unref(supervisor->streams[i]);
    if (supervisor->mailbox != NULL)
        munmap(supervisor->mailbox, sizeof(RtsMailbox));
    g_free(supervisor);
    return rts_usage_seconds(&usage);
}
