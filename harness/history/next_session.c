/*
 * Once a team selects, a test that is absent from last night's report is most often just one that was not selected.
 * So it stays a candidate, until so many tests have run without it that all could have run several times.
 */
#include "harness/history/next_session.h"

#include <math.h>

#include "core/error.h"
#include "harness/history/test_list.h"

typedef struct {
    guint test_count;
    RtsSelector *selector;
    RtsCosts *costs;
    gboolean in_time; /* the budget */
    double rounds;
    double *last_seen; /* by test: 1 + the rounds up to its last cell; 0 if it is not alive */
    guint *tests, *passed, *failed;
    RtsCandidates candidates;
    guint forgotten_count;
} Memory;

static void note_presence(Memory *memory, const RtsSession *session)
{
    for (guint test = 0; test < memory->test_count; test++)
        if (session->statuses[test] != RTS_STATUS_UNKNOWN)
            memory->last_seen[test] = rts_status_is_alive(session->statuses[test]) ? memory->rounds + 1 : 0;
}

static void list_candidates(Memory *memory)
{
    memory->candidates.count = memory->forgotten_count = 0;
    for (guint test = 0; test < memory->test_count; test++) {
        if (memory->last_seen[test] == 0)
            continue;
        if (memory->rounds + 1 - memory->last_seen[test] < (double)RTS_ROUNDS_UNTIL_FORGOTTEN)
            memory->tests[memory->candidates.count++] = test;
        else
            memory->forgotten_count++;
    }
}

/* A skipped test had its turn and found nothing; it would otherwise be the most overdue one for ever. */
static void relive(Memory *memory, const RtsSession *session)
{
    note_presence(memory, session);
    list_candidates(memory);
    const RtsCandidates *candidates = &memory->candidates;
    double total_cost = 0, cost = 0;
    g_autofree float *costs = rts_costs_expect(memory->costs, candidates->tests, candidates->count, &total_cost);
    RtsVerdicts verdicts = {.session = candidates->session, .passed = memory->passed, .failed = memory->failed};
    for (guint i = 0; i < candidates->count; i++) {
        const guint test = candidates->tests[i];
        if (session->statuses[test] < RTS_STATUS_SKIPPED)
            continue;
        cost += costs[i];
        if (session->statuses[test] == RTS_STATUS_FAILED)
            memory->failed[verdicts.fail_count++] = test;
        else
            memory->passed[verdicts.pass_count++] = test;
    }
    const double of_tests = (double)(verdicts.pass_count + verdicts.fail_count) / MAX(candidates->count, 1);
    const double of_time = total_cost > 0 ? cost / total_cost : 1;
    verdicts.share = memory->in_time ? of_time : of_tests;
    rts_selector_rank(memory->selector, candidates, NULL);
    rts_selector_learn(memory->selector, &verdicts);
    rts_costs_learn(memory->costs, session, candidates->tests, candidates->count);
    memory->rounds += verdicts.share;
    note_presence(memory, session);
    memory->candidates.session++;
}

/*
 * Keeps the candidates that can be run. A list overrules the history, but a program in it stands for those of its cases
 * that seem to exist still.
 */
static void list_runnable(Memory *memory, const RtsHistory *history, const RtsTestList *list)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; list != NULL && i < list->names->len; i++)
        g_hash_table_add(named, list->names->pdata[i]);
    list_candidates(memory);
    g_autofree guint8 *seems_alive = g_new0(guint8, memory->test_count);
    for (guint i = 0; i < memory->candidates.count; i++)
        seems_alive[memory->tests[i]] = TRUE;
    g_autoptr(GHashTable) with_live_cases = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint test = 0; test < memory->test_count; test++) {
        const RtsCaseAddress *address = g_hash_table_lookup(history->cases, history->tests->pdata[test]);
        if (address != NULL && seems_alive[test])
            g_hash_table_add(with_live_cases, address->program);
    }
    memory->candidates.count = 0;
    for (guint test = 0; test < memory->test_count; test++) {
        const char *name = history->tests->pdata[test];
        const RtsCaseAddress *address = g_hash_table_lookup(history->cases, name);
        const gboolean is_listed = g_hash_table_contains(named, name) ||
                                   (address != NULL && g_hash_table_contains(named, address->program) &&
                                    (seems_alive[test] || !g_hash_table_contains(with_live_cases, address->program)));
        if ((list != NULL ? is_listed : seems_alive[test]) && !g_str_has_suffix(name, RTS_OUTSIDE))
            memory->tests[memory->candidates.count++] = test;
    }
    if (list != NULL)
        memory->forgotten_count = 0;
}

static void select_next(Memory *memory, RtsSessionBudget budget, gboolean timed, RtsNextSession *next)
{
    RtsCandidates candidates = memory->candidates;
    *next = (RtsNextSession){.tests = g_array_new(FALSE, FALSE, sizeof(guint)),
                             .candidate_count = candidates.count,
                             .forgotten_count = memory->forgotten_count};
    g_autofree float *costs = rts_costs_expect(memory->costs, candidates.tests, candidates.count, &next->total_cost);
    const double allowed = rts_budget_allows(budget, candidates.count, next->total_cost);
    candidates.costs = budget.kind != RTS_BUDGET_TESTS ? costs : NULL;
    rts_selector_rank(memory->selector, &candidates, NULL);
    rts_selector_pick(memory->selector, &candidates, allowed);

    const RtsPicker *picker = memory->selector->picker;
    qsort(picker->ranks, picker->count, sizeof(RtsRank), rts_rank_compare);
    for (guint i = 0; i < picker->count; i++) {
        g_array_append_val(next->tests, candidates.tests[rts_rank_index(picker->ranks[i])]);
        next->cost += costs[rts_rank_index(picker->ranks[i])];
    }
    for (guint i = 0; candidates.costs != NULL && i < candidates.count; i++)
        next->oversized_count += costs[i] > allowed;
    if (!timed)
        next->cost = next->total_cost = NAN;
}

gboolean rts_next_session_select(const RtsHistory *history, const RtsHistorySettings *settings, RtsNextSession *next,
                                 GError **error)
{
    const RtsHistoryTechnique *technique = &settings->technique;
    gboolean timed = FALSE;
    for (guint i = 0; i < history->sessions->len; i++)
        timed |= rts_history_session(history, i)->durations != NULL;
    if (technique->method->rank_by_verdicts != NULL)
        return rts_fail(error, RTS_ERROR_USAGE, "%s is an oracle: it would need the verdicts beforehand",
                        technique->name);
    if (!rts_budget_check(settings->budget.kind, timed, error))
        return FALSE;

    const guint count = history->tests->len;
    g_autoptr(RtsSelector) selector = rts_selector_new(technique, count, settings->seed);
    g_autofree RtsCosts *costs = rts_costs_new(count);
    g_autofree double *last_seen = g_new0(double, count);
    g_autofree guint *tests = g_new(guint, count), *passed = g_new(guint, count), *failed = g_new(guint, count);
    Memory memory = {.test_count = count,
                     .selector = selector,
                     .costs = costs,
                     .in_time = settings->budget.kind != RTS_BUDGET_TESTS,
                     .last_seen = last_seen,
                     .tests = tests,
                     .passed = passed,
                     .failed = failed,
                     .candidates.tests = tests};
    for (guint i = 0; i < history->sessions->len; i++) {
        relive(&memory, rts_history_session(history, i));
        gsl_rng_get(selector->random); /* as picking would have, so that each night breaks its ties anew */
    }
    list_runnable(&memory, history, settings->reading.listed);
    select_next(&memory, settings->budget, timed, next);
    return TRUE;
}
