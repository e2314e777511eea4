/* The orderings by coverage against plain versions of their definitions, on random suites of a real profile. */
#include "harness/record/load.h"
#include "techniques/orderings/ordering.h"
#include "tests/support/support.h"

enum { MOST = 40 };

typedef struct {
    const RtsRecord *record;
    guint tests[MOST], count;
    guint *takers; /* for each edge: how many of the tests take it, or 0 once it is covered */
} Suite;

static gboolean takes(const Suite *suite, guint test, guint edge)
{
    return rts_test_set_contains(rts_profile_edge_tests(suite->record->profile, edge), test);
}

/* The uncovered edges that the test takes, of those with so many takers, or with 0 of all. */
static guint gain(const Suite *suite, guint test, guint takers)
{
    guint edges = 0;
    for (guint edge = 0; edge < rts_profile_edge_count(suite->record->profile); edge++)
        edges += suite->takers[edge] > 0 && (takers == 0 || suite->takers[edge] == takers) && takes(suite, test, edge);
    return edges;
}

static gboolean is_better(const Suite *suite, const char *name, guint test, guint other)
{
    const double *seconds = suite->record->test_seconds;
    if (g_str_equal(name, "additional-time"))
        return gain(suite, test, 0) / seconds[test] > gain(suite, other, 0) / seconds[other];
    for (guint takers = 1; g_str_equal(name, "hgs-reduction") && takers <= suite->count; takers++)
        if (gain(suite, test, takers) != gain(suite, other, takers))
            return gain(suite, test, takers) > gain(suite, other, takers);
    return gain(suite, test, 0) > gain(suite, other, 0);
}

/* One round, in which a tie goes to the earlier test. Returns how many it places. */
static guint order_plainly(Suite *suite, const char *name)
{
    const guint edges = rts_profile_edge_count(suite->record->profile);
    g_autofree guint *takers = suite->takers = g_new0(guint, edges);
    for (guint i = 0; i < edges * suite->count; i++)
        takers[i % edges] += (guint)takes(suite, suite->tests[i / edges], i % edges);
    for (guint placed = 0; placed < suite->count; placed++) {
        guint best = placed;
        for (guint i = placed; i < suite->count; i++)
            best = is_better(suite, name, suite->tests[i], suite->tests[best]) ? i : best;
        const guint test = suite->tests[best];
        if (gain(suite, test, 0) == 0)
            return placed;
        memmove(suite->tests + placed + 1, suite->tests + placed, (best - placed) * sizeof test);
        suite->tests[placed] = test;
        for (guint edge = 0; edge < edges && !g_str_equal(name, "total"); edge++)
            takers[edge] *= !takes(suite, test, edge);
    }
    return suite->count;
}

static void each_follows_its_definition(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsRecord) record = rts_record_load(
        "subjects/graves/replace", &(RtsLoadOptions){.jobs = RTS_JOBS(1), .parts = RTS_PROFILE_EDGES}, NULL);
    g_assert(record->pool_size > MOST);
    for (guint test = 0; test < record->pool_size; test += 5) /* times that lie very far apart */
        record->test_seconds[test] *= test % 2 == 0 ? 1e12 : 1e-3;
    const RtsOrderingInput input = {
        {record->base, record->base, record->profile, record->pool_size}, record->test_seconds, NULL};
    for (const char *const *name =
             RTS_WORDS("total", "additional", "additional-time", "greedy-reduction", "hgs-reduction");
         *name != NULL; name++) {
        const RtsOrdering *ordering = rts_ordering_find(*name);
        gpointer shared = ordering->start(&input);
        for (guint count = 1; count <= MOST; count++) {
            Suite plain = {record, .count = count};
            for (guint i = 0; i < count; i++)
                plain.tests[i] = (count * 997 + i * 131) % record->pool_size;
            Suite own = plain;
            assert_int_equal(ordering->order(&input, shared, own.tests, count), order_plainly(&plain, *name));
            assert_memory_equal(own.tests, plain.tests, sizeof own.tests);
        }
        ordering->stop(shared);
    }
}

static int by_falling_score(gconstpointer a, gconstpointer b, gpointer scores)
{
    const double one = ((double *)scores)[*(const guint *)a], other = ((double *)scores)[*(const guint *)b];
    return (one < other) - (one > other);
}

static void sorting_equals_a_stable_sort_by_comparison(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static const double usual[] = {0, -0.0, 1, 2, -1, -2, 1e-300, 1e300};
    for (guint count = 0; count < 300; count += 7) {
        double scores[300];
        guint own[300] = {0}, plain[300] = {0};
        for (guint i = 0; i < count; i++) {
            scores[i] =
                i % 3 > 0 ? usual[g_rand_int(random) % G_N_ELEMENTS(usual)] : g_rand_double_range(random, -3, 3);
            own[i] = plain[i] = count - 1 - i;
        }
        rts_tests_sort(own, count, scores);
        g_qsort_with_data(plain, (gint)count, sizeof *plain, by_falling_score, scores);
        assert_memory_equal(own, plain, sizeof own);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_follows_its_definition),
                                       cmocka_unit_test(sorting_equals_a_stable_sort_by_comparison)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
