#include "harness/execution/keeper.h"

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
#include "harness/execution/family.h"

RTS_EMBED(keeper_image, RTS_BUILD "/harness/execution/runtime/keeper");
RTS_EMBED(server_image, RTS_BUILD "/harness/execution/runtime/server");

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

/* Returns what the keeper is to write to, or -1. */
static int open_stream(int *ours, int *our_write_end, gboolean is_read)
{
    int ends[2];
    if (!is_read)
        return open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    *ours = ends[READ_END];
    fcntl(*ours, F_SETFL, O_NONBLOCK);
    fcntl(*ours, F_SETPIPE_SZ, PIPE_BYTES);
    *our_write_end = ends[WRITE_END];
    return fcntl(*our_write_end, F_DUPFD_CLOEXEC, 0);
}

#define THEIR(name) theirs[RTS_FD_##name - RTS_FD_FIRST]

static gboolean open_channels(RtsKeeper *keeper, const RtsKeeperSetup *setup, int *theirs, GError **error)
{
    const RtsOracle *oracle = setup->oracle;
    THEIR(TRACE) =
        setup->trace != NULL ? open(setup->trace, O_RDWR | O_CLOEXEC) : open("/dev/null", O_RDONLY | O_CLOEXEC);
    THEIR(WRITES) = fcntl(setup->writes >= 0 ? setup->writes : THEIR(TRACE), F_DUPFD_CLOEXEC, 0);
    int bell[] = {-1, -1}, lifeline[] = {-1, -1};
    const gboolean opened =
        THEIR(TRACE) >= 0 && THEIR(WRITES) >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, bell) == 0 &&
        pipe2(lifeline, O_CLOEXEC) == 0 &&
        (THEIR(STDOUT) = open_stream(&keeper->pipes[0], &keeper->write_ends[0], oracle->stdout_text)) >= 0 &&
        (THEIR(STDERR) = open_stream(&keeper->pipes[1], &keeper->write_ends[1], oracle->stderr_text)) >= 0;
    keeper->bell = bell[0];
    THEIR(BELL) = bell[1];
    keeper->lifeline = lifeline[WRITE_END];
    THEIR(LIFELINE) = lifeline[READ_END];
    return opened || rts_fail_errno(error, "cannot open pipes for the tests");
}

static gboolean open_files(RtsKeeper *keeper, int *theirs, GError **error)
{
    if ((THEIR(KEEPER) = rts_memory_file_new(keeper_image, (gsize)(keeper_image_end - keeper_image), error)) < 0 ||
        (THEIR(SERVER) = rts_memory_file_new(server_image, (gsize)(server_image_end - server_image), error)) < 0 ||

        (THEIR(MAILBOX) = rts_memory_file_new(NULL, sizeof(RtsMailbox), error)) < 0)
        return FALSE;
    void *mailbox = mmap(NULL, sizeof(RtsMailbox), PROT_READ | PROT_WRITE, MAP_SHARED, THEIR(MAILBOX), 0);
    if (mailbox == MAP_FAILED) {
        rts_fail_errno(error, "cannot share memory with the tests");
        return FALSE;
    }
    keeper->mailbox = mailbox;
    return TRUE;
}

static gboolean spawn(RtsKeeper *keeper, const RtsKeeperSetup *setup, const int *theirs, GError **error)
{
    keeper->mailbox->way = setup->way;
    g_strlcpy(keeper->mailbox->folder, setup->folder, sizeof keeper->mailbox->folder);
    if (setup->first != NULL)
        rts_keeper_add(keeper, setup->first);
    int numbers[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++)
        numbers[i] = RTS_FD_FIRST + i;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", RTS_FD_KEEPER);
    const char *const argv[] = {path, "rtslab-keeper", NULL};
    /* With these flags GLib has no need to copy our whole process. */
    const GSpawnFlags flags = G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO;
    return g_spawn_async_with_pipes_and_fds(NULL, argv, (const char *const *)setup->environment, flags, NULL, NULL, -1,
                                            -1, -1, theirs, numbers, FILE_COUNT, &keeper->process, NULL, NULL, NULL,
                                            error);
}

/* Whether the bell rang, rather than closed. */
static gboolean hear_bell(const RtsKeeper *keeper)
{
    char byte;
    return TEMP_FAILURE_RETRY(read(keeper->bell, &byte, 1)) == 1;
}

