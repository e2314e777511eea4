/*
 * A contender that does not know the change works on each suite once, for all versions, and orders it only as far as
 * anyone will look.
 */
#include "core/clock.h"
#include "harness/experiment/contest_parts.h"

RtsOrder rts_shared_order(const RtsContest *contest, const RtsOrdering *ordering, guint *tests, guint count)
{
    return (RtsOrder){tests, count, .ordering = ordering, .input = &contest->input,
                      .state = g_hash_table_lookup(contest->states, ordering->name)};
}

static void make_room(const RtsContest *contest, const RtsContender *user, RtsShared *shared, const RtsSuiteSet *set)
{
    if (user->orders) {
        shared->firsts = g_new0(RtsFirstRevealing, (gsize)contest->record->versions->len * set->count);
        return;
    }
    shared->selections = g_ptr_array_new_full(set->count, g_free);
    g_ptr_array_set_size(shared->selections, (gint)set->count);
    shared->sizes = g_new(guint, set->count);
}

static void add_selection(const RtsContest *contest, RtsShared *shared, guint suite, RtsTestSet *selected)
{
    const double seconds = rts_tests_sum(selected, contest->record->test_seconds);
    shared->selections->pdata[suite] = selected;
    shared->sizes[suite] = rts_test_set_count(selected);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
    shared->selected_seconds += seconds / shared->selections->len;
}

static void use_order(const RtsContest *contest, const RtsContender *user, RtsShared *shared, RtsOrder *order,
                      const RtsSuiteSet *set, guint suite)
{
    if (user->orders) {
        rts_order_find_all(order, set, suite, contest->reveals, contest->record->test_seconds, shared->firsts);
        return;
    }
    RtsTestSet *selected = rts_test_set_new(contest->record->pool_size);
    rts_order_select(order, set, suite, user->percentage, rts_contest_budget(contest), selected);
    add_selection(contest, shared, suite, selected);
}

/* Suites that are shuffled one after another, by one stream, and then ordered on several cores. */
enum { BATCH = 200 };
typedef struct {
    const RtsContest *contest;
    guint set, first;
    const RtsOrdering *ordering;
    guint *tests[BATCH];
} Batch;

/* One order serves all contenders that are made of this ordering, and is timed as far as each reads it. */
static gboolean order_suite(guint index, G_GNUC_UNUSED guint worker, gpointer data, G_GNUC_UNUSED GError **error)
{
    const Batch *batch = data;
    const RtsContest *contest = batch->contest;
    const RtsSuiteSet *set = contest->sets->pdata[batch->set];
    const double start = rts_thread_seconds();
    g_autofree guint *tests = batch->tests[index];
    RtsOrder order = rts_shared_order(contest, batch->ordering, tests, set->suites[batch->first + index].size);
    for (guint i = 0; i < contest->work->contenders->len; i++) {
        const RtsContender *user = rts_contest_contender(contest, i);
        RtsShared *shared = rts_contest_shared(contest, batch->set, i);
        if (user->ordering != order.ordering || !rts_contest_needs(contest, i))
            continue;
        use_order(contest, user, shared, &order, set, batch->first + index);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
        shared->seconds += user->by_chance ? 0 : (rts_thread_seconds() - start) / set->count;
    }
    return TRUE;
}

static void order_suites(const RtsContest *contest, guint set_index, const RtsOrdering *ordering)
{
    const RtsSuiteSet *set = contest->sets->pdata[set_index];
    g_autoptr(gsl_rng) random =
        rts_random_new(contest->work->plan->seed, "ordering", contest->work->name, set->row.kind, ordering->name, NULL);
    for (guint i = 0; i < contest->work->contenders->len; i++)
        if (rts_contest_contender(contest, i)->ordering == ordering && rts_contest_needs(contest, i))
            make_room(contest, rts_contest_contender(contest, i), rts_contest_shared(contest, set_index, i), set);
    Batch batch = {contest, set_index, .ordering = ordering};
    for (; batch.first < set->count; batch.first += BATCH) {
        const guint count = MIN(set->count - batch.first, BATCH);
        for (guint i = 0; i < count; i++) {
            const RtsSuite *suite = &set->suites[batch.first + i];
            batch.tests[i] = g_memdup2(suite->members, suite->size * sizeof *suite->members);
            rts_tests_shuffle(batch.tests[i], suite->size, random);
        }
        rts_parallel_for(contest->jobs, count, order_suite, &batch, NULL);
    }
}

