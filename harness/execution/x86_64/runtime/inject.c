#include "harness/execution/x86_64/runtime/inject.h"

#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/watch/mark.h"

#ifdef __x86_64__

enum { BREAKPOINT = 0xcc, SYSCALL_THEN_BREAKPOINT = 0xcc050f, CODE_SEGMENT_64 = 0x33 };

typedef struct user_regs_struct Registers;

void inject_prepare(void)
{
    for (int file = RTS_FD_FIRST; file < RTS_FD_END; file++)
        fcntl(file, F_SETFD, 0);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(1);
}

static bool await_trap(pid_t subject, Registers *registers)
{
    int status;
    return waitpid(subject, &status, 0) == subject && WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP &&
           ptrace(PTRACE_GETREGS, subject, NULL, registers) == 0;
}

static bool run_to_trap(pid_t subject, Registers *registers)
{
    return ptrace(PTRACE_SETREGS, subject, NULL, registers) == 0 && ptrace(PTRACE_CONT, subject, NULL, NULL) == 0 &&
           await_trap(subject, registers);
}

static bool poke(pid_t subject, uint64_t address, long word)
{
    return ptrace(PTRACE_POKETEXT, subject, address, word) == 0;
}

static FILE *open_about(pid_t subject, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", subject, name);
    return fopen(path, "r");
}

static uint64_t find_entry_point(pid_t subject)
{
    FILE *vector = open_about(subject, "auxv");
    if (vector == NULL)
        return 0;
    Elf64_auxv_t item = {0};
    while (fread(&item, sizeof item, 1, vector) == 1 && item.a_type != AT_ENTRY)
        continue;
    fclose(vector);
    return item.a_un.a_val;
}

/* A library's constructor may have started a thread, which no fork would carry over. */
static bool has_one_thread(pid_t subject)
{
    FILE *threads = open_about(subject, "task");
    if (threads == NULL)
        return false;
    struct stat status;
    const bool has_one = fstat(fileno(threads), &status) == 0 && status.st_nlink == 3;
    fclose(threads);
    return has_one;
}

/* The names that a file imports are in its first mapping. The system's libraries leave a program's code alone. */
static bool imports_memory_calls(const char *path, size_t size)
{
    if (strncmp(path, "/usr/lib", strlen("/usr/lib")) == 0 || strncmp(path, "/lib", strlen("/lib")) == 0)
        return false;
    const int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY, 0, 0, (long)RTS_UNWATCHED_CALL);
    const char *const names[] = {"mprotect", "madvise", "mlock", "prctl", "syscall"};
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return true;
    bool imports = false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        imports |= memmem(bytes, size, names[i], strlen(names[i])) != NULL;
    munmap(bytes, size);
    return imports;
}

/* False if the subject shares memory, through which one test would reach the next. */
static bool list_regions(pid_t subject, RtsEntry *entry)
{
    FILE *maps = open_about(subject, "maps");
    if (maps == NULL)
        return false;
    bool is_private = true;
    char rights[5], name[4200];
    unsigned long start, end, offset, inode;
    while (is_private &&
           fscanf(maps, "%lx-%lx %4s %lx %*s %lu%4199[^\n]", &start, &end, rights, &offset, &inode, name) == 6) {
        if (inode != 0 && offset == 0 && start != RTS_TRACE_ADDRESS)
            entry->may_hide_changes |= imports_memory_calls(name + strspn(name, " "), end - start);
        if (strstr(name, "[vdso]") != NULL)
            entry->clock_code = (RtsRegion){start, end, false};
        if (strstr(name, "/libc.so.6") != NULL && rights[2] == 'x')
            entry->library_code = (RtsRegion){start, end, true};
        if (strstr(name, "/ld-linux") != NULL && rights[2] == 'x')
            entry->loader_code = (RtsRegion){start, end, true};
        if (rights[1] != 'w' || start == RTS_TRACE_ADDRESS)
            continue;
        is_private = rights[3] == 'p' && entry->region_count < RTS_MOST_REGIONS;
        if (is_private)
            entry->regions[entry->region_count++] = (RtsRegion){start, end, inode != 0};
    }
    fclose(maps);
    entry->may_hide_changes |= entry->library_code.start == 0; /* a static program names no imports */
    return is_private;
}

/* Has the subject call mmap, through the instruction at at->rip. */
static bool map(pid_t subject, const Registers *at, uint64_t address, uint64_t size, unsigned rights, unsigned flags,
                unsigned file)
{
    Registers call = *at;
    call.rax = SYS_mmap;
    call.rdi = address;
    call.rsi = size;
    call.rdx = rights;
    call.r10 = flags;
    call.r8 = file;
    call.r9 = 0;
    return run_to_trap(subject, &call) && call.rax == address;
}

static bool map_server(pid_t subject, const Registers *at)
{
    const unsigned writable = PROT_READ | PROT_WRITE;
    struct stat trace;
    return map(subject, at, RTS_SERVER_ADDRESS, RTS_SERVER_CODE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE,
               RTS_FD_SERVER) &&
           map(subject, at, RTS_SERVER_STATE, RTS_SERVER_STATE_BYTES, writable, MAP_PRIVATE | MAP_ANONYMOUS, 0) &&
           map(subject, at, RTS_SERVER_MAILBOX, sizeof(RtsMailbox), writable, MAP_SHARED, RTS_FD_MAILBOX) &&
           (fstat(RTS_FD_TRACE, &trace) != 0 || map(subject, at, RTS_TRACE_ADDRESS, (uint64_t)trace.st_size, writable,
                                                    MAP_SHARED | MAP_FIXED, RTS_FD_TRACE));
}

bool inject_server(pid_t subject, const RtsJob *job, RtsEntry *entry)
{
    Registers r;
    /* A script's interpreter has more arguments than the test. */
    if (!await_trap(subject, &r) || r.cs != CODE_SEGMENT_64 ||
        ptrace(PTRACE_PEEKDATA, subject, r.rsp, NULL) != job->argument_count)
        return false;
    const uint64_t start = find_entry_point(subject);
    const long code = ptrace(PTRACE_PEEKTEXT, subject, start, NULL);
    if (!poke(subject, start, BREAKPOINT) || !run_to_trap(subject, &r) || --r.rip != start)
        return false;
    entry->registers = (RtsRegisters){r.rip, r.rsp, r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi,
                                      r.rbp, r.r8,  r.r9,  r.r10, r.r11, r.r13, r.r14, r.r15};
    if (!has_one_thread(subject) || !list_regions(subject, entry) || !poke(subject, start, SYSCALL_THEN_BREAKPOINT) ||
        !map_server(subject, &r) || !poke(subject, start, code))
        return false;
    entry->is_probed = fcntl(RTS_FD_TRACE, F_GETFD) >= 0;
    r.rip = RTS_SERVER_ADDRESS;
    r.rsp = RTS_SERVER_STACK - sizeof r.rip; /* as after a call */
    return ptrace(PTRACE_SETREGS, subject, NULL, &r) == 0 && ptrace(PTRACE_DETACH, subject, NULL, NULL) == 0;
}

#else

void inject_prepare(void)
{
    _exit(1);
}

bool inject_server(pid_t subject, const RtsJob *job, RtsEntry *entry)
{
    (void)subject, (void)job, (void)entry;
    return false;
}

#endif
