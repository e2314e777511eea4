/* Small changes to a source as it was written, which keep its line numbers. */
#pragma once

#include "harness/build/build.h"

/* Some bytes of a source. */
typedef struct {
    guint start, end;
} RtsBytes;

/* A place that a run passes before a mutation can make a difference to it. */
typedef struct {
    enum { RTS_GATE_ENTRY, RTS_GATE_IN_BLOCK, RTS_GATE_SUBSTATEMENT } kind;
    guint offset; /* of the statement */
} RtsGate;

typedef struct {
    char *file; /* within the sources */
    char *function;
    guint line;
    guint start, end; /* the bytes that are replaced */
    char *text;
    char *description;
    const char *operator_name; /* static */
    RtsBytes body;             /* of the function, with its braces */
    RtsGate gate;
    RtsBytes comparison; /* with both operands, if the mutation replaces the sign of one on numbers; else empty */
} RtsMutation;

/*
 * Every mutation of the functions in the base's own files, in the order of their places. Macros and generated files
 * are left alone. `files` has patterns for the paths to take, or is NULL.
 */
GPtrArray *rts_mutations_find(const RtsSubject *subject, const RtsBuilder *builder, char *const *files, guint jobs,
                              GError **error);

/* For sorting pointers to them by their places. */
int rts_mutations_compare(gconstpointer first, gconstpointer second);
