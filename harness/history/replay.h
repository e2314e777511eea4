/* Lets a technique live through a timeline, session by session, under a budget. */
#pragma once

#include "harness/history/picker.h"
#include "harness/history/timeline.h"

/* A technique at work: it ranks, the budget picks, and it learns. The selection for the next session uses one too. */
typedef struct {
    const RtsHistoryMethod *method;
    gpointer state;
    gsl_rng *random;
    double *priorities;
    RtsPicker *picker;
} RtsSelector;

/* The technique must outlive the selector. */
RtsSelector *rts_selector_new(const RtsHistoryTechnique *technique, guint test_count, guint64 seed);
void rts_selector_free(RtsSelector *selector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSelector, rts_selector_free)

/* Only a clairvoyant technique is shown `failing`. */
void rts_selector_rank(RtsSelector *selector, const RtsCandidates *candidates, const guint8 *failing);

/* Fills the picker from the last ranking. */
void rts_selector_pick(RtsSelector *selector, const RtsCandidates *candidates, double budget);

void rts_selector_learn(RtsSelector *selector, const RtsVerdicts *verdicts);

typedef enum { RTS_BUDGET_TESTS, RTS_BUDGET_TIME, RTS_BUDGET_SECONDS } RtsBudgetKind;

typedef struct {
    RtsBudgetKind kind;
    double amount; /* a share of each session's tests, or of its time; or seconds */
} RtsSessionBudget;

/* Refuses a budget in time for a history without durations. */
gboolean rts_budget_check(RtsBudgetKind kind, gboolean timed, GError **error);

/* How many tests, or how much time, the budget allows in a session. */
double rts_budget_allows(RtsSessionBudget budget, guint count, double total_cost);

typedef struct {
    const RtsTimeline *timeline; /* timed, unless the budget is in tests */
    const RtsHistoryTechnique *technique;
    RtsSessionBudget budget;
    gboolean forwarding; /* a fail that was not selected stays until its test is selected or no longer alive */
    guint64 seed;
} RtsReplayPlan;

/* What happened in one session. */
typedef struct {
    const RtsStage *stage;
    const RtsPicker *picker; /* the selection, as indexes into stage->alive */
    guint fail_count;
    const guint *fails;    /* with the forwarded ones, in no order */
    const guint8 *failing; /* the same by test */
    RtsVerdicts seen;
} RtsReplayedSession;

typedef struct RtsReplay RtsReplay;

RtsReplay *rts_replay_new(const RtsReplayPlan *plan);
void rts_replay_free(RtsReplay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsReplay, rts_replay_free)

/* The next session, which holds until the next call, or NULL after the last. */
const RtsReplayedSession *rts_replay_next(RtsReplay *replay);
