/*
 * Most of a fork's cost is in copying page tables, faulting pages in, and tearing all down. So a child borrows the
 * server's memory instead, and has all else of its own. Afterwards its heap and mappings are removed, the kernel's list
 * of mappings must read as it did before, and the snapshot is put back.
 */
#include "harness/execution/runtime/in_process.h"

#include <fcntl.h>
#include <sys/resource.h>

/* Initialised variables are copied back whole, so with more than this a real fork is faster. */
enum { MOST_DATA_BYTES = 1 << 20 };

/* The server has no more use for the descriptor of the keeper's executable. */
enum { MAPS_FILE = RTS_FD_KEEPER };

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

void take_back_memory(void)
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

bool prepare_to_lend(void)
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
