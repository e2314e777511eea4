#include "harness/execution/late.h"

/* Finding a test may take a tick of the scheduler each time, so only trials are looked at closely. */
enum { FIRST_TRIALS = 3, LATE_PLACES = 2, TRIAL_PLACES = 200 };

typedef struct {
    const RtsCrew *crew;
    RtsTestSet *late;  /* those that have not had the long limit */
    GPtrArray *places; /* for each test: where it was at the short limit */
    GHashTable *stuck; /* the places where trials were at the long limit */
    RtsTestSet *slow;  /* the trials that ended */
} Inquiry;

static void keep_late(const RtsCrew *crew, RtsTestSet *tests)
{
    for (RTS_EACH_TEST(test, tests))
        if (crew->round.outcomes[test].end != RTS_END_TIME || crew->runner->expected[test].end == RTS_END_TIME)
            rts_test_set_remove(tests, test);
}

static GPtrArray *run_to_find(RtsCrew crew, const RtsTestSet *tests, guint place_count, GError **error)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(places, (int)tests->pool_size);
    crew.round.places = places;
    crew.round.place_count = place_count;
    return rts_crew_run_in(&crew, RTS_LAUNCH_FRESH, tests, error) ? g_steal_pointer(&places) : NULL;
}

static void add_places(GHashTable *set, const guint32 *places, guint count)
{
    for (guint i = 0; places != NULL && i < count; i++)
        g_hash_table_add(set, GUINT_TO_POINTER(places[i]));
}

static gboolean run_trials(const Inquiry *inquiry, const RtsTestSet *trials, GError **error)
{
    RtsCrew patient = *inquiry->crew;
    patient.round.limits = patient.runner->long_limits;
    g_autoptr(GPtrArray) places = run_to_find(patient, trials, TRIAL_PLACES, error);
    if (places == NULL)
        return FALSE;
    for (RTS_EACH_TEST(test, trials)) {
        add_places(inquiry->stuck, places->pdata[test], TRIAL_PLACES);
        if (rts_outcome_is_cut_short(&patient.round.outcomes[test]))
            add_places(inquiry->stuck, inquiry->places->pdata[test], LATE_PLACES);
        else
            rts_test_set_add(inquiry->slow, test);
    }
    rts_test_set_remove_all(inquiry->late, trials);
    return TRUE;
}

static RtsTestSet *keep_unexplained(const Inquiry *inquiry, const RtsTestSet *tests)
{
    RtsTestSet *unexplained = rts_test_set_copy(tests);
    for (RTS_EACH_TEST(test, tests))
        for (guint i = 0; i < LATE_PLACES; i++)
            if (g_hash_table_contains(inquiry->stuck, GUINT_TO_POINTER(((guint32 *)inquiry->places->pdata[test])[i])))
                rts_test_set_remove(unexplained, test);
    return unexplained;
}

/* One that is stuck will likely explain many, so few are tried at a time until trials have ended. */
static void choose_trials(const Inquiry *inquiry, gsl_rng *random, RtsTestSet *trials)
{
    g_autoptr(RtsTestSet) unexplained = keep_unexplained(inquiry, inquiry->late);
    g_autoptr(RtsTestSet) slow_elsewhere = keep_unexplained(inquiry, inquiry->slow);
    const guint slow_count = rts_test_set_count(inquiry->slow);
    rts_test_set_clear(trials);
    if (rts_test_set_count(slow_elsewhere) < slow_count)
        rts_test_set_add_all(trials, inquiry->late);
    else
        rts_tests_add_sample(trials, unexplained, MAX(2 * slow_count, 1), random);
}

gboolean rts_late_confirm(const RtsCrew *crew, const RtsTestSet *tests, gsl_rng *random, GError **error)
{
    g_autoptr(RtsTestSet) late = rts_test_set_copy(tests), slow = rts_test_set_new(tests->pool_size);
    keep_late(crew, late);
    g_autoptr(GPtrArray) places = run_to_find(*crew, late, LATE_PLACES, error);
    if (places == NULL)
        return FALSE;
    keep_late(crew, late);
    g_autoptr(GHashTable) stuck = g_hash_table_new(NULL, NULL);
    const Inquiry inquiry = {crew, late, places, stuck, slow};
    g_autoptr(RtsTestSet) trials = rts_test_set_new(tests->pool_size);
    rts_tests_add_sample(trials, late, FIRST_TRIALS, random);
    for (; rts_test_set_count(trials) > 0; choose_trials(&inquiry, random, trials))
        if (!run_trials(&inquiry, trials, error))
            return FALSE;
    return TRUE;
}
