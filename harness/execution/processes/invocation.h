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
    const char *input;
    RtsFeed *feed;  /* kept from its first use, if it is small */
    GString *words; /* the arguments, each ending in NUL */
    guint argument_count;
    gboolean is_framed; /* it starts the program itself, and is padded to the words and bytes of all such tests */
} RtsInvocation;

typedef struct {
    const RtsSubject *subject;
    const RtsBuild *base;
    char *program;        /* within a build's folder */
    GPtrArray *libraries; /* the folders within a build's that hold shared libraries */
    RtsInvocation *tests;
} RtsInvocations;

RtsInvocations *rts_invocations_new(const RtsSubject *subject, const RtsBuild *base, GError **error);
void rts_invocations_free(RtsInvocations *invocations);

/*
 * Reads a test's input in a worker's folder. NULL unless it is /dev/null or a modest file of the inputs. The result is
 * the test's own or else *loose, which the caller frees. Threads may call this at once.
 */
const RtsFeed *rts_invocation_feed(RtsInvocation *test, const char *folder, RtsFeed **loose);

/* Writes the test's words and their padding to `text`, and their number and size to the job. FALSE without room. */
gboolean rts_invocation_write(const RtsInvocation *test, char *text, gsize room, RtsJob *job);

/* For the worker with this folder. `trace` is the file for a probed build, or NULL. */
GStrv rts_invocations_environment(const RtsInvocations *invocations, const char *folder, const char *trace);
