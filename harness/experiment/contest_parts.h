/* What contest.c, shared_work.c and attempt.c have in common. */
#pragma once

#include "harness/experiment/contest.h"
#include "harness/experiment/order.h"
#include "harness/experiment/program.h"

/* What a contender that does not know the change gives on one set. */
typedef struct {
    GPtrArray *selections; /* RtsTestSet, for each suite */
    guint *sizes;
    double selected_seconds;   /* their mean */
    RtsFirstRevealing *firsts; /* or, of an ordering: [version][suite] */
    double seconds;            /* its own, for one suite */
    GMutex lock;               /* of the two times */
} RtsShared;

struct RtsContest {
    const RtsSubjectWork *work;
    const RtsRecord *record;
    const GPtrArray *sets;
    const gboolean *needed;
    RtsShared *shared;   /* [set][contender] */
    RtsAnswer **answers; /* by contender */
    GPtrArray *asked;    /* the same, each once */
    RtsReveals reveals;
    RtsOrderingInput input; /* for the orderings that do not know the change, */
    GHashTable *states;     /* and what each of them has made of it */
    char *machine;
    RtsJobs jobs;
};

static inline RtsContender *rts_contest_contender(const RtsContest *contest, guint index)
{
    return contest->work->contenders->pdata[index];
}

static inline gboolean rts_contest_needs(const RtsContest *contest, guint index)
{
    return (contest->needed == NULL || contest->needed[index]) &&
           !rts_contender_failed(rts_contest_contender(contest, index));
}

static inline RtsShared *rts_contest_shared(const RtsContest *contest, guint set, guint contender)
{
    return &contest->shared[set * contest->work->contenders->len + contender];
}

static inline RtsChange rts_change_to(const RtsRecord *record, const RtsProgram *version)
{
    return (RtsChange){record->base, version, record->profile, record->pool_size};
}

/* The tests' seconds if shares are of time, and else NULL. */
static inline const double *rts_contest_budget(const RtsContest *contest)
{
    return contest->work->plan->budget_in_time ? contest->record->test_seconds : NULL;
}

/* An order of these tests, none of them placed yet, by an ordering that does not know the change. */
RtsOrder rts_shared_order(const RtsContest *contest, const RtsOrdering *ordering, guint *tests, guint count);

/* Fills in, and frees, `shared` and all that it takes. */
void rts_shared_work_do(RtsContest *contest);
void rts_shared_work_clear(RtsContest *contest);
