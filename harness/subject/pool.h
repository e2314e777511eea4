/* A subject's tests. */
#pragma once

#include <glib.h>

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
void rts_pool_free(RtsPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsPool, rts_pool_free)
