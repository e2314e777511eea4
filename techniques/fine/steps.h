/* A finer graph of a function or of one expression, in which each comparison under &&, ||, ! and ?: is a step. */
#pragma once

#include "techniques/findings.h"

typedef enum {
    RTS_STEP_NODE,   /* a whole node that is no branch, or that has no terms */
    RTS_STEP_TEST,   /* one comparison; its first way is for false, its second for true */
    RTS_STEP_RESULT, /* the end of an expression: its term's value or, with no term, the truth that its hash is */
    RTS_STEP_JUMP,   /* no way leads to one of these */
} RtsStepKind;

typedef struct {
    RtsStepKind kind;
    RtsHash hash;
    const RtsTerm *term; /* or NULL */
    guint node;          /* RTS_NONE in an expression's steps */
    guint first_way, way_count;
    guint first_arrival; /* a way that leads here, or RTS_NONE */
} RtsStep;

typedef struct {
    guint from, to;
    guint edge;         /* for a way out of a node */
    guint next_arrival; /* another way to the same step, or RTS_NONE */
} RtsWay;

typedef struct {
    const RtsGraph *graph;
    GArray *steps, *ways;
    guint start;
} RtsSteps;

#define RTS_STEP(all, index) (&g_array_index((all)->steps, RtsStep, (index)))
#define RTS_WAY(all, index) (&g_array_index((all)->ways, RtsWay, (index)))

RtsSteps *rts_steps_of_function(const RtsGraph *graph);
RtsSteps *rts_steps_of_expression(const RtsGraph *graph, const RtsTerm *term);
void rts_steps_free(RtsSteps *steps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSteps, rts_steps_free)

/* Where a test's way for this outcome leads. */
guint rts_steps_after(const RtsSteps *steps, const RtsStep *test, gboolean outcome);

/* Whether the term's steps are more than one result. */
gboolean rts_term_branches(const RtsTerm *term);

/* A term's child, from 0. */
const RtsTerm *rts_term_child(const RtsTerm *term, guint place);
