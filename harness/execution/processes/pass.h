/* Some tests to run on one build, and where to put what comes of them. */
#pragma once

#include "harness/execution/processes/invocation.h"
#include "harness/execution/processes/outcome.h"

typedef enum {
    RTS_RUN_PLAIN,
    RTS_RUN_WATCHED,  /* what tests use outside the subject is added to the build's dependencies, unless it is traced */
    RTS_RUN_FOLLOWED, /* watched too; for fresh processes. See runtime/follow.h. */
} RtsScrutiny;

/* What a test printed in process, on the streams that the oracle compares; or NULL for both. */
typedef struct {
    GBytes *streams[2];
} RtsTranscript;

typedef struct {
    const RtsBuild *build;
    const RtsInvocations *invocations;
    RtsOracle oracle; /* with a verdict, stdout_text asks for a hash of the output too */
    RtsLaunchMode mode;
    const RtsUsage *limits; /* for each test of the pool */
    RtsOutcome *outcomes;   /* likewise. The end is RTS_END_NONE for a test that cannot be run in this mode. */

    RtsScrutiny scrutiny;
    GHashTable *touches; /* if given, it gets what watched tests use of the build, under the lock */
    GMutex *lock;

    /* For a probed build. `traced` follows each run, and either takes the trace and leaves it all zero, or refuses. */
    RtsTraceShape trace_shape;
    gboolean (*traced)(guint test, guint8 *trace, gpointer data);
    gpointer data;
    const RtsControl *controls;        /* for each test, if the build has schemata and they run mutants */
    RtsTranscript *const *transcripts; /* if given, for each test or NULL; see keeps_transcripts */
    gboolean keeps_transcripts; /* they get filled; or else a test in process ends once it departs from its own */
} RtsPass;
