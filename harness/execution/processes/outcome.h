/* What a run of a test may use, what came of it, and the digest of what the oracle compares. */
#pragma once

#include "core/hash.h"
#include "harness/execution/processes/runtime/protocol.h"
#include "harness/runners/verdict.h"
#include "harness/subject/subject.h"

/* No time counts waiting for a processor, so a loaded machine does not bring a test nearer to its limits. */
typedef struct {
    double cpu;    /* seconds, of all the test's processes */
    double asleep; /* seconds during which none of them wanted to run */
    double
        duration; /* seconds on the clock, had it never waited for a processor; as a limit it replaces both, or is 0 */
    gsize memory; /* resident bytes */
    gsize output; /* bytes on the streams that the oracle compares */
} RtsUsage;

enum { RTS_MOST_OUTPUT = 64 << 20 };

typedef enum {
    RTS_END_NONE, /* not run yet, or not in the mode that was asked for */
    RTS_END_EXIT,
    RTS_END_SIGNAL,
    RTS_END_UNSTARTED, /* a listed test lacks its program or directory, or a setup that it requires has failed */
    RTS_END_TIME,      /* these three ran into a limit */
    RTS_END_MEMORY,
    RTS_END_OUTPUT,
} RtsEnd;

typedef struct {
    RtsLaunchMode mode;
    guint worker;
    RtsEnd end;
    int code;           /* the exit status or the signal */
    RtsHash digest;     /* of all that the oracle compares; two runs agree if this does */
    RtsVerdict verdict; /* under any other oracle, a pass */
    RtsHash output;     /* beside a verdict: of both streams, if they were read */
    RtsUsage used;
    double seconds;
    guint32 left_files;     /* bit i % 32: the oracle's file i was there in the end */
    gboolean is_watched;    /* in a process of its own, where that may have disturbed it */
    gboolean has_crashed;   /* it was followed, and a signal ended a process with code of the build */
    guint file_uses;        /* that the watch saw */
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

typedef struct {
    const char *worker,
        *build;            /* these differ between runs that are otherwise the same, so in output they do not count */
    const char *directory; /* the test's, if that is not the worker's inputs */
} RtsRunFolders;

/* Whether the output may be another in other folders. */
gboolean rts_output_names_folder(const RtsOutput *output, const RtsRunFolders *run);

/* Of an outcome whose end and code are known. */
RtsVerdict rts_outcome_verdict(const RtsOutcome *outcome, const RtsTest *test, const RtsOutput *output);

/* Sets the digest of such an outcome, from its two streams and the files that it left. */
void rts_oracle_digest(const RtsOracle *oracle, const RtsTest *test, const RtsRunFolders *run,
                       const RtsOutput streams[2], RtsOutcome *outcome);
