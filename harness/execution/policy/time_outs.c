#include "harness/execution/policy/time_outs.h"

/* Finding a test may take a tick of the scheduler each time, so only long_runs are looked at closely. */
enum { FIRST_LONG_RUNS = 3, FEW_HALTS = 2, MANY_HALTS = 200 };

typedef struct {
    const RtsDispatch *dispatch;
    RtsTestSet *overdue; /* those that have not had the long limit */
    GPtrArray *halts;    /* for each test: where it was at the short limit */
    GHashTable *stuck;   /* the halts where long_runs were at the long limit */
    RtsTestSet *slow;    /* the long_runs that ended */
} Inquiry;

static void keep_timed_out(const RtsDispatch *dispatch, RtsTestSet *tests)
{
    for (RTS_EACH_TEST(test, tests))
        if (dispatch->pass.outcomes[test].end != RTS_END_TIME || dispatch->runner->expected[test].end == RTS_END_TIME)
            rts_test_set_remove(tests, test);
}

static GPtrArray *run_to_find(RtsDispatch dispatch, const RtsTestSet *tests, guint halt_count, GError **error)
{
    g_autoptr(GPtrArray) halts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(halts, (int)tests->pool_size);
    dispatch.pass.halts = halts;
    dispatch.pass.halt_count = halt_count;
    return rts_dispatch_run_in(&dispatch, RTS_LAUNCH_FRESH, tests, error) ? g_steal_pointer(&halts) : NULL;
}

static void add_halts(GHashTable *set, const guint32 *halts, guint count)
{
    for (guint i = 0; halts != NULL && i < count; i++)
        g_hash_table_add(set, GUINT_TO_POINTER(halts[i]));
}

static gboolean run_long_runs(const Inquiry *inquiry, const RtsTestSet *long_runs, GError **error)
{
    RtsDispatch patient = *inquiry->dispatch;
    patient.pass.limits = patient.runner->long_limits;
    g_autoptr(GPtrArray) halts = run_to_find(patient, long_runs, MANY_HALTS, error);
    if (halts == NULL)
        return FALSE;
    for (RTS_EACH_TEST(test, long_runs)) {
        add_halts(inquiry->stuck, halts->pdata[test], MANY_HALTS);
        if (rts_outcome_is_cut_short(&patient.pass.outcomes[test]))
            add_halts(inquiry->stuck, inquiry->halts->pdata[test], FEW_HALTS);
        else
            rts_test_set_add(inquiry->slow, test);
    }
    rts_test_set_remove_all(inquiry->overdue, long_runs);
    return TRUE;
}

static RtsTestSet *keep_unexplained(const Inquiry *inquiry, const RtsTestSet *tests)
{
    RtsTestSet *unexplained = rts_test_set_copy(tests);
    for (RTS_EACH_TEST(test, tests))
        for (guint i = 0; i < FEW_HALTS; i++)
            if (g_hash_table_contains(inquiry->stuck, GUINT_TO_POINTER(((guint32 *)inquiry->halts->pdata[test])[i])))
                rts_test_set_remove(unexplained, test);
    return unexplained;
}

/* One that is stuck will likely explain many, so few are tried at a time until long_runs have ended. */
static void choose_long_runs(const Inquiry *inquiry, gsl_rng *random, RtsTestSet *long_runs)
{
    g_autoptr(RtsTestSet) unexplained = keep_unexplained(inquiry, inquiry->overdue);
    g_autoptr(RtsTestSet) slow_elsewhere = keep_unexplained(inquiry, inquiry->slow);
    const guint slow_count = rts_test_set_count(inquiry->slow);
    rts_test_set_clear(long_runs);
    if (rts_test_set_count(slow_elsewhere) < slow_count)
        rts_test_set_add_all(long_runs, inquiry->overdue);
    else
        rts_tests_add_sample(long_runs, unexplained, MAX(2 * slow_count, 1), random);
}

gboolean rts_time_outs_confirm(const RtsDispatch *dispatch, const RtsTestSet *tests, gsl_rng *random, GError **error)
{
    g_autoptr(RtsTestSet) overdue = rts_test_set_copy(tests), slow = rts_test_set_new(tests->pool_size);
    keep_timed_out(dispatch, overdue);
    g_autoptr(GPtrArray) halts = run_to_find(*dispatch, overdue, FEW_HALTS, error);
    if (halts == NULL)
        return FALSE;
    keep_timed_out(dispatch, overdue);
    g_autoptr(GHashTable) stuck = g_hash_table_new(NULL, NULL);
    const Inquiry inquiry = {dispatch, overdue, halts, stuck, slow};
    g_autoptr(RtsTestSet) long_runs = rts_test_set_new(tests->pool_size);
    rts_tests_add_sample(long_runs, overdue, FIRST_LONG_RUNS, random);
    for (; rts_test_set_count(long_runs) > 0; choose_long_runs(&inquiry, random, long_runs))
        if (!run_long_runs(&inquiry, long_runs, error))
            return FALSE;
    return TRUE;
}
