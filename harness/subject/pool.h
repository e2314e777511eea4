/* A subject's tests. */
#pragma once

#include "core/hash.h"

enum { RTS_MOST_TESTS = 10000000, RTS_LONGEST_TEST = 128 * 1024 - 1 /* bytes: Linux's limit on one argument */ };

typedef struct {
    char *name;      /* or NULL */
    GStrv arguments; /* what follows the program's name; NULL for a shell command */
    char *input;     /* the file behind `<`, relative to the working directory, or NULL */
    char *command;   /* a whole command for sh, with the program's path in $PROGRAM, or NULL */
    guint line;      /* in the pool's file */
} RtsTest;

typedef struct {
    char *path;
    GPtrArray *tests;  /* RtsTest; at least one */
    GPtrArray *groups; /* RtsTestSet; empty if the pool has none */
} RtsPool;

RtsPool *rts_pool_read(const char *path, GError **error);

/* The same for lines that are in memory; messages name them by path. */
RtsPool *rts_pool_parse(const char *path, char *const *lines, GError **error);
void rts_pool_free(RtsPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsPool, rts_pool_free)

/* One line of a pool that is neither empty nor a comment. */
RtsTest *rts_test_parse(const char *line, GError **error);

/* Of all that decides what the test does. */
RtsHash rts_test_hash(const RtsTest *test);
void rts_test_free(RtsTest *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsTest, rts_test_free)

/* The word as a pool line or a shell must spell it: quoted only if it has to be. */
char *rts_pool_quote(const char *word);
