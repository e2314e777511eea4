/*
 * Most selections need not be made trial by trial. A contender that does not know the change works on each suite once,
 * for all versions, and orders it only as far as anyone will look. One that does mostly answers for the whole pool,
 * with the tests that it keeps or with an order, so it works once for each version.
 */
#include "harness/experiment/contest.h"

#include "core/clock.h"
#include "harness/experiment/program.h"
#include "harness/record/origin.h"

/* What a contender that does not know the change gives on one set. */
typedef struct {
    GPtrArray *selections; /* RtsTestSet, for each suite */
    guint *sizes;
    double selected_seconds;   /* their mean */
    RtsFirstRevealing *firsts; /* or, of an ordering: [version][suite] */
    double seconds;            /* its own, for one suite */
    GMutex lock;               /* of the two times */
} Shared;

struct RtsContest {
    const RtsSubjectWork *work;
    const RtsRecord *record;
    const GPtrArray *sets;
    const gboolean *needed;
    Shared *shared;      /* [set][contender] */
    RtsAnswer **answers; /* by contender */
    GPtrArray *asked;    /* the same, each once */
    guint64 *reveals;    /* for each test, a bit for each version */
    guint version_words;
    char *machine;
    RtsJobs jobs;
};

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
    const Shared *shared;
    gsl_rng *random;
    double selected_seconds;
};

double rts_tests_sum(const RtsTestSet *tests, const double *values)
{
    double sum = 0;
    for (guint i = 0; i < tests->word_count; i++)
        for (guint64 word = tests->words[i]; word != 0; word &= word - 1)
            sum += values[i * 64 + (guint)__builtin_ctzll(word)];
    return sum;
}

static RtsContender *contender_at(const RtsContest *contest, guint index)
{
    return contest->work->contenders->pdata[index];
}

static gboolean is_needed(const RtsContest *contest, guint index)
{
    return (contest->needed == NULL || contest->needed[index]) && !rts_contender_failed(contender_at(contest, index));
}

static Shared *shared_at(const RtsContest *contest, guint set, guint contender)
{
    return &contest->shared[set * contest->work->contenders->len + contender];
}

static RtsChange change_to(const RtsRecord *record, const RtsProgram *version)
{
    return (RtsChange){record->base, version, record->profile, record->pool_size};
}

static void shuffle(guint *tests, guint count, gsl_rng *random)
{
    for (guint i = 1; i < count; i++) {
        const guint j = (guint)((guint64)gsl_rng_get(random) * (i + 1) >> 32), test = tests[i];
        tests[i] = tests[j];
        tests[j] = test;
    }
}

/* An order that is worked out as far as it is read. Tests that are not in the suite are passed over. */
typedef struct {
    guint *tests;
    guint count, placed, first_round;
    const RtsOrdering *ordering; /* NULL if all are placed */
    const RtsOrderingInput *input;
    gconstpointer state;
} Order;

static guint test_at(Order *order, guint index)
{
    if (index == order->placed && order->ordering != NULL) {
        const guint more =
            order->ordering->order(order->input, order->state, order->tests + index, order->count - index);
        order->placed = more > 0 ? index + more : order->count;
    }
    return order->tests[index];
}

/* The tests at the start of the order that fit the share, rounded as randomN rounds. */
static void take_share(const RtsContest *contest, Order *order, const RtsSuiteSet *set, guint suite, int percentage,
                       RtsTestSet *selected)
{
    const RtsSuite *from = &set->suites[suite];
    const double *seconds =
        contest->work->plan->budget_in_time && percentage < 100 ? contest->record->test_seconds : NULL;
    const guint64 whole_tests = ((guint64)from->size * (guint)percentage + 50) / 100;
    double left = seconds != NULL ? set->suite_seconds[suite] * percentage / 100 : (double)whole_tests;
    rts_test_set_clear(selected);
    for (guint i = 0; i < order->count && left > 0; i++) {
        const guint test = test_at(order, i);
        if (!rts_test_set_contains(from->tests, test))
            continue;
        left -= seconds != NULL ? seconds[test] : 1;
        if (left >= 0)
            rts_test_set_add(selected, test);
    }
}

/* As in APFDc, a fault counts as found in the middle of the test that reveals it. */
static RtsFirstRevealing first_at(guint position, double seconds_before, double own_seconds, double suite_seconds)
{
    return (RtsFirstRevealing){position,
                               suite_seconds > 0 ? (float)((seconds_before + own_seconds / 2) / suite_seconds) : 0};
}

