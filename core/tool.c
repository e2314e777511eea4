#include "core/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/error.h"

enum { MOST_QUOTED_BYTES = 3000 };

static const char *last_lines(char *text)
{
    const gsize length = strlen(g_strchomp(text));
    if (length <= MOST_QUOTED_BYTES)
        return text;
    const char *cut = text + length - MOST_QUOTED_BYTES, *line_end = strchr(cut, '\n');
    return line_end != NULL ? line_end + 1 : cut;
}

#define NO_GROUP (-1)

/* Unlike fork, this takes no longer in a large process. A stream of -1 is /dev/null. Returns -1 with errno set. */
static pid_t start(const RtsToolCall *call, const int streams[3], pid_t group)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++) {
        if (streams[i] >= 0)
            posix_spawn_file_actions_adddup2(&actions, streams[i], i);
        else
            posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    if (call->folder != NULL)
        posix_spawn_file_actions_addchdir_np(&actions, call->folder);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, group != NO_GROUP ? POSIX_SPAWN_SETPGROUP : 0);
    posix_spawnattr_setpgroup(&attributes, MAX(group, 0));
    char **argv = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(call->argv)); /* it is only read */
    pid_t process = -1;
    const int failure = posix_spawnp(&process, argv[0], &actions, &attributes, argv,
                                     call->environment != NULL ? call->environment : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure == 0 ? process : -1;
}

/* Whether the process ends before the deadline. It is left to be waited for. */
static gboolean ends_in_time(pid_t process, gint64 deadline)
{
    struct pollfd end = {.fd = (int)syscall(SYS_pidfd_open, process, 0), .events = POLLIN};
    const gint64 longest_wait = end.fd >= 0 ? G_MAXINT : 2; /* Linux before 5.3 cannot wake us */
    siginfo_t ended = {0};
    for (gint64 left; ended.si_pid == 0 && (left = deadline - g_get_monotonic_time()) > 0;) {
        poll(&end, 1, (int)MIN(left / 1000 + 1, longest_wait));
        waitid(P_PID, (id_t)process, &ended, WEXITED | WNOHANG | WNOWAIT);
    }
    if (end.fd >= 0)
        close(end.fd);
    return ended.si_pid != 0;
}

/* A group of 0 is a new one. */
static gboolean run_in_group(const RtsToolCall *call, const int streams[3], pid_t group, int *status, GError **error)
{
    const pid_t process = start(call, streams, group);
    const gboolean timed_out = process > 0 && call->deadline != 0 && !ends_in_time(process, call->deadline);
    if (timed_out) {
        kill(group > 0 ? -group : -process, SIGKILL);
        kill(process, SIGKILL);
    }
    struct rusage usage;
    if (process <= 0 || TEMP_FAILURE_RETRY(wait4(process, status, 0, &usage)) != process)
        return rts_fail_errno(error, "cannot run %s", call->argv[0]);
    if (call->seconds != NULL)
        *call->seconds += rts_usage_seconds(&usage);
    return !timed_out || rts_fail(error, RTS_ERROR_TOOL, "%s ran out of time", call->argv[0]);
}

/* The guard leads the tool's process group, and ends it when we close the pipe, by dying if need be. */
static gboolean run_guarded(const RtsToolCall *call, const int streams[3], int *status, GError **error)
{
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return rts_fail_errno(error, "cannot run %s", call->argv[0]);
    const RtsToolCall guarding = {.argv = RTS_WORDS("sh", "-c", "read line; kill -s KILL 0")};
    const pid_t guard = start(&guarding, (const int[]){lifeline[0], -1, -1}, 0);
    const gboolean ran = run_in_group(call, streams, guard, status, error);
    close(lifeline[0]);
    close(lifeline[1]);
    if (guard > 0)
        TEMP_FAILURE_RETRY(waitpid(guard, NULL, 0));
    return ran;
}

/* Closes the file too. */
static char *take_text(int file)
{
    const off_t size = MAX(lseek(file, 0, SEEK_END), 0);
    char *text = g_malloc((gsize)size + 1);
    const ssize_t taken = pread(file, text, (gsize)size, 0);
    text[MAX(taken, 0)] = '\0';
    close(file);
    return text;
}

/* A file in memory that keeps all that is written to it, in whatever order several processes do. */
static int open_log(void)
{
    const int file = memfd_create("rtslab", MFD_CLOEXEC);
    if (file >= 0)
        fcntl(file, F_SETFL, O_APPEND);
    return file;
}

gboolean rts_tool_run(const RtsToolCall *call, char **output, GError **error)
{
    const int streams[] = {-1, open_log(), open_log()};
    const pid_t group = call->deadline != 0 ? 0 : NO_GROUP;
    int status = 0;
    const gboolean ran = (MIN(streams[1], streams[2]) >= 0 || rts_fail_errno(error, "cannot run %s", call->argv[0])) &&
                         (g_str_equal(call->argv[0], "sh") ? run_guarded(call, streams, &status, error)
                                                           : run_in_group(call, streams, group, &status, error));
    g_autofree char *printed = take_text(streams[1]), *complaint = take_text(streams[2]);
    if (!ran)
        return FALSE;
    if (WIFSIGNALED(status))
        return rts_fail(error, RTS_ERROR_TOOL, "%s failed (%s):\n%s", call->argv[0], g_strsignal(WTERMSIG(status)),
                        last_lines(complaint));
    if (WEXITSTATUS(status) > call->highest_success)
        return rts_fail(error, RTS_ERROR_TOOL, "%s failed:\n%s", call->argv[0],
                        last_lines(*complaint != '\0' ? complaint : printed));
    if (output != NULL)
        *output = g_steal_pointer(&printed);
    return TRUE;
}
