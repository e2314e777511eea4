/* What the parts of the server share that run tests in its own process. */
#pragma once

#include "harness/execution/x86_64/runtime/server.h"

#include <ucontext.h>

enum { STREAM_COUNT = 3, SIGNAL_COUNT = 64, MOST_MAPPINGS = 64, MOST_SHADOWS = 16, MOST_SPANS = 256 };
enum { REMEMBERED_STATES = 512 };

/* The kernel's, which differs from the C library's. */
typedef struct {
    uint64_t handler, flags, restorer, mask;
} SignalAction;

typedef struct {
    long start, size;
} Mapping;

typedef struct {
    char *to;
    const char *from;
    size_t size;
} Span;

typedef struct {
    long number;
    long arguments[6];
} SystemCall;

/* What the running test has done; all zero at its start. */
typedef struct {
    bool is_running;
    bool has_heap, found_heap_open, has_begun_without_heap;
    bool has_key;
    bool has_misprinted;
    unsigned closed_streams; /* these have a bit each */
    uint64_t open_files;
    uint64_t handled_signals; /* for them `actions` counts, rather than `first_actions` */
    uint32_t lent_shadows;
    uint32_t mapping_count;
    long input_position;
} Test;

/* What the server has spent on the running test, which the test cannot tell; all zero at its start. */
typedef struct {
    int64_t first_tick;    /* the processor time when the clock first ticked on it */
    int64_t sampling_time; /* of looking for a loop */
    uint32_t sample_count;
    uint32_t slow_call_count; /* of those that came as a signal */
} Effort;

typedef struct {
    _Alignas(64) char vector_registers[4096];
    Test test;
    Effort effort;
    uint64_t states[REMEMBERED_STATES];              /* hashes; see loops.c */
    void (*end_test)(RtsJobState state, int status); /* and start the next */
    uint32_t test_count;
    uint32_t stub_count;

    uint64_t copied_size;
    char *copies[RTS_MOST_REGIONS];
    unsigned char *saved_pages[RTS_MOST_REGIONS];
    long fault_count; /* the spans hold while no further page comes into use */
    uint32_t span_count;
    Span spans[MOST_SPANS];

    long first_break, real_break;
    long heap_key;
    bool is_heap_open, needs_closed_heap;
    uint64_t malloc_key;
    size_t used_heap_pages;
    Mapping mappings[MOST_MAPPINGS];
    uint32_t shadow_count;
    Mapping shadows[MOST_SHADOWS];
    dev_t plain_device;
    struct stat output_status[STREAM_COUNT - 1];
    uint32_t output_sizes[STREAM_COUNT - 1];
    uint32_t moved_trace_size;
    SignalAction first_actions[SIGNAL_COUNT], actions[SIGNAL_COUNT];
} Process;

#define PROCESS ((Process *)(SERVER + 1))
#define TEST (&PROCESS->test)
#define EFFORT (&PROCESS->effort)

static inline long page_end(long address)
{
    return (address + PAGE_BYTES - 1) & -PAGE_BYTES;
}

static inline RtsJob *current_job(void)
{
    return &MAILBOX->jobs[MAILBOX->done_count];
}

static inline _Noreturn void conclude(RtsJobState state, int status)
{
    PROCESS->end_test(state, status);
    __builtin_unreachable();
}

static inline long pass_on(const SystemCall *call)
{
    const long *a = call->arguments;
    return call_kernel(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* Declines the running test, and so does not return, unless the condition holds. */
static inline void require(bool condition)
{
    if (!condition)
        conclude(RTS_JOB_DECLINED, 0);
}

static inline bool is_opened(long file)
{
    return (unsigned)file < RTS_FD_FIRST && (TEST->open_files >> (unsigned)file & 1);
}

/* snapshot.c. Restoring tells whether the test, which getrusage knows as `user`, brought further pages into use. */
void take_snapshot(void);
bool restore_snapshot(int user);

/* Adds new anonymous memory to the snapshot, if there is room. */
bool add_to_snapshot(const Mapping *mapping);

/* calls.c */
void forbid_calls(void);
long stand_in(const SystemCall *call);
void close_files(void);

/* streams.c */
void take_over_streams(void);
long call_on_stream(const SystemCall *call, int file);

/* memory.c */
void take_over_heap(void);
long call_on_memory(const SystemCall *call);
void undo_memory_calls(bool has_new_pages);

/* Before and after each test. The latter tells whether it may have reached a heap that it had not asked for. */
void prepare_heap(void);
bool must_start_over(void);

/* The running test's, which a signal handler may then read too. */
RtsRegion reach_heap(void);

/* loops.c. Whether the test, which has taken a step since the last call, was in this very state at an earlier one. */
bool has_state_recurred(const ucontext_t *context);

/* shortcuts.c. `registers` are those of a test that the kernel stopped at a system call. */
void prepare_shortcuts(void);
void redirect_call(greg_t *registers, long number);
