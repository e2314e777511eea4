/*
 * Tests in the server's own process. A test ends when it exits or makes a system call that the server cannot stand in
 * for (calls.c), when it crashes, or when a tick of the clock finds it out of time or in a loop (loops.c). The server
 * then puts everything back and enters the next.
 */
#include "harness/execution/x86_64/runtime/in_process.h"

#include <cpuid.h>
#include <linux/audit.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

enum {
    TICK_MICROSECONDS = 1000,
    QUICK_TICK_MICROSECONDS = 100, /* after each of the first samples of a test's state */
    QUICK_SAMPLES = 200,
    SAMPLING_SHARE = 4,      /* sampling takes at most this part of the time that the test itself has taken */
    MOST_SLOW_CALLS = 10000, /* with more, a test would be notably slower than in a process of its own */
    SINGLE_STEP = 0x100,     /* the flag that traps after the next instruction */
    VECTOR_STATE = 0xe7,     /* x87, SSE, AVX and AVX-512, with their rounding modes */
    HAS_RESTORER = 0x04000000,
};

_Static_assert(sizeof(Server) + sizeof(Process) < RTS_SERVER_STATE_BYTES / 2, "the rest is the stack");

static bool has_room(void)
{
    const uint32_t most = RTS_OUTPUT_BYTES - RTS_JOB_OUTPUT_BYTES;
    return PROCESS->output_sizes[0] <= most && PROCESS->output_sizes[1] <= most;
}

/* Makes way for the next test's trace, if there is room. */
static bool move_trace(RtsJob *job)
{
    const RtsTraceShape *shape = &MAILBOX->trace_shape;
    char *trace = (char *)RTS_TRACE_ADDRESS;
    const uint64_t count = shape->item_size > 0 ? *(const uint32_t *)(void *)(trace + shape->count_offset) : 0;
    const uint64_t size = shape->head_size + count * shape->item_size;
    if (size > shape->size || size > RTS_MOVED_TRACE_BYTES - PROCESS->moved_trace_size)
        return false;
    memcpy(MAILBOX->traces + PROCESS->moved_trace_size, trace, size);
    memset(trace, 0, size);
    job->trace_size = (uint32_t)size;
    PROCESS->moved_trace_size += job->trace_size;
    return true;
}

static _Noreturn void start_next(bool goes_on)
{
    if (!goes_on) {
        ring_and_wait();
        PROCESS->output_sizes[0] = PROCESS->output_sizes[1] = PROCESS->moved_trace_size = 0;
    }
    *TEST = (Test){.is_running = true};
    *EFFORT = (Effort){0};
    if (current_job()->control.mutant != 0)
        *(RtsControl *)RTS_TRACE_ADDRESS = current_job()->control;
    prepare_heap();
    __asm__ volatile("xrstor64 %0" : : "m"(PROCESS->vector_registers), "a"(VECTOR_STATE), "d"(0));
    enter(current_job());
}

static void end_test(RtsJobState state, int status)
{
    if (!TEST->is_running)
        give_up();
    TEST->is_running = false;
    current_job()->state = state;
    current_job()->status = status;
    close_files();
    undo_memory_calls(restore_snapshot(RUSAGE_THREAD));
    if (must_start_over()) {
        for (int stream = 0; stream < 2; stream++) {
            PROCESS->output_sizes[stream] -= current_job()->output_sizes[stream];
            current_job()->output_sizes[stream] = 0;
        }
        memset((char *)RTS_TRACE_ADDRESS, 0, MAILBOX->trace_shape.head_size);
        start_next(true);
    }
    const bool keeps_trace = state == RTS_JOB_ENDED || current_job()->control.mutant != 0;
    const bool goes_on = MAILBOX->done_count + 1 < MAILBOX->job_count && has_room() &&
                         (!MAILBOX->entry.is_probed || (keeps_trace && move_trace(current_job())));
    MAILBOX->done_count++;
    start_next(goes_on);
}

static bool is_within(const RtsRegion *region, const void *address)
{
    return (uint64_t)address - region->start < region->end - region->start;
}

/* A library that the server opened for the loader would count as read. */
static void on_call(int number, siginfo_t *about, void *context)
{
    (void)number;
    require(about->si_arch == AUDIT_ARCH_X86_64 && EFFORT->slow_call_count++ < MOST_SLOW_CALLS);
    require(!is_within(&MAILBOX->entry.loader_code, about->si_call_addr));
    redirect_call(((ucontext_t *)context)->uc_mcontext.gregs, about->si_syscall);
}