static gboolean work_on_set(guint index, G_GNUC_UNUSED guint worker, gpointer data, G_GNUC_UNUSED GError **error)
{
    const RtsContest *contest = data;
    const guint set_index = index / contest->work->contenders->len, own = index % contest->work->contenders->len;
    const RtsContender *contender = rts_contest_contender(contest, own);
    const RtsSuiteSet *set = contest->sets->pdata[set_index];
    if (contender->knows_change || !rts_contest_needs(contest, own))
        return TRUE;
    if (contender->ordering != NULL) {
        guint first_user = 0;
        while (rts_contest_contender(contest, first_user)->ordering != contender->ordering ||
               !rts_contest_needs(contest, first_user))
            first_user++;
        if (first_user == own)
            order_suites(contest, set_index, contender->ordering);
        return TRUE;
    }
    const RtsChange none = rts_change_to(contest->record, contest->record->base);
    g_autoptr(RtsFindings) findings = rts_technique_analyse(contender->name, &none);
    g_autoptr(gsl_rng) random = rts_random_new(contest->work->plan->seed, "selection", contest->work->name,
                                               set->row.kind, contender->name, NULL);
    make_room(contest, contender, rts_contest_shared(contest, set_index, own), set);
    for (guint i = 0; i < set->count; i++) {
        RtsTestSet *selected = rts_test_set_new(contest->record->pool_size);
        rts_technique_select(findings, &set->suites[i], random, selected);
        add_selection(contest, rts_contest_shared(contest, set_index, own), i, selected);
    }
    return TRUE;
}

void rts_shared_work_do(RtsContest *contest)
{
    const RtsRecord *record = contest->record;
    const guint count = contest->work->contenders->len;
    contest->shared = g_new0(RtsShared, (gsize)contest->sets->len * count);
    contest->input = (RtsOrderingInput){rts_change_to(record, record->base), record->test_seconds, NULL};
    contest->states = g_hash_table_new(g_str_hash, g_str_equal);
    if (contest->work->plan->orderings != NULL)
        contest->reveals = rts_reveals_of(record);
    for (guint i = 0; i < count; i++) {
        const RtsOrdering *ordering = rts_contest_contender(contest, i)->ordering;
        if (ordering != NULL && ordering->start != NULL && !ordering->knows_change && rts_contest_needs(contest, i) &&
            !g_hash_table_contains(contest->states, ordering->name))
            g_hash_table_insert(contest->states, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(ordering->name)),
                                ordering->start(&contest->input));
    }
    rts_parallel_for(contest->jobs, contest->sets->len * count, work_on_set, contest, NULL);
}

void rts_shared_work_clear(RtsContest *contest)
{
    for (RtsShared *shared = contest->shared; shared < rts_contest_shared(contest, contest->sets->len, 0); shared++) {
        g_clear_pointer(&shared->selections, g_ptr_array_unref);
        g_free(shared->sizes);
        g_free(shared->firsts);
        g_mutex_clear(&shared->lock);
    }
    g_free(contest->shared);
    for (const RtsOrdering *const *row = rts_orderings(); *row != NULL; row++)
        if (g_hash_table_contains(contest->states, (*row)->name))
            (*row)->stop(g_hash_table_lookup(contest->states, (*row)->name));
    g_hash_table_unref(contest->states);
    g_free(contest->reveals.bits);
}
