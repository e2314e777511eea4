/*
 * What makes running in process sound. Memory is restored whole, so a test could reach the next one only through the
 * kernel; and the kernel takes no system call from it. Each comes here instead, where those are done that leave nothing
 * behind or can be undone. Any other ends the attempt, and the test gets a process of its own. Nor can it learn the
 * time, its process or a random number, so a test that ends in process is a function of its words and files.
 */
#include "harness/execution/x86_64/runtime/in_process.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/statfs.h>

#include "harness/watch/mark.h"

void forbid_calls(void)
{
    const struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, instruction_pointer) + sizeof(uint32_t)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, RTS_SERVER_ADDRESS >> 32, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };
    const struct {
        unsigned short count;
        const struct sock_filter *rules;
    } program = {sizeof rules / sizeof *rules, rules};
    if (KERNEL(prctl, PR_SET_NO_NEW_PRIVS, 1) != 0 ||
        KERNEL(seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) != 0)
        give_up();
}

/* Files and folders hold the same each time, unlike devices and what the kernel makes up. */
static bool is_plain_file(long file)
{
    struct stat status = {0};
    struct statfs system = {0};
    if (KERNEL(fstat, file, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return false;
    if (status.st_dev != PROCESS->plain_device &&
        (KERNEL(fstatfs, file, &system) != 0 || system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC))
        return false;
    PROCESS->plain_device = status.st_dev;
    return true;
}

static long open_to_read(long folder, long path, long flags)
{
    require(!(flags & (O_ACCMODE | O_CREAT | O_TRUNC)) && TEST->closed_streams == 0);
    const bool is_input = MAILBOX->is_in_inputs && (int)folder == AT_FDCWD && rts_is_among_inputs((const char *)path);
    const long mark = is_input ? RTS_UNWATCHED_CALL : 0;
    const long file = KERNEL(openat, folder, path, flags | O_NONBLOCK, 0, 0, mark);
    if (file >= RTS_FD_FIRST)
        KERNEL(close, file);
    else if (file >= 0)
        TEST->open_files |= 1UL << file;
    require(file < 0 || (is_opened(file) && is_plain_file(file)));
    return file;
}

static long call_on_file(const SystemCall *call)
{
    const int file = (int)call->arguments[0];
    if (file >= 0 && file < STREAM_COUNT)
        return call_on_stream(call, file);
    require(is_opened(file));
    if (call->number == SYS_close)
        TEST->open_files &= ~(1UL << file);
    return pass_on(call);
}

/*
 * Each worker's copy of a file has its own number and times. They are made to differ from a fresh process's too, so
 * that a test that shows them is noticed on the base, and does not stay in process.
 */
static long disguise(long result, struct stat *status)
{
    const time_t shift = 123456789;
    if (result == 0) {
        status->st_ino = ~status->st_ino;
        status->st_atim.tv_sec -= shift;
        status->st_ctim.tv_sec -= shift;
        status->st_mtim.tv_sec -= S_ISREG(status->st_mode) ? 0 : shift;
    }
    return result;
}

/* Any signal ends a test in process before its handler would run, so handlers need only be remembered. */
static long note_action(long number, const SignalAction *action, SignalAction *old)
{
    require(number >= 1 && number <= SIGNAL_COUNT && number != SIGKILL && number != SIGSTOP);
    const uint64_t bit = 1UL << (number - 1);
    const SignalAction before = (TEST->handled_signals & bit ? PROCESS->actions : PROCESS->first_actions)[number - 1];
    PROCESS->actions[number - 1] = action != NULL ? *action : before;
    TEST->handled_signals |= bit;
    if (old != NULL)
        *old = before;
    return 0;
}

/* malloc draws a key, by which it notices a double free. */
static bool is_malloc_key(const long *arguments)
{
    return arguments[1] == sizeof(void *) && (unsigned)arguments[2] == GRND_NONBLOCK && !TEST->has_key;
}

/* One draw from the kernel seeds the keys of all tests. */
static long draw_key(const SystemCall *call)
{
    if (PROCESS->malloc_key == 0)
        KERNEL(getrandom, &PROCESS->malloc_key, sizeof PROCESS->malloc_key, GRND_NONBLOCK);
    PROCESS->malloc_key = (PROCESS->malloc_key ^ PROCESS->malloc_key >> 32) * 0x9e3779b97f4a7c15U + 1;
    TEST->has_key = true;
    *(uint64_t *)call->arguments[0] = PROCESS->malloc_key;
    return sizeof PROCESS->malloc_key;
}

long stand_in(const SystemCall *call)
{
    const long *a = call->arguments;
    switch (call->number) {
    case SYS_exit_group:
        conclude(RTS_JOB_ENDED, (int)(a[0] & 0xff) << 8);
    case SYS_ioctl:
        require((unsigned)a[1] == TCGETS); /* isatty */
        return call_on_file(call);
    case SYS_read:
    case SYS_pread64:
    case SYS_write:
    case SYS_writev:
    case SYS_lseek:
    case SYS_getdents64:
    case SYS_close:
        return call_on_file(call);
    case SYS_fstat:
        return disguise(call_on_file(call), (struct stat *)a[1]);
    case SYS_newfstatat:
        if ((int)a[0] != AT_FDCWD && (a[3] & AT_EMPTY_PATH) && (a[1] == 0 || *(const char *)a[1] == '\0'))
            return stand_in(&(SystemCall){SYS_fstat, {a[0], a[2]}});
        return disguise(pass_on(call), (struct stat *)a[2]);
    case SYS_open:
        return open_to_read(AT_FDCWD, a[0], a[1]);
    case SYS_openat:
        return open_to_read(a[0], a[1], a[2]);
    case SYS_rt_sigaction:
        return note_action((int)a[0], (const SignalAction *)a[1], (SignalAction *)a[2]);
    case SYS_getrandom:
        require(is_malloc_key(a));
        return draw_key(call);
    case SYS_futex:
        require((int)a[1] == FUTEX_WAKE_PRIVATE); /* pthread_once */
        return pass_on(call);
    case SYS_sysinfo: /* qsort asks how much memory there is */
    case SYS_access:
    case SYS_getcwd:
    case SYS_uname:
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid:
        return pass_on(call);
    default:
        return call_on_memory(call);
    }
}

void close_files(void)
{
    for (; TEST->open_files != 0; TEST->open_files &= TEST->open_files - 1)
        KERNEL(close, __builtin_ctzl(TEST->open_files));
}
