/*
 * A copy of all the subject's writable memory at its entry point: its own variables, and those of the C library and the
 * loader, so stdio's buffers, errno, rand, strtok, getopt, exit handlers and thread-local storage; and the stack, with
 * what the loader left below its top. Only the pages that are in use are copied back.
 */
#include "harness/execution/x86_64/runtime/in_process.h"

#include <sys/mman.h>
#include <sys/resource.h>

#define COPIES_ADDRESS (RTS_SERVER_ADDRESS + (1UL << 32))

/* Pages that earlier tests brought into use are given back, so that later ones do not pay for them. */
enum { MOST_KEPT_BYTES = 2 << 20, TESTS_BETWEEN_SHRINKING = 256 };

static size_t page_count(const RtsRegion *region)
{
    return (region->end - region->start) / PAGE_BYTES;
}

/* Copies the pages that are used, and adds them to the spans. Returns their size. */
static size_t copy_pages(char *to, const char *from, const unsigned char *used, size_t count)
{
    size_t copied = 0;
    for (size_t page = 0; page < count;) {
        uint64_t eight;
        __builtin_memcpy(&eight, used + page, sizeof eight);
        size_t run = 0;
        while (page + run < count && used[page + run])
            run++;
        if (run > 0) {
            const Span span = {to + page * PAGE_BYTES, from + page * PAGE_BYTES, run * PAGE_BYTES};
            memcpy(span.to, span.from, span.size);
            PROCESS->spans[PROCESS->span_count++ % MOST_SPANS] = span;
            copied += span.size;
        }
        page += eight == 0 ? sizeof eight : run + 1;
    }
    return copied;
}

/* The kernel would grow it on demand, behind our back. */
static void grow_stack(RtsRegion *stack)
{
    if (SERVER->registers.rsp < stack->start)
        give_up();
    stack->start = stack->end - RTS_STACK_BYTES;
    (void)*(volatile char *)stack->start;
}

static void save_region(uint32_t index)
{
    const RtsRegion *region = &SERVER->regions[index];
    const unsigned char *used = find_used_pages(region);
    const size_t count = page_count(region), size = (count + count / PAGE_BYTES + 2) * PAGE_BYTES;
    char *copy = (char *)COPIES_ADDRESS + PROCESS->copied_size;
    const long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (used == NULL || KERNEL(mmap, copy, size, PROT_READ | PROT_WRITE, flags, -1) != (long)copy)
        give_up();
    PROCESS->copied_size += size;
    PROCESS->copies[index] = copy;
    PROCESS->saved_pages[index] = memcpy(copy + count * PAGE_BYTES, used, count);
    copy_pages(copy, (const char *)region->start, used, count);
    PROCESS->fault_count = -1;
}

void take_snapshot(void)
{
    grow_stack(&SERVER->regions[SERVER->region_count - 1]);
    for (uint32_t i = 0; i < SERVER->region_count; i++)
        save_region(i);
}

bool add_to_snapshot(const Mapping *mapping)
{
    const RtsRegion region = {(uint64_t)mapping->start, (uint64_t)page_end(mapping->start + mapping->size), false};
    if (SERVER->region_count == RTS_MOST_REGIONS || page_count(&region) > MOST_REGION_PAGES)
        return false;
    SERVER->regions[SERVER->region_count] = region;
    save_region(SERVER->region_count++);
    return true;
}

/* A page that was saved counts even if the test gave it up, as by shrinking a heap that a constructor began. */
static const unsigned char *find_due_pages(uint32_t index)
{
    find_used_pages(&SERVER->regions[index]);
    for (size_t page = 0; page < page_count(&SERVER->regions[index]); page += sizeof(uint64_t)) {
        uint64_t used, saved;
        __builtin_memcpy(&used, SERVER->used_pages + page, sizeof used);
        __builtin_memcpy(&saved, PROCESS->saved_pages[index] + page, sizeof saved);
        used |= saved;
        __builtin_memcpy(SERVER->used_pages + page, &used, sizeof used);
    }
    return SERVER->used_pages;
}

static void restore_region(uint32_t index, bool shrinks)
{
    const RtsRegion *region = &SERVER->regions[index];
    char *memory = (char *)region->start;
    const size_t count = page_count(region);
    const uint32_t span_count = PROCESS->span_count;
    const size_t copied = copy_pages(memory, PROCESS->copies[index], find_due_pages(index), count);
    if (!region->is_file && copied > (shrinks ? MOST_KEPT_BYTES / 16 : MOST_KEPT_BYTES)) {
        KERNEL(madvise, memory, count * PAGE_BYTES, MADV_DONTNEED);
        PROCESS->span_count = span_count;
        copy_pages(memory, PROCESS->copies[index], PROCESS->saved_pages[index], count);
        PROCESS->fault_count = -1;
    }
}

static long count_faults(int user)
{
    struct rusage usage = {0};
    KERNEL(getrusage, user, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

bool restore_snapshot(int user)
{
    const bool shrinks = ++PROCESS->test_count % TESTS_BETWEEN_SHRINKING == 0;
    const long fault_count = count_faults(user);
    if (fault_count == PROCESS->fault_count && PROCESS->span_count <= MOST_SPANS && !shrinks) {
        for (const Span *span = PROCESS->spans; span < PROCESS->spans + PROCESS->span_count; span++)
            memcpy(span->to, span->from, span->size);
        return false;
    }
    PROCESS->fault_count = fault_count;
    PROCESS->span_count = 0;
    for (uint32_t i = 0; i < SERVER->region_count; i++)
        restore_region(i, shrinks);
    return true;
}
