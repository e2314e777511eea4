/*
 * Tests in the server's own process. Every test ends in a signal handler: on a crash, on a tick of the clock, or on a
 * system call that the filter stopped, exit among them. The handler never returns to it, but puts everything back and
 * enters the next.
 */
#include "harness/execution/runtime/server.h"

#include <cpuid.h>
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>

enum {
    TICK_MICROSECONDS = 1000,
    VECTOR_STATE = 0xe7, /* x87, SSE, AVX and AVX-512, with their rounding modes */
    HAS_RESTORER = 0x04000000,
};

static RtsJob *current_job(void)
{
    return &MAILBOX->jobs[MAILBOX->done_count];
}

static void set_clock(long microseconds)
{
    const struct itimerval clock = {{0, microseconds}, {0, microseconds}};
    KERNEL(setitimer, ITIMER_REAL, &clock);
}

static bool has_room(void)
{
    return SERVER->output_size + 2 * RTS_PIPE_BYTES <= RTS_OUTPUT_BYTES;
}

static _Noreturn void start_next(void)
{
    for (;; MAILBOX->done_count++) {
        if (MAILBOX->done_count >= MAILBOX->job_count || !has_room()) {
            set_clock(0);
            ring_and_wait();
            SERVER->output_size = 0;
            set_clock(TICK_MICROSECONDS);
        }
        if (open_input(current_job()) == 0)
            break;
    }
    KERNEL(dup2, RTS_FD_STDOUT, 1);
    KERNEL(dup2, RTS_FD_STDERR, 2);
    SERVER->first_tick = 0;
    __asm__ volatile("xrstor64 %0" : : "m"(SERVER->vector_registers), "a"(VECTOR_STATE), "d"(0));
    enter(current_job());
}

static uint32_t take_output(int file)
{
    const long size = KERNEL(read, file, MAILBOX->output + SERVER->output_size, RTS_PIPE_BYTES);
    SERVER->output_size += size > 0 ? (uint32_t)size : 0;
    return size > 0 ? (uint32_t)size : 0;
}

static _Noreturn void conclude(RtsJobState state, int status)
{
    RtsJob *job = current_job();
    job->state = state;
    job->status = status;
    job->output_sizes[0] = take_output(RTS_FD_STDOUT_READ);
    job->output_sizes[1] = take_output(RTS_FD_STDERR_READ);
    undo_calls();
    restore_snapshot(++SERVER->test_count % RTS_MOST_JOBS == 0);
    MAILBOX->done_count++;
    start_next();
}

static void on_call(int number, siginfo_t *about, void *context)
{
    (void)number;
    greg_t *r = ((ucontext_t *)context)->uc_mcontext.gregs;
    const long arguments[] = {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8], r[REG_R9]};
    if (about->si_syscall == SYS_exit_group)
        conclude(RTS_JOB_ENDED, (int)(arguments[0] & 0xff) << 8);
    long result = 0;
    if (!stand_in(about->si_syscall, arguments, &result))
        conclude(RTS_JOB_DECLINED, 0);
    r[REG_RAX] = result;
}

static bool is_in_server(const ucontext_t *context)
{
    return (uint64_t)context->uc_mcontext.gregs[REG_RIP] - RTS_SERVER_ADDRESS < RTS_SERVER_CODE_BYTES;
}

static void on_crash(int number, siginfo_t *about, void *context)
{
    if (is_in_server(context))
        give_up();
    const bool reads_clock = (uint64_t)about->si_addr - SERVER->clock_code.start < SERVER->clock_code.size;
    conclude(reads_clock ? RTS_JOB_DECLINED : RTS_JOB_CRASHED, number);
}

static void on_tick(int number, siginfo_t *about, void *context)
{
    (void)number, (void)about;
    if (is_in_server(context))
        return;
    /* It was waiting, most likely for room in a pipe that nobody reads before it ends. */
    if (((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] == -EINTR)
        conclude(RTS_JOB_DECLINED, 0);
    struct timespec time = {0};
    KERNEL(clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
    const int64_t now = time.tv_sec * 1000000000 + time.tv_nsec;
    if (SERVER->first_tick == 0)
        SERVER->first_tick = now;
    if (now - SERVER->first_tick > current_job()->cpu_limit)
        conclude(RTS_JOB_LATE, 0);
}

__attribute__((naked)) static void return_from_handler(void)
{
    __asm__("mov $15, %eax\n syscall"); /* rt_sigreturn */
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    const SignalAction action = {(uint64_t)handler, SA_SIGINFO | SA_ONSTACK | SA_NODEFER | HAS_RESTORER,
                                 (uint64_t)return_from_handler, 0};
    if (KERNEL(rt_sigaction, number, &action, 0, sizeof action.mask) != 0)
        give_up();
}

static void handle_signals(void)
{
    for (int number = 1; number <= SIGNAL_COUNT; number++)
        KERNEL(rt_sigaction, number, 0, &SERVER->first_actions[number - 1], sizeof(uint64_t));
    const stack_t stack = {.ss_sp = SERVER + 1, .ss_size = RTS_SERVER_STATE_BYTES - sizeof(Server)};
    if (KERNEL(sigaltstack, &stack) != 0)
        give_up();
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        handle(crashes[i], on_crash);
    handle(SIGSYS, on_call);
    handle(SIGALRM, on_tick);
}

/* The clock is read without a system call, by code that the kernel lends to every process. */
static void hide_clock(void)
{
    const RtsRegion *code = &MAILBOX->entry.clock_code;
    SERVER->clock_code = (Mapping){code->start, code->end - code->start};
    if (KERNEL(mprotect, code->start, code->end - code->start, PROT_READ) != 0)
        give_up();
}

void serve_in_process(void)
{
    unsigned a, b, features, d;
    __cpuid(1, a, b, features, d);
    if (!(features & bit_OSXSAVE))
        give_up();
    __asm__ volatile("xsave64 %0" : "+m"(SERVER->vector_registers) : "a"(VECTOR_STATE), "d"(0));
    KERNEL(prctl, PR_SET_THP_DISABLE, 1);
    take_snapshot();
    handle_signals();
    hide_clock();
    install_filter();
    undo_calls();
    MAILBOX->job_count = 0;
    start_next();
}
