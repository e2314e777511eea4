/* Tests in children of the server. A child gets a copy of the server's memory or, where it may, a loan (lending.c). */
#include "harness/execution/runtime/server.h"

#include <linux/sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "harness/execution/runtime/batch.h"

/* Well below the server's own frames, which a borrower must leave alone. */
#define CHILD_STACK (RTS_SERVER_STACK - 0x10000)

typedef struct {
    const RtsJob *job;
    bool borrows;
    long id_address, robust_list, robust_list_size; /* what the C library told the kernel about its thread */
} Child;

static _Noreturn void become_test(const Child *child)
{
    KERNEL(set_robust_list, child->robust_list, child->robust_list_size);
    KERNEL(setpgid, 0, 0);
    if (KERNEL(close_range, RTS_FD_BELL, RTS_FD_END) != 0)
        for (int file = RTS_FD_BELL; file < RTS_FD_END; file++)
            KERNEL(close, file);
    enter(child->job);
}

static long start(const Child *child)
{
    const long flags = SIGCHLD | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | (child->borrows ? CLONE_VM : 0);
    register long id_address __asm__("r10") = child->id_address;
    long process = SYS_clone;
    __asm__ volatile("syscall\n test %%rax, %%rax\n jnz 1f\n mov %%rdx, %%rdi\n call *%%rbx\n 1:"
                     : "+a"(process)
                     : "D"(flags), "S"(CHILD_STACK), "d"(child), "r"(id_address), "b"(become_test)
                     : "rcx", "r11", "memory", "cc");
    return process;
}

static void run_forked(RtsJob *job, Child *child)
{
    KERNEL(close, 0);
    if (KERNEL(chdir, MAILBOX->folder) != 0 || KERNEL(open, MAILBOX->text + job->input, O_RDONLY) != 0)
        give_up();
    child->job = job;
    const long process = start(child);
    int status = 0;
    if (process < 0 || KERNEL(wait4, process, &status) != process)
        give_up();
    job->state = RTS_JOB_ENDED;
    job->status = status;
    job->left_children = KERNEL(wait4, -1, 0, WNOHANG) >= 0;
    if (child->borrows && !job->left_children)
        take_back_memory();
}

void serve_by_forking(void)
{
    Child child = {0};
    if (KERNEL(prctl, PR_GET_TID_ADDRESS, &child.id_address) != 0 || KERNEL(prctl, PR_SET_CHILD_SUBREAPER, 1) != 0)
        give_up();
    KERNEL(get_robust_list, 0, &child.robust_list, &child.robust_list_size);
    child.borrows = prepare_to_lend();
    for (;;) {
        ring_and_wait();
        uint32_t turn = 0;
        do
            run_forked(&MAILBOX->jobs[turn], &child);
        while (pass_turn(MAILBOX, turn++));
    }
}
