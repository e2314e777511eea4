#include "harness/execution/x86_64/runtime/server.h"

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    void *next = to;
    __asm__ volatile("rep movsb" : "+D"(next), "+S"(from), "+c"(size) : : "memory");
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    void *next = to;
    __asm__ volatile("rep stosb" : "+D"(next), "+c"(size) : "a"(byte) : "memory");
    return to;
}

void give_up(void)
{
    for (;;)
        KERNEL(exit_group, 1);
}

void ring_and_wait(void)
{
    char byte = 0;
    if (KERNEL(write, RTS_FD_BELL, &byte, 1) != 1 || KERNEL(read, RTS_FD_BELL, &byte, 1) != 1)
        give_up();
}

const unsigned char *find_used_pages(const RtsRegion *region)
{
    const size_t count = (region->end - region->start) / PAGE_BYTES;
    if (count > MOST_REGION_PAGES)
        return NULL;
    if (region->is_file)
        return memset(SERVER->used_pages, 1, count);
    if (KERNEL(mincore, region->start, region->end - region->start, SERVER->used_pages) != 0)
        give_up();
    return SERVER->used_pages;
}

uint64_t environment_address(uint64_t argument_count)
{
    return SERVER->registers.rsp + (argument_count + 2) * sizeof(uint64_t);
}

/* Lays out argc, argv and the first variables as the kernel would have. */
static void write_frame(const RtsJob *job)
{
    uint64_t *slot = (uint64_t *)SERVER->registers.rsp;
    char *word = memcpy((char *)slot[1], MAILBOX->text + job->words, job->word_bytes);
    *slot++ = job->argument_count;
    for (uint32_t i = 0; i < job->word_count; i++) {
        *slot++ = (uint64_t)word;
        if (i + 1 == job->argument_count)
            *slot++ = 0;
        while (i + 1 < job->word_count && *word++ != '\0')
            continue;
    }
    for (uint32_t i = 0; i < SERVER->patch_count; i++)
        *SERVER->patches[i] = environment_address(job->argument_count);
}

/* The dynamic loader jumps through r12 too. */
void enter(const RtsJob *job)
{
    write_frame(job);
    register const RtsRegisters *registers __asm__("r15") = &SERVER->registers;
    __asm__ volatile("mov (%%r15), %%r12\n mov 8(%%r15), %%rsp\n mov 16(%%r15), %%rax\n mov 24(%%r15), %%rbx\n"
                     "mov 32(%%r15), %%rcx\n mov 40(%%r15), %%rdx\n mov 48(%%r15), %%rsi\n mov 56(%%r15), %%rdi\n"
                     "mov 64(%%r15), %%rbp\n mov 72(%%r15), %%r8\n mov 80(%%r15), %%r9\n mov 88(%%r15), %%r10\n"
                     "mov 96(%%r15), %%r11\n mov 104(%%r15), %%r13\n mov 112(%%r15), %%r14\n mov 120(%%r15), %%r15\n"
                     "jmp *%%r12"
                     :
                     : "r"(registers)
                     : "memory");
    __builtin_unreachable();
}
