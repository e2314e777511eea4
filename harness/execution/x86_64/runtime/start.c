/*
 * The server takes over a subject at its entry point, and starts each test from there: in a child (forking.c), or in
 * process (in_process.c). All tests have their words in one frame (invocation.h), so only that frame needs rewriting.
 */
#include "harness/execution/x86_64/runtime/server.h"

#include <fcntl.h>
#include <sys/wait.h>

static void find_patches_in(uint64_t *words, size_t count, uint64_t environment)
{
    for (uint64_t *word = words; word < words + count; word++) {
        if (*word != environment)
            continue;
        if (SERVER->patch_count == MOST_PATCHES)
            give_up();
        SERVER->patches[SERVER->patch_count++] = word;
    }
}

static void find_patches(void)
{
    const uint64_t environment = environment_address(*(uint64_t *)SERVER->registers.rsp);
    find_patches_in((uint64_t *)&SERVER->registers, sizeof SERVER->registers / sizeof(uint64_t), environment);
    for (const RtsRegion *region = SERVER->regions; region < SERVER->regions + SERVER->region_count; region++) {
        const unsigned char *used = find_used_pages(region);
        for (uint64_t page = region->start; used != NULL && page < region->end; page += PAGE_BYTES)
            if (*used++)
                find_patches_in((uint64_t *)page, PAGE_BYTES / sizeof(uint64_t), environment);
    }
}

/* A file or a child that a library's constructor left would be shared by all tests. */
static bool is_unattached(void)
{
    for (int file = 3; file < RTS_FD_FIRST; file++)
        if (KERNEL(fcntl, file, F_GETFD) >= 0)
            return false;
    return KERNEL(wait4, -1, 0, WNOHANG) < 0;
}

__attribute__((section(".text.first"))) void serve(void)
{
    SERVER->registers = MAILBOX->entry.registers;
    SERVER->region_count = MAILBOX->entry.region_count;
    memcpy(SERVER->regions, MAILBOX->entry.regions, sizeof SERVER->regions);
    if (!is_unattached())
        give_up();
    find_patches();
    if (MAILBOX->mode == RTS_LAUNCH_IN_PROCESS)
        serve_in_process();
    serve_by_forking();
}
