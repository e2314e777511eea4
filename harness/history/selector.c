#include "harness/history/selector.h"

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
    if (selector->method->foresee != NULL)
        selector->method->foresee(candidates, failing, selector->priorities);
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
