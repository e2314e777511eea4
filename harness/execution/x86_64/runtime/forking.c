/*
 * Tests in children of the server. Most of a fork's cost is in copying page tables, faulting pages in, and tearing all
 * down. So, where it may, a child borrows the server's memory instead, and has all else of its own. Afterwards its heap
 * and mappings are removed, the kernel's list of mappings must read as it did before, and the snapshot is put back.
 */
#include "harness/execution/x86_64/runtime/in_process.h"

#include <linux/sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define BATCH_CALL KERNEL
#include "harness/execution/processes/runtime/batch.h"

/* Initialised variables are copied back whole, so with more than this a real fork is faster. */
enum { MOST_DATA_BYTES = 1 << 20 };

/* The server has no more use for the descriptor of the supervisor's executable. */
enum { MAPS_FILE = RTS_FD_SUPERVISOR };

/* False if the list is too long. */
static bool read_maps(Maps *maps)
{
    long size = 0;
    for (maps->size = 0;
         (size = KERNEL(pread64, MAPS_FILE, maps->text + maps->size, sizeof maps->text - maps->size, maps->size)) > 0;)
        maps->size += (size_t)size;
    return size == 0 && maps->size < sizeof maps->text;
}

static bool are_maps_as_before(void)
{
    Maps maps = {0};
    if (!read_maps(&maps) || maps.size != SERVER->maps.size)
        return false;
    for (size_t i = 0; i < maps.size; i++)
        if (maps.text[i] != SERVER->maps.text[i])
            return false;
    return true;
}

/* Moves past the sign that ends the number. */
static uint64_t read_address(const char **text)
{
    uint64_t address = 0;
    for (char digit; (digit = *(*text)++) >= '0';)
        address = address * 16 + (uint64_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
    return address;
}

static void unmap_gaps(void)
{
    uint64_t gap = 0;
    for (const char *line = SERVER->maps.text; line < SERVER->maps.text + SERVER->maps.size;) {
        const uint64_t start = read_address(&line);
        if (start > gap)
            KERNEL(munmap, gap, start - gap);
        gap = read_address(&line);
        while (*line++ != '\n')
            continue;
    }
}

static void take_back_memory(void)
{
    KERNEL(brk, PROCESS->first_break);
    if (!are_maps_as_before()) {
        unmap_gaps();
        if (!are_maps_as_before())
            give_up();
    }
    restore_snapshot(RUSAGE_CHILDREN);
}

static bool is_worth_restoring(void)
{
    uint64_t data_size = 0;
    for (const RtsRegion *region = SERVER->regions; region < SERVER->regions + SERVER->region_count; region++) {
        if (find_used_pages(region) == NULL)
            return false;
        data_size += region->is_file ? region->end - region->start : 0;
    }
    return data_size <= MOST_DATA_BYTES;
}

static bool prepare_to_lend(void)
{
    if (MAILBOX->entry.may_hide_changes || !is_worth_restoring())
        return false;
    const long file = KERNEL(open, "/proc/self/maps", O_RDONLY);
    const bool is_open = KERNEL(dup2, file, MAPS_FILE) == MAPS_FILE;
    KERNEL(close, file);
    PROCESS->first_break = KERNEL(brk, 0);
    take_snapshot();
    return is_open && read_maps(&SERVER->maps);
}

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
