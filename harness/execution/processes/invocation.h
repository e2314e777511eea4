/*
 * The words and the environment that each test starts with. They are padded so that the stack starts at one address for
 * every test of a pool, on any worker: a program that reads memory it never wrote then does so the same way each time,
 * and a server that was started for one test can turn into any other.
 */
#pragma once

#include "harness/build/build.h"

#include <sys/stat.h>

/* A test's standard input, for running it in process. */
typedef struct {
    struct stat status;
    char bytes[];
} RtsFeed;

typedef struct {
    const char *input;
    RtsFeed *feed;  /* kept from its first use, if it is small */
    GString *words; /* each ends in NUL: the arguments, then the variables that pad them */
    guint word_count;
    guint argument_count;
    gboolean is_framed; /* it starts the program itself, with as many words and bytes as all other such tests */
} RtsInvocation;

typedef struct {
    const RtsSubject *subject;
    char *program;        /* within a build's folder */
    GPtrArray *libraries; /* the folders within a build's that hold shared libraries */
    RtsInvocation *tests;
} RtsInvocations;

RtsInvocations *rts_invocations_new(const RtsSubject *subject, const RtsBuild *base, GError **error);
void rts_invocations_free(RtsInvocations *invocations);

/*
 * Reads a test's input in a worker's folder. NULL unless it is /dev/null or a file of modest size. The result is the
 * test's own or else *loose, which the caller frees. Threads may call this at once.
 */
const RtsFeed *rts_invocation_feed(RtsInvocation *test, const char *folder, RtsFeed **loose);

/* For the worker with this folder. `trace` is the file for a probed build, or NULL. */
GStrv rts_invocations_environment(const RtsInvocations *invocations, const char *folder, const char *trace);
