/*
 * A system call that reaches the server as a signal costs as much as a small test. So the first time, the place that
 * made it is rewritten to jump here, if it has one of the forms that the C library uses. All others stay signals.
 */
#include "harness/execution/x86_64/runtime/in_process.h"

#include <sys/mman.h>

/* A jump reaches 2 GB. This is in the gap that the kernel leaves between the libraries and the stack. */
#define STUBS_ADDRESS 0x7ffffb000000L

enum { JUMP_BYTES = 5, SYSCALL_BYTES = 2, STUB_BYTES = 64, STUB_CALL_BYTES = 20, JUMP = 0xe9, SET_EAX = 0xb8 };

#define TEXT(value) #value
#define TEXT_OF(macro) TEXT(macro)

/* Like the instruction, this takes rcx as the place to go on at, spoils r11, and leaves the caller's stack alone. */
__attribute__((naked)) static void take_call(void)
{
    __asm__("mov %rsp, %r11\n movabs $" TEXT_OF(
        RTS_SERVER_STACK) ", %rsp\n"
                          "push %r11\n pushfq\n push %rcx\n"
                          "push %r9\n push %r8\n push %r10\n push %rdx\n push %rsi\n push %rdi\n push %rax\n"
                          "mov %rsp, %rdi\n call stand_in\n pop %r11\n"
                          "pop %rdi\n pop %rsi\n pop %rdx\n pop %r10\n pop %r8\n pop %r9\n"
                          "pop %rcx\n mov (%rsp), %r11\n popfq\n pop %rsp\n jmp *%rcx");
}

static unsigned char *put(unsigned char *code, const void *bytes, size_t size)
{
    return (unsigned char *)memcpy(code, bytes, size) + size;
}

static void put_jump(unsigned char *code, const unsigned char *target)
{
    const int32_t distance = (int32_t)(target - (code + JUMP_BYTES));
    *code = JUMP;
    put(code + 1, &distance, sizeof distance);
}

static bool starts_with(const unsigned char *code, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (code[i] != (unsigned char)bytes[i])
            return false;
    return true;
}

static void protect(const unsigned char *code, int rights)
{
    if (KERNEL(mprotect, (long)code & -PAGE_BYTES, PAGE_BYTES, rights) != 0)
        give_up();
}

/* Moves the instructions `before` and `after` bytes around a system call into a stub, with a call of ours between. */
static void divert(unsigned char *call, size_t before, size_t after)
{
    unsigned char *stub = (unsigned char *)STUBS_ADDRESS + PROCESS->stub_count++ * STUB_BYTES;
    const uint64_t target = (uint64_t)take_call;
    protect(stub, PROT_READ | PROT_WRITE);
    unsigned char *next = put(stub, call - before, before);
    next = put(next, "\x48\x8d\x0d\x0d\x00\x00\x00\x49\xbb", 9); /* lea 13(%rip), %rcx; movabs $target, %r11 */
    next = put(next, &target, sizeof target);
    next = put(next, "\x41\xff\xe3", 3); /* jmp *%r11 */
    next = put(next, call + SYSCALL_BYTES, after);
    put_jump(next, call + SYSCALL_BYTES + after);
    protect(stub, PROT_READ | PROT_EXEC);
    protect(call, PROT_READ | PROT_WRITE);
    put_jump(call - before, stub);
    protect(call, PROT_READ | PROT_EXEC);
}

static bool is_library_code(const unsigned char *call)
{
    const RtsRegion *code = &MAILBOX->entry.library_code;
    const uint64_t address = (uint64_t)call, offset = address % PAGE_BYTES;
    return address >= code->start && address < code->end && STUBS_ADDRESS - address < INT32_MAX / 2 &&
           offset >= JUMP_BYTES && offset < PAGE_BYTES - 2 * JUMP_BYTES;
}

/* Both pointers are where the test goes on after the system call that it has just made. */
static unsigned char *make_shortcut(unsigned char *next, long number)
{
    unsigned char *call = next - SYSCALL_BYTES;
    if (PROCESS->stub_count >= PAGE_BYTES / STUB_BYTES || !is_library_code(call))
        return next;
    const char set_number[] = {(char)SET_EAX, (char)number, (char)(number >> 8), 0, 0};
    const char check[] = "\x48\x3d\x00\xf0\xff\xff"; /* cmp $-4096, %rax */
    if (starts_with(call - JUMP_BYTES, set_number, JUMP_BYTES)) {
        divert(call, JUMP_BYTES, 0);
    } else if (starts_with(next, check, sizeof check - 1)) {
        next = (unsigned char *)STUBS_ADDRESS + PROCESS->stub_count * STUB_BYTES + STUB_CALL_BYTES;
        divert(call, 0, sizeof check - 1);
    }
    return next;
}

/* Every test of a probed build asks for its trace, which is there. So the call gives way to its result, which is 0. */
static bool answer_for_good(unsigned char *next)
{
    const unsigned char question[] = {RTS_TRACE_QUESTION};
    if (!MAILBOX->entry.is_probed || (uint64_t)next % PAGE_BYTES < sizeof question ||
        !starts_with(next - sizeof question, (const char *)question, sizeof question))
        return false;
    bool is_writable = false; /* the filter of cases makes some code so */
    for (const RtsRegion *region = SERVER->regions; region < SERVER->regions + SERVER->region_count; region++)
        is_writable |= (uint64_t)next - region->start < region->end - region->start;
    if (is_writable)
        return true; /* the snapshot would undo a change */
    protect(next, PROT_READ | PROT_WRITE);
    put(next - SYSCALL_BYTES, "\x31\xc0", SYSCALL_BYTES); /* xor %eax, %eax */
    protect(next, PROT_READ | PROT_EXEC);
    return true;
}

void redirect_call(greg_t *registers, long number)
{
    if (answer_for_good((unsigned char *)registers[REG_RIP])) {
        registers[REG_RAX] = 0;
        return;
    }
    registers[REG_RCX] = (greg_t)make_shortcut((unsigned char *)registers[REG_RIP], number);
    registers[REG_RAX] = number;
    registers[REG_RIP] = (greg_t)take_call;
}

void prepare_shortcuts(void)
{
    if (KERNEL(mmap, STUBS_ADDRESS, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1) != STUBS_ADDRESS)
        PROCESS->stub_count = PAGE_BYTES / STUB_BYTES;
}
