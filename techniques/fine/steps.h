/* A finer graph of a function or of one expression, in which each comparison under &&, ||, ! and ?: is a step. */
#pragma once

#include "techniques/findings.h"

typedef enum {
    RTS_STEP_NODE,       /* a whole node that is no branch, or that has no terms */
    RTS_STEP_COMPARISON, /* one comparison; its first transition is for false, its second for true */
    RTS_STEP_RESULT,     /* the end of an expression: its term's value or, with no term, the truth that its hash is */
    RTS_STEP_JUMP,       /* no transition leads to one of these */
} RtsStepKind;

typedef struct {
    RtsStepKind kind;
    RtsHash hash;
    const RtsTerm *term; /* or NULL */
    guint node;          /* RTS_NONE in an expression's steps */
    guint first_transition, transition_count;
    guint first_arrival; /* a transition that leads here, or RTS_NONE */
} RtsStep;

typedef struct {
    guint from, to;
    guint edge;         /* for a transition out of a node */
    guint next_arrival; /* another transition to the same step, or RTS_NONE */
} RtsTransition;

typedef struct {
    const RtsGraph *graph;
    GArray *steps, *transitions;
    guint *by_edge; /* the transition of each edge out of a node that is a step; NULL for an expression */
    guint start;
} RtsSteps;

#define RTS_STEP(all, index) (&g_array_index((all)->steps, RtsStep, (index)))
#define RTS_TRANSITION(all, index) (&g_array_index((all)->transitions, RtsTransition, (index)))

RtsSteps *rts_steps_of_function(const RtsGraph *graph);
RtsSteps *rts_steps_of_expression(const RtsGraph *graph, const RtsTerm *term);
void rts_steps_free(RtsSteps *steps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSteps, rts_steps_free)

/* Where such an edge leads. */
guint rts_steps_along(const RtsSteps *steps, guint edge);

/* Where a comparison's transition for this outcome leads. */
guint rts_steps_after(const RtsSteps *steps, const RtsStep *comparison, gboolean outcome);

/* Whether the term's steps are more than one result. */
gboolean rts_term_branches(const RtsTerm *term);

/* A term's child, from 0. */
const RtsTerm *rts_term_child(const RtsTerm *term, guint index);
