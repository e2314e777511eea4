/*
 * The memory that a test in process asks for. Mappings are taken back. A small heap is kept, since page faults would
 * cost more than the test; but it is wiped, and out of reach until the next test asks for it, as in a fresh process.
 *
 * Closing it may take a system call. A mutant runs as the base does until its function is called, so if it has its heap
 * by then, it cannot tell that the heap was open before. The next mutant is taken to be alike, and else starts over.
 */
#include "harness/execution/x86_64/runtime/in_process.h"

#include <sys/mman.h>

enum { MOST_KEPT_HEAP = 256 << 10 };

static RtsRegion kept_heap(void)
{
    return (RtsRegion){(uint64_t)page_end(PROCESS->first_break), (uint64_t)page_end(PROCESS->real_break), false};
}

/* With a protection key, which most processors have, this takes no system call. */
static void open_heap(bool is_open)
{
    const RtsRegion heap = kept_heap();
    if (PROCESS->heap_key > 0) {
        const unsigned bit = 1U << 2 * PROCESS->heap_key;
        unsigned denied;
        __asm__ volatile("rdpkru" : "=a"(denied) : "c"(0) : "rdx");
        __asm__ volatile("wrpkru" : : "a"(is_open ? denied & ~bit : denied | bit), "c"(0), "d"(0) : "memory");
    } else if (is_open != PROCESS->is_heap_open &&
               KERNEL(mprotect, heap.start, heap.end - heap.start, is_open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
        give_up();
    }
    PROCESS->is_heap_open = is_open;
}

static void set_real_break(long address)
{
    PROCESS->real_break = KERNEL(brk, address);
    const RtsRegion heap = kept_heap();
    if (PROCESS->heap_key > 0 &&
        KERNEL(pkey_mprotect, heap.start, heap.end - heap.start, PROT_READ | PROT_WRITE, PROCESS->heap_key) != 0)
        give_up();
}

static bool is_mutant(void)
{
    return current_job()->control.mutant != 0 && current_job()->control.mutant != RTS_NO_MUTANT;
}

static bool has_mutant_begun(void)
{
    return is_mutant() && ((const RtsControl *)RTS_TRACE_ADDRESS)->has_begun;
}

static long move_break(long address)
{
    if (address == 0)
        return TEST->has_heap ? PROCESS->real_break : PROCESS->first_break;
    if (!TEST->has_heap) {
        open_heap(true);
        TEST->has_begun_without_heap = has_mutant_begun();
    }
    TEST->has_heap = true;
    require(address >= PROCESS->first_break);
    if (address != PROCESS->real_break)
        set_real_break(address);
    require(address == PROCESS->real_break);
    return address;
}

/* Probes ask for the same large mappings in every test. These are restored like variables, and lent again. */
static bool is_shadow(const long *arguments)
{
    return MAILBOX->entry.is_probed && arguments[2] == (PROT_READ | PROT_WRITE) &&
           (arguments[3] & ~MAP_FIXED_NOREPLACE) == (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
}

static long lend_shadow(long address, long size)
{
    for (uint32_t i = 0; i < PROCESS->shadow_count; i++) {
        const Mapping *shadow = &PROCESS->shadows[i];
        if (!(TEST->lent_shadows >> i & 1) && shadow->size == size && (address == 0 || address == shadow->start)) {
            TEST->lent_shadows |= 1U << i;
            return shadow->start;
        }
    }
    return 0;
}

static long map(const SystemCall *call)
{
    const long *a = call->arguments;
    require(!(a[3] & (MAP_FIXED | MAP_GROWSDOWN)) && (a[3] & MAP_TYPE) == MAP_PRIVATE &&
            ((a[3] & MAP_ANONYMOUS) || is_opened(a[4])) && TEST->mapping_count < MOST_MAPPINGS);
    const long lent = is_shadow(a) ? lend_shadow(a[0], a[1]) : 0;
    if (lent != 0)
        return lent;
    const Mapping mapping = {pass_on(call), a[1]};
    if (mapping.start >= 0 && is_shadow(a) && PROCESS->shadow_count < MOST_SHADOWS && add_to_snapshot(&mapping)) {
        TEST->lent_shadows |= 1U << PROCESS->shadow_count;
        PROCESS->shadows[PROCESS->shadow_count++] = mapping;
    } else if (mapping.start >= 0) {
        PROCESS->mappings[TEST->mapping_count++] = mapping;
    }
    return mapping.start;
}

static Mapping *find_mapping(const SystemCall *call)
{
    for (Mapping *mapping = PROCESS->mappings; mapping < PROCESS->mappings + TEST->mapping_count; mapping++)
        if (mapping->start == call->arguments[0] && mapping->size == call->arguments[1])
            return mapping;
    conclude(RTS_JOB_DECLINED, 0);
}

static long remap(const SystemCall *call)
{
    Mapping *mapping = find_mapping(call);
    require((int)call->arguments[3] == MREMAP_MAYMOVE);
    const long address = pass_on(call);
    if (address >= 0)
        *mapping = (Mapping){address, call->arguments[2]};
    return address;
}

static long unmap(const SystemCall *call)
{
    Mapping *mapping = find_mapping(call);
    *mapping = PROCESS->mappings[--TEST->mapping_count];
    return pass_on(call);
}

long call_on_memory(const SystemCall *call)
{
    switch (call->number) {
    case SYS_brk:
        return move_break(call->arguments[0]);
    case SYS_mmap:
        return map(call);
    case SYS_mremap:
        return remap(call);
    case SYS_madvise:
        require(call->arguments[2] == MADV_NOHUGEPAGE); /* the server has no huge pages */
        return 0;
    default:
        require(call->number == SYS_munmap);
        return unmap(call);
    }
}

RtsRegion reach_heap(void)
{
    if (!TEST->has_heap)
        return (RtsRegion){0};
    open_heap(true);
    return kept_heap();
}

static void wipe_heap(bool has_new_pages)
{
    open_heap(true); /* a signal may have closed it */
    if (PROCESS->real_break - PROCESS->first_break > MOST_KEPT_HEAP)
        set_real_break(PROCESS->first_break);
    const RtsRegion heap = kept_heap();
    size_t count = (heap.end - heap.start) / PAGE_BYTES;
    if (has_new_pages || PROCESS->used_heap_pages > count) {
        for (const unsigned char *used = find_used_pages(&heap); count > 0 && !used[count - 1];)
            count--;
        PROCESS->used_heap_pages = count;
    }
    memset((void *)heap.start, 0, PROCESS->used_heap_pages * PAGE_BYTES);
}

void prepare_heap(void)
{
    if (PROCESS->is_heap_open && (!is_mutant() || PROCESS->needs_closed_heap || PROCESS->heap_key > 0))
        open_heap(false);
    TEST->found_heap_open = PROCESS->is_heap_open;
}

bool must_start_over(void)
{
    PROCESS->needs_closed_heap = TEST->has_heap ? TEST->has_begun_without_heap : has_mutant_begun();
    return PROCESS->needs_closed_heap && TEST->found_heap_open;
}

void undo_memory_calls(bool has_new_pages)
{
    for (const Mapping *mapping = PROCESS->mappings; mapping < PROCESS->mappings + TEST->mapping_count; mapping++)
        KERNEL(munmap, mapping->start, mapping->size);
    if (TEST->has_heap || PROCESS->is_heap_open)
        wipe_heap(has_new_pages);
}

void take_over_heap(void)
{
    PROCESS->first_break = PROCESS->real_break = KERNEL(brk, 0);
    PROCESS->heap_key = KERNEL(pkey_alloc, 0, PKEY_DISABLE_ACCESS);
    /* With a flag of its own, what lies below the heap is not joined to it and split off again for every test. */
    for (const RtsRegion *region = SERVER->regions; region < SERVER->regions + SERVER->region_count; region++)
        if (region->end == (uint64_t)page_end(PROCESS->first_break))
            KERNEL(madvise, region->start, region->end - region->start, MADV_DONTDUMP);
}
