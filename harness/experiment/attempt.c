/*
 * Most selections need not be made trial by trial. A contender that knows the change mostly answers for the whole pool,
 * with the tests that it keeps or with an order, so it works once for each version. Any other has its answers from
 * shared_work.c, unless suites are scarce: all versions would then rest on the same few random draws.
 */
#include "core/clock.h"
#include "harness/experiment/contest_parts.h"

struct RtsAttempt {
    const RtsContest *contest;
    guint index, version_index;
    const RtsContender *contender;
    const RtsVersion *version;
    double seconds;
    RtsFindings *findings;
    RtsTestSet *kept;
    guint *order; /* of the pool, or of the current suite */
    gboolean orders_pool;
    RtsTestSet *scratch;
    /* Of the current set: */
    guint set_index;
    const RtsSuiteSet *set;
    const RtsShared *shared;
    gboolean draws_afresh; /* though it does not know the change, it does not take the shared answers */
    gsl_rng *random;
    double selected_seconds;
};

/* The tests that a program names, each once, and then the other members of the suite at random. */
static void complete_order(RtsAttempt *attempt, const GArray *named, const RtsSuite *suite, gsl_rng *random)
{
    guint count = 0;
    rts_test_set_clear(attempt->scratch);
    for (guint i = 0; named != NULL && i < named->len; i++) {
        const guint test = g_array_index(named, guint, i);
        if (!rts_test_set_contains(attempt->scratch, test))
            attempt->order[count++] = test;
        rts_test_set_add(attempt->scratch, test);
    }
    const guint named_count = count;
    for (guint i = 0; i < suite->size; i++)
        if (!rts_test_set_contains(attempt->scratch, suite->members[i]))
            attempt->order[count++] = suite->members[i];
    rts_tests_shuffle(attempt->order + named_count, count - named_count, random);
}

static void add_named(RtsTestSet *tests, const GArray *named)
{
    for (guint i = 0; named != NULL && i < named->len; i++)
        rts_test_set_add(tests, g_array_index(named, guint, i));
}

/* All contenders that are made of one ordering or program draw the same numbers. */
static gsl_rng *stream_of_order(const RtsAttempt *attempt, const char *kind)
{
    const RtsContender *contender = attempt->contender;
    g_autofree char *name =
        g_path_get_basename(contender->program != NULL ? contender->program : contender->ordering->name);
    return rts_random_new(attempt->contest->work->plan->seed, "ordering", attempt->contest->work->name,
                          attempt->version->name, name, kind, NULL);
}

static void order_pool(RtsAttempt *attempt, const GArray *named)
{
    const RtsRecord *record = attempt->contest->record;
    const RtsOrdering *ordering = attempt->contender->ordering;
    g_autoptr(RtsTestSet) pool = rts_test_set_new(record->pool_size);
    rts_test_set_fill(pool);
    guint size = 0;
    g_autofree guint *members = rts_test_set_members(pool, &size);
    g_autoptr(gsl_rng) random = stream_of_order(attempt, "");
    complete_order(attempt, named, &(RtsSuite){pool, members, size}, random);
    attempt->orders_pool = TRUE;
    if (ordering == NULL)
        return;
    const RtsOrderingInput input = {rts_change_to(record, attempt->version->program), record->test_seconds,
                                    ordering->clairvoyant ? attempt->version->revealing : NULL};
    gpointer state = ordering->start != NULL ? ordering->start(&input) : NULL;
    RtsOrder order = {attempt->order, size, 0, 0, ordering, &input, state};
    while (order.placed < size)
        rts_order_at(&order, order.placed);
    if (state != NULL)
        ordering->stop(state);
}

static void analyse(RtsAttempt *attempt)
{
    const RtsContender *contender = attempt->contender;
    const RtsRecord *record = attempt->contest->record;
    const RtsAnswer *answer = attempt->contest->answers[attempt->index];
    const GArray *named = answer != NULL ? rts_answer_tests(answer, attempt->version->name, 0, 0) : NULL;
    if (contender->technique != NULL) {
        const RtsChange change = rts_change_to(record, attempt->version->program);
        g_autoptr(gsl_rng) random = rts_random_new(attempt->contest->work->plan->seed, NULL);
        attempt->findings = rts_technique_analyse(contender->name, &change);
        attempt->kept = rts_technique_select_from_pool(attempt->findings, random);
        if (contender->technique->select != NULL)
            g_clear_pointer(&attempt->kept, rts_test_set_free); /* that was only for the time */
    } else if (contender->orders || contender->percentage >= 0) {
        attempt->order = g_new(guint, record->pool_size);
        if (answer == NULL || !rts_answer_is_by_suite(answer))
            order_pool(attempt, named);
    } else if (answer != NULL && !rts_answer_is_by_suite(answer)) {
        attempt->kept = rts_test_set_new(record->pool_size);
        add_named(attempt->kept, named);
    }
}

RtsAttempt *rts_attempt_new(const RtsContest *contest, guint contender, guint version)
{
    RtsAttempt *attempt = g_new(RtsAttempt, 1);
    *attempt = (RtsAttempt){contest,
                            contender,
                            version,
                            rts_contest_contender(contest, contender),
                            contest->record->versions->pdata[version],
                            .scratch = rts_test_set_new(contest->record->pool_size)};
    if (attempt->contender->knows_change) {
        const RtsAnswer *answer = contest->answers[contender];
        const double start = rts_thread_seconds();
        analyse(attempt);
        attempt->seconds = attempt->version->graph_seconds +
                           (answer != NULL ? rts_answer_seconds(answer) : rts_thread_seconds() - start);
    }
    return attempt;
}