/* Walks the order until every version that the suite reveals is found. */
static void find_all_firsts(const RtsContest *contest, Order *order, const RtsSuiteSet *set, guint suite,
                            RtsFirstRevealing *firsts)
{
    const guint words = contest->version_words;
    const double *seconds = contest->record->test_seconds;
    g_autofree guint64 *unfound = g_new0(guint64, words);
    for (guint i = 0; i < order->count; i++)
        for (guint word = 0; word < words; word++)
            unfound[word] |= contest->reveals[(gsize)order->tests[i] * words + word];
    guint left = 0;
    for (guint word = 0; word < words; word++)
        left += (guint)__builtin_popcountll(unfound[word]);
    double before = 0;
    for (guint i = 0; left > 0; i++) {
        const guint test = test_at(order, i);
        for (guint word = 0; word < words; word++) {
            guint64 found = unfound[word] & contest->reveals[(gsize)test * words + word];
            for (unfound[word] &= ~found; found != 0; found &= found - 1, left--)
                firsts[(gsize)(word * 64 + (guint)__builtin_ctzll(found)) * set->count + suite] =
                    first_at(i + 1, before, seconds[test], set->suite_seconds[suite]);
        }
        before += seconds[test];
    }
}

static void make_room(const RtsContest *contest, const RtsContender *user, Shared *shared, const RtsSuiteSet *set)
{
    if (user->orders) {
        shared->firsts = g_new0(RtsFirstRevealing, (gsize)contest->record->versions->len * set->count);
        return;
    }
    shared->selections = g_ptr_array_new_full(set->count, g_free);
    g_ptr_array_set_size(shared->selections, (gint)set->count);
    shared->sizes = g_new(guint, set->count);
}

static void add_selection(const RtsContest *contest, Shared *shared, guint suite, RtsTestSet *selected)
{
    const double seconds = rts_tests_sum(selected, contest->record->test_seconds);
    shared->selections->pdata[suite] = selected;
    shared->sizes[suite] = rts_test_set_count(selected);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
    shared->selected_seconds += seconds / shared->selections->len;
}

static void use_order(const RtsContest *contest, const RtsContender *user, Shared *shared, Order *order,
                      const RtsSuiteSet *set, guint suite)
{
    if (user->orders) {
        find_all_firsts(contest, order, set, suite, shared->firsts);
        return;
    }
    RtsTestSet *selected = rts_test_set_new(contest->record->pool_size);
    if (user->percentage >= 0)
        take_share(contest, order, set, suite, user->percentage, selected);
    for (guint i = 0; user->percentage < 0 && i < order->first_round; i++)
        rts_test_set_add(selected, order->tests[i]);
    add_selection(contest, shared, suite, selected);
}

/* Suites that are shuffled one after another, by one stream, and then ordered on several cores. */
enum { BATCH = 200 };
typedef struct {
    const RtsContest *contest;
    guint set, first;
    Order blank;
    guint *tests[BATCH];
} Batch;

/* One order serves all contenders that are made of this ordering, and is timed as far as each reads it. */
static gboolean order_suite(guint index, G_GNUC_UNUSED guint worker, gpointer data, G_GNUC_UNUSED GError **error)
{
    const Batch *batch = data;
    const RtsContest *contest = batch->contest;
    const RtsSuiteSet *set = contest->sets->pdata[batch->set];
    const double start = rts_thread_seconds();
    Order order = batch->blank;
    g_autofree guint *tests = order.tests = batch->tests[index];
    order.count = set->suites[batch->first + index].size;
    order.placed = order.first_round = order.ordering->order(order.input, order.state, tests, order.count);
    for (guint i = 0; i < contest->work->contenders->len; i++) {
        const RtsContender *user = contender_at(contest, i);
        Shared *shared = shared_at(contest, batch->set, i);
        if (user->ordering != order.ordering || !is_needed(contest, i))
            continue;
        use_order(contest, user, shared, &order, set, batch->first + index);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
        shared->seconds += user->by_chance ? 0 : (rts_thread_seconds() - start) / set->count;
    }
    return TRUE;
}