static bool is_in_server(const ucontext_t *context)
{
    return (uint64_t)context->uc_mcontext.gregs[REG_RIP] - RTS_SERVER_ADDRESS < RTS_SERVER_CODE_BYTES;
}

/* The server itself trips only over a bad pointer in a system call, which the kernel would merely refuse. */
static void on_crash(int number, siginfo_t *about, void *context)
{
    require(!is_in_server(context) && !is_within(&MAILBOX->entry.clock_code, about->si_addr));
    require(!(TEST->handled_signals >> (number - 1) & 1));
    conclude(RTS_JOB_CRASHED, number);
}

static int64_t processor_time(void)
{
    struct timespec time = {0};
    KERNEL(clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void set_clock(long first_tick)
{
    const struct itimerval clock = {{0, TICK_MICROSECONDS}, {0, first_tick}};
    KERNEL(setitimer, ITIMER_REAL, &clock);
}

/* Two ticks may find a test in one state because it did not run between them, so it is sampled only after a step. */
static void on_tick(int number, siginfo_t *about, void *context)
{
    (void)number, (void)about;
    if (is_in_server(context))
        return;
    const int64_t now = processor_time();
    if (EFFORT->first_tick == 0)
        EFFORT->first_tick = now;
    const int64_t own_time = now - EFFORT->first_tick - EFFORT->sampling_time;
    if (own_time > current_job()->cpu_limit)
        conclude(RTS_JOB_TIMED_OUT, 0);
    const bool is_due = own_time > EFFORT->sampling_time * (EFFORT->sample_count < QUICK_SAMPLES ? 1 : SAMPLING_SHARE);
    if (is_due && !MAILBOX->entry.is_probed)
        ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] |= SINGLE_STEP;
}

static void on_step(int number, siginfo_t *about, void *context)
{
    if (about->si_code != TRAP_TRACE)
        on_crash(number, about, context);
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~SINGLE_STEP;
    if (is_in_server(context))
        return;
    const int64_t start = processor_time();
    if (has_state_recurred(context))
        conclude(RTS_JOB_TIMED_OUT, 0);
    EFFORT->sampling_time += processor_time() - start;
    if (EFFORT->sample_count++ < QUICK_SAMPLES)
        set_clock(QUICK_TICK_MICROSECONDS);
}

__attribute__((naked)) static void return_from_handler(void)
{
    __asm__("mov $15, %eax\n syscall"); /* rt_sigreturn */
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    const SignalAction action = {(uint64_t)handler, SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART | HAS_RESTORER,
                                 (uint64_t)return_from_handler, 0};
    if (KERNEL(rt_sigaction, number, &action, 0, sizeof action.mask) != 0)
        give_up();
}

static void handle_signals(void)
{
    for (int number = 1; number <= SIGNAL_COUNT; number++)
        KERNEL(rt_sigaction, number, 0, &PROCESS->first_actions[number - 1], sizeof(uint64_t));
    const stack_t stack = {.ss_sp = PROCESS + 1, .ss_size = RTS_SERVER_STACK - (size_t)(PROCESS + 1)};
    if (KERNEL(sigaltstack, &stack) != 0)
        give_up();
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        handle(crashes[i], on_crash);
    handle(SIGTRAP, on_step);
    handle(SIGSYS, on_call);
    handle(SIGALRM, on_tick);
    set_clock(TICK_MICROSECONDS);
}

/* The clock is read without a system call, by an instruction or by code that the kernel lends to every process. */
static void hide_clock(void)
{
    const RtsRegion *code = &MAILBOX->entry.clock_code;
    if (KERNEL(mprotect, code->start, code->end - code->start, PROT_READ) != 0 ||
        KERNEL(prctl, PR_SET_TSC, PR_TSC_SIGSEGV) != 0)
        give_up();
}

void serve_in_process(void)
{
    unsigned a, b, features, d;
    __cpuid(1, a, b, features, d);
    if (!(features & bit_OSXSAVE))
        give_up();
    __asm__ volatile("xsave64 %0" : "+m"(PROCESS->vector_registers) : "a"(VECTOR_STATE), "d"(0));
    KERNEL(prctl, PR_SET_THP_DISABLE, 1);
    PROCESS->end_test = end_test;
    take_snapshot();
    handle_signals();
    hide_clock();
    take_over_streams();
    take_over_heap();
    prepare_shortcuts();
    forbid_calls();
    start_next(false);
}
