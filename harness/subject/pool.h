/* A subject's tests. */
#pragma once

#include "core/hash.h"

enum { RTS_MOST_TESTS = 10000000, RTS_LONGEST_TEST = 128 * 1024 - 1 /* bytes: Linux's limit on one argument */ };

/* In a listed test's texts this stands for the build's folder, so that a test is the same in every build. */
#define RTS_BUILD_FOLDER "\001"

/* How a runner tells a pass from a failure. With all zero, a test passes when it exits with status 0. */
typedef struct {
    gboolean expects_failure;
    gboolean crash_is_error; /* even where a failure is expected */
    gboolean reads_tap;      /* from standard output */
    int skip_status,
        error_status; /* 0 for none, and 256 for status 0; an error is never the failure that is expected */
    /* For GRegex, on standard output and error together; or NULL. A pass pattern takes the place of the status. */
    char *pass_pattern, *fail_pattern, *skip_pattern;
} RtsVerdictRules;

/* A test that runs before another, which finds the files that it left. */
typedef struct {
    guint test;
    gboolean required; /* if it fails, the other does not run, and fails too */
} RtsSetup;

typedef struct {
    char *name;      /* or NULL; a listed test has one, which is unique */
    GStrv arguments; /* what follows the program's name; NULL for a shell command */
    char *input;     /* the file behind `<`, relative to the working directory, or NULL */
    char *command;   /* a whole command for sh, with the program's path in $PROGRAM, or NULL */
    guint line;      /* in the pool's file, or 0 */
    /* Of a test that is listed from a build; NULL or 0 in any other: */
    char *program;   /* a path, or a name in PATH, in place of the subject's program. If it is missing the test fails */
    char *directory; /* in place of a copy of inputs/. If it is missing the test fails */
    GStrv environment; /* in this order, NAME=VALUE sets a variable and NAME unsets it */
    double time_limit; /* the runner's, in seconds */
    GArray *setups;    /* RtsSetup: all of them, theirs too, in the order of running */
    RtsVerdictRules rules;
    char *runner_name; /* what its runner calls it; for a case, what it calls the case's program */
    char *filter;      /* of a case: the settings NAME=VALUE, a line each, with which a plain build runs it alone */
    char *case_name, *case_program; /* of a case; the latter is within the build, or NULL */
    guint case_variables;           /* how many at the end of `environment` choose the case for us alone */
} RtsTest;

typedef struct {
    char *path;        /* or else what listed the tests, for messages */
    GPtrArray *tests;  /* RtsTest; a base has at least one */
    GPtrArray *groups; /* RtsTestSet; empty if the pool has none */
    char *folder;      /* within the build: where the runner is called; or NULL */
} RtsPool;

RtsPool *rts_pool_new(const char *path);
RtsPool *rts_pool_read(const char *path, GError **error);

/* The same for lines that are in memory; messages name them by path. */
RtsPool *rts_pool_parse(const char *path, char *const *lines, GError **error);
void rts_pool_free(RtsPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsPool, rts_pool_free)

/* One line of a pool that is neither empty nor a comment. */
RtsTest *rts_test_parse(const char *line, GError **error);

/* Of all that decides what the test does, its setups too. */
RtsHash rts_pool_test_hash(const RtsPool *pool, guint test);

/* From each test's name to its index plus 1. The names belong to the pool. */
GHashTable *rts_pool_index(const RtsPool *pool);

RtsTest *rts_test_copy(const RtsTest *test);
void rts_test_free(RtsTest *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsTest, rts_test_free)

/* The word as a pool line or a shell must spell it: quoted only if it has to be. */
char *rts_pool_quote(const char *word);

/* A listed test's text, or NULL, with the folder in place of RTS_BUILD_FOLDER. */
char *rts_text_in_build(const char *text, const char *folder);
