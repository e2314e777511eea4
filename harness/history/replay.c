#include "harness/history/replay.h"

#include "core/error.h"

RtsSelector *rts_selector_new(const RtsHistoryTechnique *technique, guint test_count, guint64 seed)
{
    const RtsHistoryMethod *method = technique->method;
    RtsSelector *selector = g_new0(RtsSelector, 1);
    selector->method = method;
    selector->random = rts_random_new(seed, "history", NULL);
    selector->priorities = g_new0(double, test_count);
    selector->picker = rts_picker_new(test_count);
    if (method->start != NULL)
        selector->state = method->start(test_count, technique->parameters, selector->random);
    return selector;
}

void rts_selector_free(RtsSelector *selector)
{
    if (selector->method->stop != NULL)
        selector->method->stop(selector->state);
    gsl_rng_free(selector->random);
    g_free(selector->priorities);
    rts_picker_free(selector->picker);
    g_free(selector);
}

void rts_selector_rank(RtsSelector *selector, const RtsCandidates *candidates, const guint8 *failing)
{
    if (selector->method->rank_by_verdicts != NULL)
        selector->method->rank_by_verdicts(candidates, failing, selector->priorities);
    else if (selector->method->rank != NULL)
        selector->method->rank(selector->state, candidates, selector->priorities);
}

void rts_selector_pick(RtsSelector *selector, const RtsCandidates *candidates, double budget)
{
    RtsCandidates counted = *candidates;
    if (selector->method->divides) {
        counted.costs = NULL;
        budget = 0;
        for (guint i = 0; i < candidates->count; i++)
            budget += selector->priorities[i] > 0;
    }
    rts_picker_pick(selector->picker, &counted, selector->priorities, budget, selector->random);
}

void rts_selector_learn(RtsSelector *selector, const RtsVerdicts *verdicts)
{
    if (selector->method->learn != NULL)
        selector->method->learn(selector->state, verdicts);
}

struct RtsReplay {
    RtsReplayPlan plan;
    RtsSelector *selector;
    guint next;
    guint8 *failing;
    guint *fails;
    guint *passed;
    guint *failed;
    RtsReplayedSession step;
};

gboolean rts_budget_check(RtsBudgetKind kind, gboolean timed, GError **error)
{
    return kind == RTS_BUDGET_TESTS || timed ||
           rts_fail(error, RTS_ERROR_INPUT, "a budget in time needs durations, and this history has none");
}

double rts_budget_allows(RtsSessionBudget budget, guint count, double total_cost)
{
    return rts_share_of(budget.amount, budget.kind == RTS_BUDGET_TESTS  ? count
                                       : budget.kind == RTS_BUDGET_TIME ? total_cost
                                                                        : 1);
}

RtsReplay *rts_replay_new(const RtsReplayPlan *plan)
{
    const guint test_count = plan->timeline->test_count;
    RtsReplay *replay = g_new0(RtsReplay, 1);
    replay->plan = *plan;
    replay->selector = rts_selector_new(plan->technique, test_count, plan->seed);
    replay->step.picker = replay->selector->picker;
    replay->step.failing = replay->failing = g_new0(guint8, test_count);
    replay->step.fails = replay->fails = g_new(guint, test_count);
    replay->step.seen.passed = replay->passed = g_new(guint, test_count);
    replay->step.seen.failed = replay->failed = g_new(guint, test_count);
    return replay;
}

void rts_replay_free(RtsReplay *replay)
{
    rts_selector_free(replay->selector);
    g_free(replay->failing);
    g_free(replay->fails);
    g_free(replay->passed);
    g_free(replay->failed);
    g_free(replay);
}

/* Replaces the last session's fails by those that are forwarded and the stage's own. */
static void gather_fails(RtsReplay *replay, const RtsStage *stage)
{
    RtsReplayedSession *step = &replay->step;
    for (guint i = 0; i < step->seen.fail_count; i++)
        replay->failing[step->seen.failed[i]] = FALSE;
    guint count = 0;
    for (guint i = 0; i < step->fail_count; i++) {
        const guint test = replay->fails[i];
        replay->failing[test] &= replay->plan.forwarding && rts_status_is_alive(stage->statuses[test]);
        replay->fails[count] = test;
        count += replay->failing[test];
    }
    for (guint i = 0; i < stage->fail_count; i++)
        if (!replay->failing[stage->fails[i]]) {
            replay->failing[stage->fails[i]] = TRUE;
            replay->fails[count++] = stage->fails[i];
        }
    step->fail_count = count;
}

static void run_selected(RtsReplay *replay, const RtsStage *stage)
{
    const RtsPicker picker = *replay->selector->picker;
    guint passes = 0, fails = 0;
    for (guint i = 0; i < picker.count; i++) {
        const guint test = stage->alive[rts_rank_index(picker.ranks[i])];
        if (replay->failing[test])
            replay->failed[fails++] = test;
        else
            replay->passed[passes++] = test;
    }
    replay->step.seen.pass_count = passes;
    replay->step.seen.fail_count = fails;
}

const RtsReplayedSession *rts_replay_next(RtsReplay *replay)
{
    const RtsReplayPlan *plan = &replay->plan;
    if (replay->next == plan->timeline->stage_count)
        return NULL;
    const RtsStage *stage = &plan->timeline->stages[replay->next];
    const RtsCandidates candidates = {
        .session = replay->next,
        .count = stage->alive_count,
        .tests = stage->alive,
        .costs = plan->budget.kind != RTS_BUDGET_TESTS ? stage->costs : NULL,
    };
    replay->step.stage = stage;
    replay->step.seen.session = replay->next++;
    gather_fails(replay, stage);
    rts_selector_rank(replay->selector, &candidates, replay->failing);
    rts_selector_pick(replay->selector, &candidates,
                      rts_budget_allows(plan->budget, stage->alive_count, stage->total_cost));
    run_selected(replay, stage);
    const double total = candidates.costs != NULL ? stage->total_cost : stage->alive_count;
    replay->step.seen.share = total > 0 ? replay->selector->picker->cost / total : 1;
    rts_selector_learn(replay->selector, &replay->step.seen);
    return &replay->step;
}
