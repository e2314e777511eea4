/*
 * Proving that a test in process never ends. It has no source of chance (calls.c), so once it is in a state that it was
 * in before, it goes round for ever. A state is the registers, all writable memory, and the little that the test has in
 * the kernel and in the server. States are sampled as the clock ticks, and as with birthdays, a loop of n instructions
 * shows a pair after about the root of n samples. A loop that counts, or prints, has no pair, and takes its full time.
 */
#include "harness/execution/x86_64/runtime/in_process.h"

#include <unistd.h>

/* In the registers that the kernel saves for a handler: where it tells their size, and where the later ones begin. */
enum { PLAIN_REGISTER_BYTES = 416, SAVED_SIZE_OFFSET = 480, LATER_REGISTERS_OFFSET = 512 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

/* Four words at a time keep the multiplier busy. */
static uint64_t hash_words(uint64_t hash, const void *start, size_t size)
{
    const uint64_t *word = start, *end = word + size / sizeof *word;
    uint64_t a = 1, b = 2, c = 3, d = 4;
    for (; end - word >= 4; word += 4)
        a = mix(a, word[0]), b = mix(b, word[1]), c = mix(c, word[2]), d = mix(d, word[3]);
    while (word < end)
        hash = mix(hash, *word++);
    return mix(mix(mix(mix(mix(hash, (uint64_t)start), a), b), c), d);
}

/* Too large a region makes the state unlike any other. */
static uint64_t hash_region(uint64_t hash, RtsRegion region)
{
    const unsigned char *used = find_used_pages(&region);
    if (used == NULL)
        return mix(hash, EFFORT->sample_count);
    for (uint64_t page = region.start; page < region.end; page += PAGE_BYTES)
        if (*used++)
            hash = hash_words(hash, (const void *)page, PAGE_BYTES);
    return hash;
}

static uint64_t hash_memory(uint64_t hash)
{
    for (uint32_t i = 0; i < SERVER->region_count; i++)
        hash = hash_region(hash, SERVER->regions[i]);
    for (const Mapping *mapping = PROCESS->mappings; mapping < PROCESS->mappings + TEST->mapping_count; mapping++)
        hash = hash_region(
            hash, (RtsRegion){(uint64_t)mapping->start, (uint64_t)page_end(mapping->start + mapping->size), true});
    return hash_region(mix(hash, (uint64_t)PROCESS->real_break), reach_heap());
}

static uint64_t hash_registers(uint64_t hash, const mcontext_t *saved)
{
    const char *vectors = (const char *)saved->fpregs;
    const uint32_t size = *(const uint32_t *)(const void *)(vectors + SAVED_SIZE_OFFSET);
    hash = hash_words(hash, saved->gregs, (REG_EFL + 1) * sizeof(greg_t));
    hash = hash_words(hash, vectors, PLAIN_REGISTER_BYTES);
    return hash_words(hash, vectors + LATER_REGISTERS_OFFSET, size - LATER_REGISTERS_OFFSET);
}

static uint64_t hash_files(uint64_t hash)
{
    for (uint64_t files = TEST->open_files; files != 0; files &= files - 1)
        hash = mix(hash, (uint64_t)KERNEL(lseek, __builtin_ctzl(files), 0, SEEK_CUR));
    return mix(mix(hash_words(hash, TEST, sizeof *TEST), PROCESS->output_sizes[0]), PROCESS->output_sizes[1]);
}

bool has_state_recurred(const ucontext_t *context)
{
    /* With the test's number in them, the hashes of earlier tests need not be forgotten. */
    const uint64_t hash = hash_memory(hash_files(hash_registers(PROCESS->test_count, &context->uc_mcontext)));
    uint64_t *remembered = &PROCESS->states[hash % REMEMBERED_STATES];
    const bool has_recurred = *remembered == hash;
    *remembered = hash;
    return has_recurred;
}
