/*
 * Linked into every executable and library of a build with schemata, whose code expects the trace (execution/trace.h)
 * to be there. Like the probes' hooks, it calls no library and has no data. A program that the build itself runs has no
 * trace, and gets a spare file, in which rtslab then reads what the build has reached.
 */
#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/execution/trace.h"
#include "harness/mutants/runtime/control.h"

extern const char __rts_spare[] __attribute__((weak, visibility("hidden"))); /* NOLINT(bugprone-reserved-identifier) */

/* Schemata are for x86-64 alone. */
static long call(long number, long a, long b, long c, long d, long e)
{
#ifdef __x86_64__
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
#else
    (void)a, (void)b, (void)c, (void)d, (void)e;
#endif
    return number;
}

static long open_trace(char **environment)
{
    for (; environment != NULL && *environment != NULL; environment++) {
        const char *wanted = RTS_TRACE_VARIABLE "=", *text = *environment;
        while (*wanted != '\0' && *wanted == *text)
            wanted++, text++;
        const long file = *wanted == '\0' ? call(SYS_openat, AT_FDCWD, (long)text, O_RDWR, 0, 0) : -1;
        if (file >= 0)
            return file;
    }
    if (call(SYS_lseek, RTS_TRACE_DESCRIPTOR, 0, SEEK_END, 0, 0) == RTS_SCHEMATA_TRACE_BYTES)
        return call(SYS_dup, RTS_TRACE_DESCRIPTOR, 0, 0, 0, 0);
    call(SYS_faccessat, AT_FDCWD, (long)RTS_TRACE_LOST, F_OK, 0, 0);
    const long spare = call(SYS_openat, AT_FDCWD, (long)__rts_spare, O_RDWR | O_CREAT, 0600, 0);
    call(SYS_ftruncate, spare, RTS_SCHEMATA_TRACE_BYTES, 0, 0, 0);
    return spare;
}

static void start(__attribute__((unused)) int argc, __attribute__((unused)) char **argv, char **environment)
{
    unsigned char resident = 0;
    if (__rts_spare == NULL || call(SYS_mincore, RTS_TRACE_ADDRESS, 1, (long)&resident, 0, 0) == 0)
        return;
    const long file = open_trace(environment);
    call(SYS_mmap, RTS_TRACE_ADDRESS, RTS_SCHEMATA_TRACE_BYTES, PROT_READ | PROT_WRITE,
         MAP_SHARED | MAP_FIXED_NOREPLACE, file);
    call(SYS_close, file, 0, 0, 0, 0);
}

/* Before any constructor of the subject. */
__attribute__((used, section(".init_array.00000"))) static void (*const starter)(int, char **, char **) = start;
