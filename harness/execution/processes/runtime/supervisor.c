/*
 * The supervisor: a small program between rtslab and the tests. It gives them a fixed state to inherit, starts each in
 * a fresh process, and adopts whatever they leave behind. When rtslab lets go of the lifeline, or dies in any way, the
 * supervisor kills all its descendants and leaves. For the faster modes it starts the subject once, turns it into a
 * server (inject.h) and then only stands by.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "harness/execution/processes/runtime/batch.h"
#include "harness/execution/processes/runtime/follow.h"
#include "harness/execution/x86_64/runtime/inject.h"

/* The list of our children is opened beforehand: once rtslab is gone, a watched process can open nothing. */
enum { CHILDREN_FILE = RTS_FD_END };

static void kill_children(void)
{
    char list[4096];
    const ssize_t size = pread(CHILDREN_FILE, list, sizeof list, 0);
    pid_t child = 0;
    for (ssize_t i = 0; i < size; i++) {
        if (list[i] != ' ') {
            child = child * 10 + list[i] - '0';
        } else if (child > 0) {
            kill(-child, SIGKILL);
            kill(child, SIGKILL);
            child = 0;
        }
    }
}

/* The children of each one that dies become ours, so this reaches those that left their session too. */
static _Noreturn void leave(int signal_number)
{
    (void)signal_number;
    for (pid_t stopped = 0; stopped >= 0; stopped = wait(NULL)) {
        kill_children();
        ptrace(PTRACE_DETACH, stopped, NULL, SIGKILL); /* one that is followed stops even as it dies */
    }
    _exit(0);
}

/* A session of our own would do the same, but the scheduler would then ignore the user's `nice`. */
static void leave_terminal(void)
{
    setpgid(0, 0);
    const int terminal = open("/dev/tty", O_RDONLY);
    ioctl(terminal, TIOCNOTTY);
    close(terminal);
}

static void hold_lifeline(void)
{
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, SIGIO);
    sigprocmask(SIG_SETMASK, &others, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, number == SIGIO ? leave : SIG_DFL);
    leave_terminal();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    fcntl(RTS_FD_LIFELINE, F_SETOWN, getpid());
    fcntl(RTS_FD_LIFELINE, F_SETFL, O_ASYNC | O_NONBLOCK);
    char byte;
    if (read(RTS_FD_LIFELINE, &byte, 1) == 0)
        leave(0);
}

static void set_limit(__rlimit_resource_t resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
    setrlimit(resource, &limit);
}

static void fix_inherited_state(void)
{
    for (int file = 3; file < RTS_FD_FIRST; file++)
        close(file);
    if (lseek(RTS_FD_TRACE, 0, SEEK_END) == 0)
        close(RTS_FD_TRACE);
    for (int file = RTS_FD_BELL; file < RTS_FD_END; file++)
        fcntl(file, F_SETFD, FD_CLOEXEC);
    closefrom(RTS_FD_END);
    personality(ADDR_NO_RANDOMIZE);
    umask(022);
    set_limit(RLIMIT_CORE, 1); /* unlike 0, this stops a dump into a pipe too */
    set_limit(RLIMIT_STACK, RTS_STACK_BYTES);
    set_limit(RLIMIT_FSIZE, RTS_FILE_BYTES);
    set_limit(RLIMIT_NOFILE, 1024);
}

static bool is_among(char *const *variables, char *const *end, const char *variable)
{
    const size_t length = strcspn(variable, "=");
    for (; variables < end; variables++)
        if (strncmp(*variables, variable, length) == 0 && strcspn(*variables, "=") == length)
            return true;
    return false;
}

/* The job's arguments, NULL, its variables, those of ours that it leaves alone, NULL. */
static char **list_words(RtsMailbox *mailbox, const RtsJob *job)
{
    static char *given[RTS_MOST_WORDS], *words[2 * RTS_MOST_WORDS];
    char **next = words, *word = mailbox->text + job->words;
    for (uint32_t i = 0; i < job->word_count; i++, word += strlen(word) + 1) {
        given[i] = word;
        if (i < job->argument_count || strchr(word, '=') != NULL)
            *next++ = word;
        if (i + 1 == job->argument_count)
            *next++ = NULL;
    }
    for (char **variable = environ; *variable != NULL && next + 1 < words + 2 * RTS_MOST_WORDS; variable++)
        if (!is_among(given + job->word_count - job->variable_count, given + job->word_count, *variable))
            *next++ = *variable;
    *next = NULL;
    return words;
}

static _Noreturn void become_test(const RtsMailbox *mailbox, RtsJob *job, char **words)
{
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    dup2(mailbox->streams[0], 1);
    dup2(mailbox->streams[1], 2);
    close(0);
    if (chdir(mailbox->folder) == 0 && open(mailbox->text + job->input, O_RDONLY) == 0) {
        sigprocmask(SIG_SETMASK, &none, NULL);
        if (mailbox->mode != RTS_LAUNCH_FRESH)
            inject_prepare();
        else if (*mailbox->followed != '\0')
            ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        (job->is_command ? execvpe : execve)(mailbox->text + job->words, words, words + job->argument_count + 1);
    }
    job->state = RTS_JOB_FAILED;
    job->status = errno;
    _exit(127);
}

static pid_t start(RtsMailbox *mailbox, RtsJob *job)
{
    char **words = list_words(mailbox, job);
    job->state = RTS_JOB_ENDED;
    const pid_t child = vfork();
    if (child == 0)
        become_test(mailbox, job, words);
    if (child < 0) {
        job->state = RTS_JOB_FAILED;
        job->status = errno;
    }
    return child;
}

static int64_t nanoseconds(struct timeval time)
{
    return time.tv_sec * 1000000000 + time.tv_usec * 1000;
}

static void run_fresh(RtsMailbox *mailbox, RtsJob *job)
{
    const int64_t started = now();
    const pid_t child = start(mailbox, job);
    struct rusage usage;
    int status = 0;
    if (child < 0 || wait_following(mailbox, job, child, &status, &usage) < 0 || job->state == RTS_JOB_FAILED)
        return;
    job->wall_time = now() - started;
    job->cpu_time = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    job->status = status;
    job->left_children = waitpid(-1, NULL, WNOHANG) >= 0;
}

static _Noreturn void supervise_server(RtsMailbox *mailbox)
{
    RtsJob *job = &mailbox->jobs[0];
    const pid_t server = start(mailbox, job);
    mailbox->parent = server;
    close(RTS_FD_BELL);
    if (job->state != RTS_JOB_FAILED && inject_server(server, job, &mailbox->entry))
        waitpid(server, NULL, 0);
    leave(0);
}

int main(void)
{
    prctl(PR_SET_NAME, "rtslab-super");
    fix_inherited_state();
    const int children = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
    const bool has_list = dup3(children, CHILDREN_FILE, O_CLOEXEC) == CHILDREN_FILE;
    hold_lifeline();
    RtsMailbox *mailbox = mmap(NULL, sizeof *mailbox, PROT_READ | PROT_WRITE, MAP_SHARED, RTS_FD_MAILBOX, 0);
    if (mailbox == MAP_FAILED || !has_list)
        return 1;
    if (mailbox->mode != RTS_LAUNCH_FRESH)
        supervise_server(mailbox);
    mailbox->parent = getpid();
    char byte = 0;
    while (write(RTS_FD_BELL, &byte, 1) == 1 && read(RTS_FD_BELL, &byte, 1) == 1) {
        uint32_t turn = 0;
        do
            run_fresh(mailbox, &mailbox->jobs[turn]);
        while (pass_turn(mailbox, turn++));
    }
    leave(0);
}
