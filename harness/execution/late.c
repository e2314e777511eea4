#include "harness/execution/late.h"

enum { FIRST_TRIALS = 3 };

/* Sets of places in the version's code. */
typedef struct {
    GHashTable *stuck, *slow;
} Evidence;

static void keep_late(const RtsCrew *crew, RtsTestSet *tests)
{
    for (RTS_EACH_TEST(test, tests))
        if (crew->round.outcomes[test].end != RTS_END_TIME || crew->runner->expected[test].end == RTS_END_TIME)
            rts_test_set_remove(tests, test);
}

static void add_places(GHashTable *places, const RtsOutcome *outcome)
{
    for (guint i = 0; i < RTS_PLACE_COUNT; i++)
        g_hash_table_add(places, GUINT_TO_POINTER(outcome->places[i]));
}

static gboolean was_at_any(const RtsOutcome *outcome, GHashTable *places)
{
    for (guint i = 0; i < RTS_PLACE_COUNT; i++)
        if (g_hash_table_contains(places, GUINT_TO_POINTER(outcome->places[i])))
            return TRUE;
    return FALSE;
}

static gboolean run_trials(const RtsCrew *crew, const RtsTestSet *trials, const Evidence *evidence, GError **error)
{
    g_autofree RtsOutcome *outcomes = g_new(RtsOutcome, trials->pool_size);
    RtsCrew patient = *crew;
    patient.round.limits = crew->runner->long_limits;
    patient.round.outcomes = outcomes;
    if (!rts_crew_run_in(&patient, RTS_WAY_FRESH, trials, error))
        return FALSE;
    for (RTS_EACH_TEST(test, trials)) {
        add_places(rts_outcome_is_cut_short(&outcomes[test]) ? evidence->stuck : evidence->slow,
                   &crew->round.outcomes[test]);
        if (outcomes[test].end == RTS_END_TIME)
            add_places(evidence->stuck, &outcomes[test]);
        crew->round.outcomes[test] = outcomes[test];
    }
    return TRUE;
}

/* All that may be slow, and one of those about which nothing is known. */
static void choose_trials(const RtsCrew *crew, const RtsTestSet *late, const Evidence *evidence, gsl_rng *random,
                          RtsTestSet *trials)
{
    g_autoptr(RtsTestSet) unknown = rts_test_set_new(late->pool_size);
    rts_test_set_clear(trials);
    for (RTS_EACH_TEST(test, late)) {
        if (was_at_any(&crew->round.outcomes[test], evidence->slow))
            rts_test_set_add(trials, test);
        else if (!was_at_any(&crew->round.outcomes[test], evidence->stuck))
            rts_test_set_add(unknown, test);
    }
    rts_tests_add_sample(trials, unknown, 1, random);
}

gboolean rts_late_confirm(const RtsCrew *crew, const RtsTestSet *tests, gsl_rng *random, GError **error)
{
    g_autoptr(RtsTestSet) late = rts_test_set_copy(tests);
    keep_late(crew, late);
    RtsCrew searching = *crew;
    searching.round.finds_places = TRUE;
    if (!rts_crew_run_in(&searching, RTS_WAY_FRESH, late, error))
        return FALSE;
    keep_late(crew, late);
    g_autoptr(GHashTable) stuck = g_hash_table_new(NULL, NULL), slow = g_hash_table_new(NULL, NULL);
    const Evidence evidence = {stuck, slow};
    g_autoptr(RtsTestSet) trials = rts_test_set_new(tests->pool_size);
    rts_tests_add_sample(trials, late, FIRST_TRIALS, random);
    while (rts_test_set_count(trials) > 0) {
        if (!run_trials(&searching, trials, &evidence, error))
            return FALSE;
        rts_test_set_remove_all(late, trials);
        choose_trials(crew, late, &evidence, random, trials);
    }
    return TRUE;
}
