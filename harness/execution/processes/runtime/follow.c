#include "harness/execution/processes/runtime/follow.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OPTIONS = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT
};

static int count_mappings(pid_t process, const char *name)
{
    char line[4400];
    snprintf(line, sizeof line, "/proc/%d/maps", process);
    FILE *maps = fopen(line, "r");
    if (maps == NULL)
        return 0;
    int count = 0;
    while (fgets(line, sizeof line, maps) != NULL)
        count += strstr(line, name) != NULL;
    fclose(maps);
    return count;
}

/* Before it starts a program, the loader protects a part of its own data, and so has one mapping more. */
static void note_exit(RtsMailbox *mailbox, RtsJob *job, pid_t process, int first_loader_mappings)
{
    unsigned long status = 0;
    ptrace(PTRACE_GETEVENTMSG, process, NULL, &status);
    if (status == 0 || count_mappings(process, mailbox->followed) == 0)
        return;
    if (WIFSIGNALED(status)) {
        job->has_crashed = 1;
    } else if (first_loader_mappings > 0 && count_mappings(process, "/ld-linux") == first_loader_mappings) {
        char link[64];
        snprintf(link, sizeof link, "/proc/%d/exe", process);
        memset(mailbox->unloaded, 0, sizeof mailbox->unloaded);
        if (readlink(link, mailbox->unloaded, sizeof mailbox->unloaded - 1) > 0)
            job->state = RTS_JOB_UNLOADED;
    }
}

pid_t wait_following(RtsMailbox *mailbox, RtsJob *job, pid_t child, int *status, struct rusage *usage)
{
    int first_loader_mappings = 0;
    for (int stops = 0;;) {
        const pid_t process = wait4(*mailbox->followed != '\0' ? -1 : child, status, __WALL, usage);
        if (process < 0 || (process == child && !WIFSTOPPED(*status)))
            return process;
        if (!WIFSTOPPED(*status))
            continue;
        const int event = *status >> 16, is_first = process == child && stops++ == 0;
        if (is_first)
            ptrace(PTRACE_SETOPTIONS, child, NULL, OPTIONS);
        if (first_loader_mappings == 0 && (is_first || event == PTRACE_EVENT_EXEC))
            first_loader_mappings = count_mappings(process, "/ld-linux");
        if (event == PTRACE_EVENT_EXIT)
            note_exit(mailbox, job, process, first_loader_mappings);
        /* A new process begins with SIGSTOP. */
        const int is_ours = is_first || event != 0 || WSTOPSIG(*status) == SIGSTOP;
        ptrace(PTRACE_CONT, process, NULL, (long)(is_ours ? 0 : WSTOPSIG(*status)));
    }
}