static void order_suites(const RtsContest *contest, guint set_index, const RtsOrdering *ordering)
{
    const RtsRecord *record = contest->record;
    const RtsSuiteSet *set = contest->sets->pdata[set_index];
    const RtsOrderingInput input = {change_to(record, record->base), record->test_seconds, NULL};
    gpointer state = ordering->start != NULL ? ordering->start(&input) : NULL;
    g_autoptr(gsl_rng) random =
        rts_random_new(contest->work->plan->seed, "ordering", contest->work->name, set->row.kind, ordering->name, NULL);
    for (guint i = 0; i < contest->work->contenders->len; i++)
        if (contender_at(contest, i)->ordering == ordering && is_needed(contest, i))
            make_room(contest, contender_at(contest, i), shared_at(contest, set_index, i), set);
    Batch batch = {contest, set_index, .blank = {.ordering = ordering, .input = &input, .state = state}};
    for (; batch.first < set->count; batch.first += BATCH) {
        const guint count = MIN(set->count - batch.first, BATCH);
        for (guint i = 0; i < count; i++) {
            const RtsSuite *suite = &set->suites[batch.first + i];
            batch.tests[i] = g_memdup2(suite->members, suite->size * sizeof *suite->members);
            shuffle(batch.tests[i], suite->size, random);
        }
        rts_parallel_for(contest->jobs, count, order_suite, &batch, NULL);
    }
    if (state != NULL)
        ordering->stop(state);
}

static gboolean work_for_all_versions(guint index, G_GNUC_UNUSED guint worker, gpointer data,
                                      G_GNUC_UNUSED GError **error)
{
    const RtsContest *contest = data;
    const guint set_index = index / contest->work->contenders->len, own = index % contest->work->contenders->len;
    const RtsContender *contender = contender_at(contest, own);
    const RtsSuiteSet *set = contest->sets->pdata[set_index];
    if (contender->knows_change || !is_needed(contest, own))
        return TRUE;
    if (contender->ordering != NULL) {
        guint first_user = 0;
        while (contender_at(contest, first_user)->ordering != contender->ordering || !is_needed(contest, first_user))
            first_user++;
        if (first_user == own)
            order_suites(contest, set_index, contender->ordering);
        return TRUE;
    }
    const RtsChange none = change_to(contest->record, contest->record->base);
    g_autoptr(RtsFindings) findings = rts_technique_analyse(contender->name, &none);
    g_autoptr(gsl_rng) random = rts_random_new(contest->work->plan->seed, "selection", contest->work->name,
                                               set->row.kind, contender->name, NULL);
    make_room(contest, contender, shared_at(contest, set_index, own), set);
    for (guint i = 0; i < set->count; i++) {
        RtsTestSet *selected = rts_test_set_new(contest->record->pool_size);
        rts_technique_select(findings, &set->suites[i], random, selected);
        add_selection(contest, shared_at(contest, set_index, own), i, selected);
    }
    return TRUE;
}

/* A program runs once, however many contenders are made of it. */
static void ask_programs(RtsContest *contest)
{
    g_autoptr(RtsScratch) input = NULL;
    for (guint i = 0; i < contest->work->contenders->len; i++) {
        RtsContender *contender = contender_at(contest, i);
        if (contender->program == NULL || !is_needed(contest, i) || contest->record->versions->len == 0)
            continue;
        GError *failure = NULL;
        for (guint j = 0; j < i && contest->answers[i] == NULL && failure == NULL; j++) {
            const RtsContender *other = contender_at(contest, j);
            if (g_strcmp0(other->program, contender->program) == 0) {
                contest->answers[i] = contest->answers[j];
                failure = rts_contender_failed(other) ? g_error_copy(other->failure) : NULL;
            }
        }
        if (input == NULL && failure == NULL)
            input = rts_program_input_new(contest->record, contest->sets, &failure);
        if (contest->answers[i] == NULL && failure == NULL) {
            contest->answers[i] = rts_program_ask(contender->program, contest->work->plan->program_seconds, input,
                                                  contest->record, contest->sets, &failure);
            if (failure == NULL)
                g_ptr_array_add(contest->asked, contest->answers[i]);
        }
        if (failure != NULL)
            rts_contender_fail(contender, failure);
    }
}

static void note_verdicts(RtsContest *contest)
{
    const RtsRecord *record = contest->record;
    contest->version_words = (record->versions->len + 63) / 64;
    contest->reveals = g_new0(guint64, (gsize)record->pool_size * contest->version_words);
    for (guint i = 0; i < record->versions->len; i++) {
        const RtsTestSet *tests = ((const RtsVersion *)record->versions->pdata[i])->revealing;
        for (guint test = rts_test_set_next(tests, 0); test < tests->pool_size;
             test = rts_test_set_next(tests, test + 1))
            contest->reveals[(gsize)test * contest->version_words + i / 64] |= (guint64)1 << i % 64;
    }
}

