/*
 * What makes running in process sound. Memory is restored whole, so a test can reach the next one only through the
 * kernel, and the kernel lets it make only system calls that leave nothing behind, or that the server can undo. Any
 * other stops the test, which then gets a process of its own. Nor can it learn the time, its process or a random
 * number, so a test that ends in process is a function of its words and files.
 */
#include "harness/execution/runtime/server.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#define LOAD(field, offset) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field) + (offset))
#define SKIP_UNLESS(test, value, count) BPF_JUMP(BPF_JMP | (test) | BPF_K, (value), 0, (count))
#define SKIP_IF(test, value, count) BPF_JUMP(BPF_JMP | (test) | BPF_K, (value), (count), 0)
#define PASS BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define STOP BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)

#define ALLOW(name) SKIP_UNLESS(BPF_JEQ, SYS_##name, 1), PASS
#define ALLOW_ON_OWN_FILE(name) \
    SKIP_UNLESS(BPF_JEQ, SYS_##name, 4), LOAD(args[0], 0), SKIP_IF(BPF_JGE, RTS_FD_FIRST, 1), PASS, STOP
#define ALLOW_WITH(name, index, value) \
    SKIP_UNLESS(BPF_JEQ, SYS_##name, 4), LOAD(args[index], 0), SKIP_UNLESS(BPF_JEQ, value, 1), PASS, STOP

/* clang-format off */
static const struct sock_filter rules[] = {
    LOAD(instruction_pointer, 4), SKIP_UNLESS(BPF_JEQ, RTS_SERVER_ADDRESS >> 32, 1), PASS,
    LOAD(arch, 0), SKIP_IF(BPF_JEQ, AUDIT_ARCH_X86_64, 1), STOP,
    LOAD(nr, 0),
    ALLOW(brk), ALLOW(newfstatat), ALLOW(fstat),
    ALLOW_ON_OWN_FILE(read), ALLOW_ON_OWN_FILE(write), ALLOW_ON_OWN_FILE(lseek), ALLOW_ON_OWN_FILE(close),
    ALLOW_ON_OWN_FILE(readv), ALLOW_ON_OWN_FILE(writev), ALLOW_ON_OWN_FILE(pread64), ALLOW_ON_OWN_FILE(getdents64),
    ALLOW(access), ALLOW(faccessat), ALLOW(getcwd), ALLOW(uname), ALLOW(mincore), ALLOW(msync),
    ALLOW(getuid), ALLOW(geteuid), ALLOW(getgid), ALLOW(getegid),
    ALLOW(sysinfo),                           /* qsort asks how much memory there is */
    ALLOW_WITH(ioctl, 1, TCGETS),             /* isatty */
    ALLOW_WITH(futex, 1, FUTEX_WAKE_PRIVATE), /* pthread_once */
    /* malloc draws a key of eight bytes, by which it notices a double free */
    SKIP_UNLESS(BPF_JEQ, SYS_getrandom, 5), LOAD(args[1], 0), SKIP_UNLESS(BPF_JEQ, 8, 3),
    LOAD(args[2], 0), SKIP_UNLESS(BPF_JEQ, GRND_NONBLOCK, 1), PASS,
    STOP,
};
/* clang-format on */

void install_filter(void)
{
    const struct {
        unsigned short count;
        const struct sock_filter *rules;
    } program = {sizeof rules / sizeof *rules, rules};
    if (KERNEL(prctl, PR_SET_NO_NEW_PRIVS, 1) != 0 ||
        KERNEL(seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) != 0)
        give_up();
}

/* Files and folders hold the same each time, unlike devices and what the kernel makes up. */
static bool is_steady(long file)
{
    struct stat status = {0};
    struct statfs system = {0};
    return file < RTS_FD_FIRST && KERNEL(fstat, file, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) && KERNEL(fstatfs, file, &system) == 0 &&
           system.f_type != PROC_SUPER_MAGIC && system.f_type != SYSFS_MAGIC;
}

static bool open_to_read(long folder, long path, long flags, long *result)
{
    if (flags & (O_ACCMODE | O_CREAT | O_TRUNC))
        return false;
    *result = KERNEL(openat, folder, path, flags | O_NONBLOCK);
    if (*result >= RTS_FD_FIRST)
        KERNEL(close, *result);
    return *result < 0 || is_steady(*result);
}

static bool map(const long *arguments, long *result)
{
    *result = arguments[0];
    if (arguments[0] == RTS_TRACE_ADDRESS && (arguments[3] & MAP_TYPE) == MAP_SHARED)
        return true; /* the trace is there already */
    if ((arguments[3] & (MAP_FIXED | MAP_GROWSDOWN)) || (arguments[3] & MAP_TYPE) != MAP_PRIVATE ||
        SERVER->mapping_count == MOST_MAPPINGS)
        return false;
    *result = KERNEL(mmap, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
    if (*result >= 0)
        SERVER->mappings[SERVER->mapping_count++] = (Mapping){(uint64_t)*result, (uint64_t)arguments[1]};
    return true;
}

static Mapping *find_mapping(long start, long size)
{
    for (Mapping *mapping = SERVER->mappings; mapping < SERVER->mappings + SERVER->mapping_count; mapping++)
        if (mapping->start == (uint64_t)start && mapping->size == (uint64_t)size)
            return mapping;
    return NULL;
}

static bool unmap(const long *arguments, long *result)
{
    Mapping *mapping = find_mapping(arguments[0], arguments[1]);
    if (mapping == NULL)
        return false;
    *result = KERNEL(munmap, mapping->start, mapping->size);
    *mapping = SERVER->mappings[--SERVER->mapping_count];
    return true;
}

static bool remap(const long *arguments, long *result)
{
    Mapping *mapping = find_mapping(arguments[0], arguments[1]);
    if (mapping == NULL || arguments[3] != MREMAP_MAYMOVE)
        return false;
    *result = KERNEL(mremap, mapping->start, mapping->size, arguments[2], MREMAP_MAYMOVE);
    if (*result >= 0)
        *mapping = (Mapping){(uint64_t)*result, (uint64_t)arguments[2]};
    return true;
}

/* Any signal ends a test in process before its handler would run, so handlers need only be remembered. */
static bool note_action(long number, const SignalAction *action, SignalAction *old, long *result)
{
    if (number < 1 || number > SIGNAL_COUNT || number == SIGKILL || number == SIGSTOP)
        return false;
    const uint64_t bit = 1UL << (number - 1);
    const SignalAction before = (SERVER->handled_signals & bit ? SERVER->actions : SERVER->first_actions)[number - 1];
    SERVER->actions[number - 1] = action != NULL ? *action : before;
    SERVER->handled_signals |= bit;
    if (old != NULL)
        *old = before;
    *result = 0;
    return true;
}

bool stand_in(long number, const long *arguments, long *result)
{
    switch (number) {
    case SYS_open:
        return open_to_read(AT_FDCWD, arguments[0], arguments[1], result);
    case SYS_openat:
        return open_to_read(arguments[0], arguments[1], arguments[2], result);
    case SYS_mmap:
        return map(arguments, result);
    case SYS_munmap:
        return unmap(arguments, result);
    case SYS_mremap:
        return remap(arguments, result);
    case SYS_rt_sigaction:
        return note_action(arguments[0], (const SignalAction *)arguments[1], (SignalAction *)arguments[2], result);
    default:
        return false;
    }
}

void undo_calls(void)
{
    for (; SERVER->mapping_count > 0; SERVER->mapping_count--) {
        const Mapping *mapping = &SERVER->mappings[SERVER->mapping_count - 1];
        KERNEL(munmap, mapping->start, mapping->size);
    }
    SERVER->handled_signals = 0;
    if (KERNEL(close_range, 0, RTS_FD_FIRST - 1) != 0)
        give_up();
}
