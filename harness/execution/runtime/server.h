/*
 * What the parts of the server share. It runs inside the subject, but uses none of its memory and nothing of its C
 * library: it has its own stack and state, calls the kernel directly, and leaves the vector registers alone.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "harness/execution/runtime/protocol.h"

enum {
    PAGE_BYTES = 4096,
    MOST_PATCHES = 64,
    MOST_MAPPINGS = 64,
    SIGNAL_COUNT = 64,
    MOST_REGION_PAGES = 1 << 16,
};

/* The kernel's, which differs from the C library's. */
typedef struct {
    uint64_t handler, flags, restorer, mask;
} SignalAction;

typedef struct {
    uint64_t start, size;
} Mapping;

typedef struct {
    _Alignas(64) char vector_registers[4096];
    RtsRegisters registers;
    uint64_t *patches[MOST_PATCHES]; /* the words that point to the environment, which moves with argc */
    uint32_t patch_count;

    uint32_t region_count;
    RtsRegion regions[RTS_MOST_REGIONS];
    char *copies[RTS_MOST_REGIONS];
    unsigned char *saved_pages[RTS_MOST_REGIONS];
    long heap_end;
    _Alignas(8) unsigned char used_pages[MOST_REGION_PAGES + 8];

    Mapping clock_code;
    uint32_t test_count;
    uint32_t output_size;

    /* The test that is running in process. */
    int64_t first_tick; /* its processor time when the clock first ticked on it, or 0 */
    uint32_t mapping_count;
    Mapping mappings[MOST_MAPPINGS];
    uint64_t handled_signals; /* those for which `actions` counts, rather than `first_actions` */
    SignalAction first_actions[SIGNAL_COUNT], actions[SIGNAL_COUNT];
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

/* server.c. The compiler may call the first two by itself. */
void *memcpy(void *restrict to, const void *restrict from, size_t size);
void *memset(void *to, int byte, size_t size);
_Noreturn void serve(void);
_Noreturn void give_up(void);
void ring_and_wait(void);
int open_input(RtsJob *job);
_Noreturn void enter(const RtsJob *job);

/* snapshot.c */
const unsigned char *find_used_pages(const RtsRegion *region);
void take_snapshot(void);
void restore_snapshot(bool shrinks);

/* filter.c */
void install_filter(void);

/* Does a system call that the filter stopped, if that can be undone later. */
bool stand_in(long number, const long *arguments, long *result);
void undo_calls(void);

/* in_process.c */
_Noreturn void serve_in_process(void);