RtsContest *rts_contest_new(const RtsSubjectWork *work, const RtsRecord *record, const GPtrArray *sets,
                            const gboolean *needed, RtsJobs jobs)
{
    const guint count = work->contenders->len;
    RtsContest *contest = g_new(RtsContest, 1);
    *contest = (RtsContest){work,
                            record,
                            sets,
                            needed,
                            g_new0(Shared, sets->len * count),
                            g_new0(RtsAnswer *, count),
                            g_ptr_array_new_with_free_func((GDestroyNotify)rts_answer_free),
                            .machine = rts_machine_describe(),
                            .jobs = jobs};
    if (work->plan->orderings != NULL)
        note_verdicts(contest);
    ask_programs(contest);
    rts_parallel_for(jobs, sets->len * count, work_for_all_versions, contest, NULL);
    return contest;
}

void rts_contest_free(RtsContest *contest)
{
    for (Shared *shared = contest->shared; shared < shared_at(contest, contest->sets->len, 0); shared++) {
        g_clear_pointer(&shared->selections, g_ptr_array_unref);
        g_free(shared->sizes);
        g_free(shared->firsts);
        g_mutex_clear(&shared->lock);
    }
    g_free(contest->shared);
    g_free(contest->answers);
    g_ptr_array_unref(contest->asked);
    g_free(contest->reveals);
    g_free(contest->machine);
    g_free(contest);
}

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
    shuffle(attempt->order + named_count, count - named_count, random);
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
    const RtsOrderingInput input = {change_to(record, attempt->version->program), record->test_seconds,
                                    ordering->clairvoyant ? attempt->version->revealing : NULL};
    gpointer state = ordering->start != NULL ? ordering->start(&input) : NULL;
    Order order = {attempt->order, size, 0, 0, ordering, &input, state};
    while (order.placed < size)
        test_at(&order, order.placed);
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
        const RtsChange change = change_to(record, attempt->version->program);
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
                            contender_at(contest, contender),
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

void rts_attempt_begin(RtsAttempt *attempt, guint set)
{
    const RtsSubjectWork *work = attempt->contest->work;
    attempt->set_index = set;
    attempt->set = attempt->contest->sets->pdata[set];
    attempt->shared = shared_at(attempt->contest, set, attempt->index);
    gsl_rng_free(attempt->random);
    attempt->random = attempt->order != NULL
                          ? stream_of_order(attempt, attempt->set->row.kind)
                          : rts_random_new(work->plan->seed, "selection", work->name, attempt->version->name,
                                           attempt->set->row.kind, attempt->contender->name, NULL);
    attempt->selected_seconds = attempt->kept != NULL ? rts_tests_sum(attempt->kept, attempt->set->test_seconds)
                                                      : attempt->shared->selected_seconds;
}

static const GArray *named_for(const RtsAttempt *attempt, guint suite)
{
    return rts_answer_tests(attempt->contest->answers[attempt->index], attempt->version->name, attempt->set_index,
                            suite);
}

static Order order_of(RtsAttempt *attempt, guint suite)
{
    if (!attempt->orders_pool)
        complete_order(attempt, named_for(attempt, suite), &attempt->set->suites[suite], attempt->random);
    return (Order){.tests = attempt->order,
                   .count =
                       attempt->orders_pool ? attempt->contest->record->pool_size : attempt->set->suites[suite].size};
}

const RtsTestSet *rts_attempt_select(RtsAttempt *attempt, guint suite, guint *size)
{
    if (attempt->shared->selections != NULL) {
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
        Order order = order_of(attempt, suite);
        take_share(attempt->contest, &order, attempt->set, suite, attempt->contender->percentage, attempt->scratch);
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
    if (attempt->shared->firsts != NULL)
        return attempt->shared->firsts[(gsize)attempt->version_index * attempt->set->count + suite];
    const RtsTestSet *members = attempt->set->suites[suite].tests, *revealing = attempt->version->revealing;
    const double *seconds = attempt->contest->record->test_seconds;
    const Order order = order_of(attempt, suite);
    if (rts_test_set_count_common(members, revealing) == 0)
        return (RtsFirstRevealing){0};
    guint position = 1;
    double before = 0;
    for (const guint *test = order.tests;; test++) {
        if (!rts_test_set_contains(members, *test))
            continue;
        if (rts_test_set_contains(revealing, *test))
            return first_at(position, before, seconds[*test], attempt->set->suite_seconds[suite]);
        position++;
        before += seconds[*test];
    }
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
