/*
 * A copy of all the subject's writable memory at its entry point: its own variables, and those of the C library and the
 * loader, so stdio's buffers, errno, rand, strtok, getopt, exit handlers and thread-local storage; and the stack, with
 * what the loader left below its top. Of a large region, only the pages that are in use are copied back.
 */
#include "harness/execution/runtime/server.h"

#include <sys/mman.h>

#define COPIES_ADDRESS (RTS_SERVER_ADDRESS + (1UL << 32))

/* In pages. Asking the kernel about a small region takes longer than copying it. */
enum { SMALL_REGION = 16, MOST_KEPT = 512 };

static size_t page_count(const RtsRegion *region)
{
    return (region->end - region->start) / PAGE_BYTES;
}

/* A byte for each page, which is 0 if that is still untouched and so all zero. NULL for too large a region. */
const unsigned char *find_used_pages(const RtsRegion *region)
{
    const size_t count = page_count(region);
    if (count > MOST_REGION_PAGES)
        return NULL;
    if (region->is_file || count <= SMALL_REGION)
        return memset(SERVER->used_pages, 1, count);
    if (KERNEL(mincore, region->start, region->end - region->start, SERVER->used_pages) != 0)
        give_up();
    return SERVER->used_pages;
}

static size_t copy_pages(char *to, const char *from, const unsigned char *used, size_t count)
{
    size_t copied = 0;
    for (size_t page = 0; page < count;) {
        uint64_t eight;
        __builtin_memcpy(&eight, used + page, sizeof eight);
        size_t run = 0;
        while (page + run < count && used[page + run])
            run++;
        if (run > 0)
            memcpy(to + page * PAGE_BYTES, from + page * PAGE_BYTES, run * PAGE_BYTES);
        copied += run;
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

void take_snapshot(void)
{
    grow_stack(&SERVER->regions[SERVER->region_count - 1]);
    SERVER->heap_end = KERNEL(brk, 0);
    uint64_t next = COPIES_ADDRESS;
    for (uint32_t i = 0; i < SERVER->region_count; i++) {
        const RtsRegion *region = &SERVER->regions[i];
        const unsigned char *used = find_used_pages(region);
        const size_t count = page_count(region), size = (count + count / PAGE_BYTES + 2) * PAGE_BYTES;
        if (used == NULL ||
            KERNEL(mmap, next, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1) != (long)next)
            give_up();
        SERVER->copies[i] = (char *)next;
        SERVER->saved_pages[i] = memcpy(SERVER->copies[i] + count * PAGE_BYTES, used, count);
        copy_pages(SERVER->copies[i], (const char *)region->start, used, count);
        next += size;
    }
}

/* Now and then the pages that earlier tests brought into use are given back, so that later ones do not pay for them. */
void restore_snapshot(bool shrinks)
{
    if (KERNEL(brk, SERVER->heap_end) != SERVER->heap_end)
        give_up();
    for (uint32_t i = 0; i < SERVER->region_count; i++) {
        const RtsRegion *region = &SERVER->regions[i];
        char *memory = (char *)region->start;
        const size_t count = page_count(region);
        const size_t copied = copy_pages(memory, SERVER->copies[i], find_used_pages(region), count);
        if (!region->is_file && count > SMALL_REGION && (shrinks || copied > MOST_KEPT)) {
            KERNEL(madvise, memory, count * PAGE_BYTES, MADV_DONTNEED);
            copy_pages(memory, SERVER->copies[i], SERVER->saved_pages[i], count);
        }
    }
}