static void read_streams(RtsKeeper *keeper, const RtsUsage *limits, RtsUsage *used)
{
    guint8 buffer[64 * 1024];
    for (guint i = 0; i < RTS_STREAM_COUNT; i++) {
        for (ssize_t size = sizeof buffer; keeper->pipes[i] >= 0 && size == sizeof buffer;) {
            size = used->output <= limits->output ? read(keeper->pipes[i], buffer, sizeof buffer) : 0;
            g_byte_array_append(keeper->streams[i], buffer, (guint)MAX(size, 0));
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
    return used->cpu > limits->cpu || used->asleep > limits->asleep ? RTS_END_TIME : RTS_END_NONE;
}

/* Waits for the bell, but not past the deadline, and meanwhile takes the output if it is ours to take. */
static gboolean wait_until(RtsKeeper *keeper, gint64 deadline, gboolean reads, const RtsUsage *limits, RtsUsage *used)
{
    struct pollfd files[] = {{keeper->bell, POLLIN, 0}, {keeper->pipes[0], POLLIN, 0}, {keeper->pipes[1], POLLIN, 0}};
    gint64 left = deadline - g_get_monotonic_time();
    do {
        const struct timespec pause = {0, MAX(left, 0) * 1000};
        if (ppoll(files, reads ? G_N_ELEMENTS(files) : 1, &pause, NULL) > 0 && files[0].revents != 0)
            return TRUE;
        if (reads)
            read_streams(keeper, limits, used);
    } while (used->output <= limits->output && (left = deadline - g_get_monotonic_time()) > 0);
    return FALSE;
}

/* A test that waits for us to read is not asleep. */
static gboolean is_any_pipe_full(const RtsKeeper *keeper)
{
    for (guint i = 0; i < RTS_STREAM_COUNT; i++)
        if (keeper->write_ends[i] >= 0 && poll(&(struct pollfd){keeper->write_ends[i], POLLOUT, 0}, 1, 0) == 0)
            return TRUE;
    return FALSE;
}

/* Looks grow rarer, but one falls just after the time could have run out. */
static gint64 next_pause(gint64 waited, const RtsUsage *limits, const RtsUsage *used)
{
    const double left = (limits->cpu - used->cpu) * G_USEC_PER_SEC + (double)SHORTEST_PAUSE;
    return (gint64)MIN((double)CLAMP(waited / 4, FIRST_LOOK, LONGEST_PAUSE), left);
}

/* Returns when the bell has something to say, or with the limit that was passed. */
static RtsEnd watch(RtsKeeper *keeper, GPid parent, gboolean reads, const RtsUsage *limits, RtsUsage *used)
{
    gint64 pause = FIRST_LOOK, stalled = 0;
    for (gint64 waited = 0;; waited += pause, pause = next_pause(waited, limits, used)) {
        const gsize output_before = used->output;
        const gint64 deadline = (waited > 0 ? g_get_monotonic_time() : keeper->watched_since) + pause;
        if (wait_until(keeper, deadline, reads && waited > 0, limits, used))
            return RTS_END_NONE;
        const RtsFamily family = rts_family_measure(parent);
        if (!family.awake && used->output == output_before && !(reads && is_any_pipe_full(keeper)))
            used->asleep += (double)pause / G_USEC_PER_SEC;
        stalled = family.awake && family.cpu <= used->cpu ? stalled + pause : 0;
        used->cpu = MAX(used->cpu, family.cpu);
        used->memory = MAX(used->memory, family.memory);
        const RtsEnd end = stalled / G_USEC_PER_SEC > LONGEST_STALL ? RTS_END_TIME : passed_limit(used, limits);
        if (end != RTS_END_NONE)
            return end;
    }
}

/* Lets jobs pass until one has run long enough for a first look, or the bell rings. */
static guint find_last_job(RtsKeeper *keeper)
{
    RtsMailbox *mailbox = keeper->mailbox;
    for (gboolean has_rung = FALSE;;) {
        guint32 turn = mailbox->turn;
        const guint job = MIN(turn, keeper->job_count - 1);
        keeper->watched_since = MIN(mailbox->jobs[job].start_time / 1000, g_get_monotonic_time());
        const gint64 first_look = keeper->watched_since + FIRST_LOOK;
        if (has_rung || job + 1 == keeper->job_count ||
            (first_look <= g_get_monotonic_time() &&
             atomic_compare_exchange_strong(&mailbox->turn, &turn, turn + RTS_LAST_TURN)))
            return job;
        has_rung = wait_until(keeper, first_look, FALSE, &(RtsUsage){0}, &(RtsUsage){0});
    }
}

guint rts_keeper_begin(RtsKeeper *keeper)
{
    RtsMailbox *mailbox = keeper->mailbox;
    keeper->watched_since = g_get_monotonic_time();
    mailbox->jobs[0].start_time = keeper->watched_since * 1000;
    mailbox->job_count = keeper->job_count;
    send(keeper->bell, "", 1, MSG_NOSIGNAL);
    const guint last = mailbox->way != RTS_LAUNCH_IN_PROCESS ? find_last_job(keeper) : 0;
    for (guint i = 0; i < RTS_STREAM_COUNT; i++) {
        GByteArray *stream = keeper->streams[i];
        g_byte_array_set_size(stream, last > 0 ? MIN(mailbox->jobs[last - 1].output_sizes[i], PIPE_BYTES) : 0);
        const ssize_t size = stream->len > 0 ? read(keeper->pipes[i], stream->data, stream->len) : 0;
        g_byte_array_set_size(stream, (guint)MAX(size, 0));
    }
    return last;
}

gboolean rts_keeper_await(RtsKeeper *keeper, const RtsUsage *limits, RtsOutcome *outcome)
{
    const gboolean in_process = keeper->mailbox->way == RTS_LAUNCH_IN_PROCESS;
    outcome->end = watch(keeper, in_process ? keeper->process : keeper->mailbox->parent, TRUE, limits, &outcome->used);
    if (outcome->end != RTS_END_NONE)
        return TRUE;
    read_streams(keeper, limits, &outcome->used);
    if (outcome->used.output > limits->output)
        outcome->end = RTS_END_OUTPUT;
    return hear_bell(keeper);
}

void rts_keeper_clear(RtsKeeper *keeper)
{
    keeper->mailbox->turn = 0;
    keeper->job_count = keeper->mailbox->done_count = 0;
    keeper->text_size = 0;
}

static guint32 add_text(RtsKeeper *keeper, const void *text, gsize size)
{
    memcpy(keeper->mailbox->text + keeper->text_size, text, size);
    keeper->text_size += size;
    return (guint32)(keeper->text_size - size);
}

static RtsJob *add_job(RtsKeeper *keeper, const RtsInvocation *test, const void *input, gsize input_size)
{
    if (keeper->job_count == RTS_MOST_JOBS || keeper->text_size + test->words->len + input_size > RTS_TEXT_BYTES)
        return NULL;
    RtsJob *job = &keeper->mailbox->jobs[keeper->job_count++];
    *job = (RtsJob){.word_bytes = (guint32)test->words->len,
                    .word_count = test->word_count,
                    .argument_count = test->argument_count};
    job->input = add_text(keeper, input, input_size);
    job->words = add_text(keeper, test->words->str, test->words->len);
    return job;
}

gboolean rts_keeper_add(RtsKeeper *keeper, const RtsInvocation *test)
{
    return add_job(keeper, test, test->input, strnlen(test->input, PATH_MAX) + 1) != NULL;
}

gboolean rts_keeper_add_in_process(RtsKeeper *keeper, const RtsInvocation *test, const RtsFeed *input, double cpu_limit)
{
    RtsJob *job = add_job(keeper, test, input->bytes, (gsize)input->status.st_size);
    if (job == NULL)
        return FALSE;
    job->input_status = input->status;
    job->cpu_limit = (gint64)(cpu_limit * 1e9);
    return TRUE;
}

/* A server runs the constructors of the subject's libraries before it is ready, and they may hang or print. */
static gboolean await_start(RtsKeeper *keeper, GError **error)
{
    const RtsUsage limits = {.cpu = 1, .asleep = 1, .memory = G_MAXUINT, .output = 0};
    RtsUsage used = {0};
    keeper->watched_since = g_get_monotonic_time();
    const gboolean started = watch(keeper, keeper->process, FALSE, &limits, &used) == RTS_END_NONE && hear_bell(keeper);
    read_streams(keeper, &limits, &used);
    return (started && used.output == 0) ||
           rts_fail(error, RTS_ERROR_SYSTEM, "cannot start the process that runs the tests; it needs Linux's /proc");
}

RtsKeeper *rts_keeper_start(const RtsKeeperSetup *setup, GError **error)
{
    g_autoptr(RtsKeeper) keeper = g_new(RtsKeeper, 1);
    *keeper =
        (RtsKeeper){.streams = {g_byte_array_new(), g_byte_array_new()}, .pipes = {-1, -1}, .write_ends = {-1, -1}};
    int theirs[FILE_COUNT];
    memset(theirs, -1, sizeof theirs);
    const gboolean spawned = open_channels(keeper, setup, theirs, error) && open_files(keeper, theirs, error) &&
                             spawn(keeper, setup, theirs, error);
    close_all(theirs, FILE_COUNT);
    return spawned && await_start(keeper, error) ? g_steal_pointer(&keeper) : NULL;
}

double rts_keeper_stop(RtsKeeper *keeper)
{
    struct rusage usage = {0};
    close_all((const int[]){keeper->lifeline, keeper->bell}, 2);
    if (keeper->process > 0) {
        kill(keeper->process, SIGCONT); /* a test may have stopped its parent */
        TEMP_FAILURE_RETRY(wait4(keeper->process, NULL, 0, &usage));
    }
    close_all(keeper->pipes, RTS_STREAM_COUNT);
    close_all(keeper->write_ends, RTS_STREAM_COUNT);
    for (guint i = 0; i < RTS_STREAM_COUNT; i++)
        g_byte_array_unref(keeper->streams[i]);
    if (keeper->mailbox != NULL)
        munmap(keeper->mailbox, sizeof(RtsMailbox));
    g_free(keeper);
    return rts_usage_seconds(&usage);
}
