/* What a run of a test may use, what came of it, and the digest of what the oracle compares. */
#pragma once

#include "core/hash.h"
#include "harness/execution/processes/runtime/protocol.h"
#include "harness/subject/subject.h"

/* Neither time counts waiting for a processor, so a loaded machine does not bring a test nearer to its limits. */
typedef struct {
    double cpu;    /* seconds, of all the test's processes */
    double asleep; /* seconds during which none of them wanted to run */
    gsize memory;  /* resident bytes */
    gsize output;  /* bytes on the streams that the oracle compares */
} RtsUsage;

typedef enum {
    RTS_END_NONE, /* not run yet, or not in the mode that was asked for */
    RTS_END_EXIT,
    RTS_END_SIGNAL,
    RTS_END_TIME, /* these three ran into a limit */
    RTS_END_MEMORY,
    RTS_END_OUTPUT,
} RtsEnd;

typedef struct {
    RtsLaunchMode mode;
    guint worker;
    RtsEnd end;
    int code;       /* the exit status or the signal */
    RtsHash digest; /* of all that the oracle compares; two runs agree if this does */
    RtsUsage used;
    double seconds;
    guint32 left_files;     /* bit i % 32: the oracle's file i was there in the end */
    gboolean is_watched;    /* in a process of its own, where that may have disturbed it */
    gboolean has_crashed;   /* it was followed, and a signal ended a process with code of the build */
    gboolean lost_trace;    /* it was watched, and a probed program could not find the trace */
    const char *blind_spot; /* it was watched, but could use files unseen after this call; or NULL */
} RtsOutcome;

static inline gboolean rts_outcome_is_cut_short(const RtsOutcome *outcome)
{
    return outcome->end >= RTS_END_TIME;
}

typedef struct {
    const void *bytes;
    gsize size;
} RtsOutput;

/* The two folders that differ between runs that are otherwise the same. Where a test prints them, they do not count. */
typedef struct {
    const char *worker;
    const char *build;
} RtsRunFolders;

/* Sets the digest of an outcome whose end and code are known, from its two streams and the files that it left. */
void rts_oracle_digest(const RtsOracle *oracle, const RtsRunFolders *run, const RtsOutput streams[2],
                       RtsOutcome *outcome);
