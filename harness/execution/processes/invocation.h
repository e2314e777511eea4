/*
 * The words and the environment that each test starts with. They are padded so that the stack starts at one address for
 * every test, in any pool and on any worker: a program that reads memory it never wrote then does so the same way each
 * time, and a server that was started for one test can turn into any other.
 */
#pragma once

#include "harness/build/build.h"
#include "harness/execution/processes/runtime/protocol.h"

#include <sys/stat.h>

/* A test's standard input, for running it in process. */
typedef struct {
    struct stat status;
    char bytes[];
} RtsFeed;

typedef struct {
    const RtsTest *test;
    char *input;
    char *directory;    /* NULL for the worker's inputs */
    RtsFeed *feed;      /* kept from its first use, if it is small */
    GString *arguments; /* each ends in NUL */
    GString *variables; /* likewise: the test's own */
    guint argument_count, variable_count;
    gboolean is_shell;
    gboolean is_framed;   /* it starts a program of the build, and is padded to the words and bytes of all such tests */
    RtsHash surroundings; /* tests with the same directory and streams can share a batch, */
    RtsHash server;       /* and with the same program and variables too, a server */
} RtsInvocation;

/* A pool's tests on one build. */
typedef struct {
    const RtsSubject *subject;
    const RtsPool *pool;
    const RtsBuild *build;
    char *program;           /* within a build's folder */
    GPtrArray *libraries;    /* the folders within a build's that hold shared libraries */
    gboolean fits_any_build; /* no test names the build's folder */
    RtsInvocation *all;      /* by the pool's numbers */
    RtsInvocation **tests;   /* by the numbers of the base's pool; NULL for a test that is gone */
} RtsInvocations;

/* The arguments must outlive the result. */
RtsInvocations *rts_invocations_new(const RtsSubject *subject, const RtsPool *base_pool, const RtsPool *pool,
                                    const RtsBuild *build, GError **error);
void rts_invocations_free(RtsInvocations *invocations);

/* For the worker with this folder. */
char *rts_invocation_directory(const RtsInvocation *test, const char *folder);

/*
 * Reads a test's input for a worker. NULL unless it is /dev/null or a modest file below its directory. The result is
 * the test's own or else *loose, which the caller frees. Threads may call this at once.
 */
const RtsFeed *rts_invocation_feed(RtsInvocation *test, const char *folder, RtsFeed **loose);

/* Where its two streams go, as in RtsMailbox. A setup has no oracle, and is judged by its rules. */
void rts_invocation_streams(const RtsInvocation *test, const RtsOracle *oracle, int streams[2]);

/* Writes the test's words and their padding to `text`, and their number and size to the job. FALSE without room. */
gboolean rts_invocation_write(const RtsInvocation *test, char *text, gsize room, RtsJob *job);

/* For the worker with this folder. `trace` is the file for a probed build, or NULL. */
GStrv rts_invocations_environment(const RtsInvocations *invocations, const char *folder, const char *trace);
