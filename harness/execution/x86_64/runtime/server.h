/*
 * What the parts of the server share. It runs inside the subject, but uses none of its memory and nothing of its C
 * library: it has its own stack and state, calls the kernel directly, and leaves the vector registers alone.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "harness/execution/processes/runtime/protocol.h"

enum { PAGE_BYTES = 4096, MOST_PATCHES = 64, MOST_REGION_PAGES = 1 << 16 };

/* What /proc/self/maps says. */
typedef struct {
    size_t size;
    char text[16 << 10];
} Maps;

typedef struct {
    _Alignas(64) RtsRegisters registers;
    uint64_t *patches[MOST_PATCHES]; /* the words that point to the environment, which moves with argc */
    uint32_t patch_count;
    uint32_t region_count;
    RtsRegion regions[RTS_MOST_REGIONS];
    unsigned char used_pages[MOST_REGION_PAGES + sizeof(uint64_t)];
    Maps maps;
} Server;

#define SERVER ((Server *)RTS_SERVER_STATE)
#define MAILBOX ((RtsMailbox *)RTS_SERVER_MAILBOX)

/* Returns a negative errno on failure. */
static inline long call_kernel(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

#define KERNEL_6(number, a, b, c, d, e, f, ...) \
    call_kernel(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define KERNEL(name, ...) KERNEL_6(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)

/* The compiler may call these two by itself. */
void *memcpy(void *restrict to, const void *restrict from, size_t size);
void *memset(void *to, int byte, size_t size);

_Noreturn void serve(void);
_Noreturn void serve_in_process(void);
_Noreturn void serve_by_forking(void);

/* rtslab then takes a slower mode. */
_Noreturn void give_up(void);

void ring_and_wait(void);
uint64_t environment_address(uint64_t argument_count);
_Noreturn void enter(const RtsJob *job);

/* A byte for each page, which is 0 if that is still untouched and so all zero. NULL for too large a region. */
const unsigned char *find_used_pages(const RtsRegion *region);