void rts_attempt_free(RtsAttempt *attempt)
{
    g_clear_pointer(&attempt->findings, rts_findings_free);
    g_free(attempt->kept);
    g_free(attempt->order);
    g_free(attempt->scratch);
    gsl_rng_free(attempt->random);
    g_free(attempt);
}

static void prepare_to_draw(RtsAttempt *attempt)
{
    const RtsRecord *record = attempt->contest->record;
    const RtsChange none = rts_change_to(record, record->base);
    if (attempt->contender->ordering != NULL && attempt->order == NULL)
        attempt->order = g_new(guint, record->pool_size);
    if (attempt->contender->technique != NULL && attempt->findings == NULL)
        attempt->findings = rts_technique_analyse(attempt->contender->name, &none);
}

void rts_attempt_begin(RtsAttempt *attempt, guint set)
{
    const RtsSubjectWork *work = attempt->contest->work;
    attempt->set_index = set;
    attempt->set = attempt->contest->sets->pdata[set];
    attempt->shared = rts_contest_shared(attempt->contest, set, attempt->index);
    attempt->draws_afresh = attempt->set->is_scarce && !attempt->contender->knows_change;
    if (attempt->draws_afresh)
        prepare_to_draw(attempt);
    gsl_rng_free(attempt->random);
    attempt->random = attempt->order != NULL
                          ? stream_of_order(attempt, attempt->set->row.kind)
                          : rts_random_new(work->plan->seed, "selection", work->name, attempt->version->name,
                                           attempt->set->row.kind, attempt->contender->name, NULL);
    attempt->selected_seconds = attempt->kept != NULL   ? rts_tests_sum(attempt->kept, attempt->set->test_seconds)
                                : attempt->draws_afresh ? 0
                                                        : attempt->shared->selected_seconds;
}

static const GArray *named_for(const RtsAttempt *attempt, guint suite)
{
    return rts_answer_tests(attempt->contest->answers[attempt->index], attempt->version->name, attempt->set_index,
                            suite);
}

static RtsOrder order_of(RtsAttempt *attempt, guint suite)
{
    if (attempt->draws_afresh) {
        complete_order(attempt, NULL, &attempt->set->suites[suite], attempt->random);
        return rts_shared_order(attempt->contest, attempt->contender->ordering, attempt->order,
                                attempt->set->suites[suite].size);
    }
    if (!attempt->orders_pool)
        complete_order(attempt, named_for(attempt, suite), &attempt->set->suites[suite], attempt->random);
    return (RtsOrder){.tests = attempt->order,
                      .count = attempt->orders_pool ? attempt->contest->record->pool_size
                                                    : attempt->set->suites[suite].size};
}

const RtsTestSet *rts_attempt_select(RtsAttempt *attempt, guint suite, guint *size)
{
    if (attempt->shared->selections != NULL && !attempt->draws_afresh) {
        *size = attempt->shared->sizes[suite];
        return attempt->shared->selections->pdata[suite];
    }
    if (attempt->kept != NULL) {
        *size = rts_test_set_count_common(attempt->kept, attempt->set->suites[suite].tests);
        return attempt->kept;
    }
    if (attempt->findings != NULL) {
        rts_technique_select(attempt->findings, &attempt->set->suites[suite], attempt->random, attempt->scratch);
    } else if (attempt->order != NULL) {
        RtsOrder order = order_of(attempt, suite);
        rts_order_select(&order, attempt->set, suite, attempt->contender->percentage,
                         rts_contest_budget(attempt->contest), attempt->scratch);
    } else {
        rts_test_set_clear(attempt->scratch);
        add_named(attempt->scratch, named_for(attempt, suite));
    }
    *size = rts_test_set_count(attempt->scratch);
    attempt->selected_seconds +=
        rts_tests_sum(attempt->scratch, attempt->contest->record->test_seconds) / attempt->set->count;
    return attempt->scratch;
}

RtsFirstRevealing rts_attempt_order(RtsAttempt *attempt, guint suite)
{
    if (attempt->shared->firsts != NULL && !attempt->draws_afresh)
        return attempt->shared->firsts[(gsize)attempt->version_index * attempt->set->count + suite];
    RtsOrder order = order_of(attempt, suite);
    return rts_order_find(&order, attempt->set, suite, attempt->version->revealing,
                          attempt->contest->record->test_seconds);
}

const RtsTestSet *rts_attempt_kept(const RtsAttempt *attempt)
{
    return attempt->kept;
}

double rts_attempt_seconds(const RtsAttempt *attempt)
{
    return attempt->seconds + attempt->shared->seconds;
}

double rts_attempt_selected_seconds(const RtsAttempt *attempt)
{
    return attempt->selected_seconds;
}

const char *rts_attempt_machine(const RtsAttempt *attempt)
{
    const RtsContest *contest = attempt->contest;
    const char *measured = contest->record->origin.machine; /* NULL in a chain that is being measured */
    return rts_attempt_seconds(attempt) > 0 && measured != NULL && !g_str_equal(measured, contest->machine)
               ? g_intern_string(contest->machine)
               : NULL;
}
