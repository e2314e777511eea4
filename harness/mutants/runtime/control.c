/*
 * Linked into every executable and library of a build with schemata, whose code expects the trace (execution/trace.h)
 * to be there. Like the probes' hooks, it calls no library and has no data. A program that the build itself runs has no
 * trace, and gets a spare file, in which rtslab then reads what the build has reached.
 */
#include "harness/mutants/runtime/control.h"
#include "harness/probes/runtime/attach.h"

extern const char __rts_spare[] __attribute__((weak, visibility("hidden"))); /* NOLINT(bugprone-reserved-identifier) */

static void start(__attribute__((unused)) int argc, __attribute__((unused)) char **argv, char **environment)
{
    if (__rts_spare == NULL || attach_trace(environment, RTS_SCHEMATA_TRACE_BYTES))
        return;
    const long spare = call_system(SYS_openat, AT_FDCWD, (long)__rts_spare, O_RDWR | O_CREAT, 0600, 0);
    call_system(SYS_ftruncate, spare, RTS_SCHEMATA_TRACE_BYTES, 0, 0, 0);
    map((const void *)RTS_TRACE_ADDRESS, RTS_SCHEMATA_TRACE_BYTES, MAP_SHARED, spare);
    call_system(SYS_close, spare, 0, 0, 0, 0);
}

/* Before any constructor of the subject. */
__attribute__((used, section(".init_array.00000"))) static void (*const starter)(int, char **, char **) = start;
