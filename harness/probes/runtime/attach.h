/* How the code that rtslab links into a subject finds the trace (execution/trace.h), with no help from a library. */
#pragma once

#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/execution/trace.h"

#define TEXT(...) #__VA_ARGS__
#define TEXT_OF(macro) TEXT(macro)

static inline long call_system(long number, long a, long b, long c, long d, long e)
{
#ifdef __x86_64__
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#else
    return syscall(number, a, b, c, d, e, 0L);
#endif
}

static inline long map(const void *address, uint64_t size, int flags, long descriptor)
{
    return call_system(SYS_mmap, (long)address, (long)size, PROT_READ | PROT_WRITE,
                       flags | (address != NULL ? MAP_FIXED_NOREPLACE : 0), descriptor);
}

static inline int is_trace_mapped(void)
{
    unsigned char resident = 0;
#ifdef __x86_64__
    long failure = 0;
    __asm__ volatile(".balign 16;.byte " TEXT_OF(RTS_TRACE_QUESTION)
                     : "=&a"(failure)
                     : "S"(1L), "d"(&resident)
                     : "rdi", "rcx", "r11", "memory", "cc");
    return failure == 0;
#else
    return call_system(SYS_mincore, RTS_TRACE_ADDRESS, 1, (long)&resident, 0, 0) == 0;
#endif
}

static inline const char *find_trace_path(char **environment)
{
    for (; environment != NULL && *environment != NULL; environment++) {
        const char *wanted = RTS_TRACE_VARIABLE "=", *text = *environment;
        while (*wanted != '\0' && *wanted == *text) {
            wanted++;
            text++;
        }
        if (*wanted == '\0')
            return text;
    }
    return NULL;
}

/* Returns whether the trace is there now. A program that finds none, like one that the build runs, tells the watch. */
static inline int attach_trace(char **environment, uint64_t size)
{
    if (is_trace_mapped())
        return 1;
    const char *path = find_trace_path(environment);
    const long opened = path != NULL ? call_system(SYS_openat, AT_FDCWD, (long)path, O_RDWR, 0, 0) : -1;
    const long descriptor = opened >= 0 ? opened : RTS_TRACE_DESCRIPTOR;
    const int is_trace = opened >= 0 || (call_system(SYS_fcntl, descriptor, F_GET_SEALS, 0, 0, 0) >= 0 &&
                                         call_system(SYS_lseek, descriptor, 0, SEEK_END, 0, 0) >= (long)size);
    const int is_attached = is_trace && map((const void *)RTS_TRACE_ADDRESS, size, MAP_SHARED, descriptor) >= 0;
    if (!is_attached)
        call_system(SYS_faccessat, AT_FDCWD, (long)RTS_TRACE_LOST, F_OK, 0, 0);
    if (opened >= 0)
        call_system(SYS_close, opened, 0, 0, 0, 0);
    return is_attached;
}
