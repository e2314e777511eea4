/* What a run of a test may use, and what came of it. */
#pragma once

#include "core/hash.h"
#include "harness/execution/runtime/protocol.h"

/* Neither time counts waiting for a processor, so a loaded machine does not bring a test nearer to its limits. */
typedef struct {
    double cpu;    /* seconds, of all the test's processes */
    double asleep; /* seconds during which none of them wanted to run */
    gsize memory;  /* resident bytes */
    gsize output;  /* bytes on the streams that the oracle compares */
} RtsUsage;

typedef enum {
    RTS_END_NONE, /* not run yet, or not in the way that was asked for */
    RTS_END_EXIT,
    RTS_END_SIGNAL,
    RTS_END_TIME, /* these three ran into a limit */
    RTS_END_MEMORY,
    RTS_END_OUTPUT,
} RtsEnd;

typedef struct {
    RtsLaunchMode way;
    guint worker;
    RtsEnd end;
    int code;       /* the exit status or the signal */
    RtsHash digest; /* of all that the oracle compares; two runs agree if this does */
    RtsUsage used;
    double seconds;
} RtsOutcome;

static inline gboolean rts_outcome_is_cut_short(const RtsOutcome *outcome)
{
    return outcome->end >= RTS_END_TIME;
}
