/* Each history-based technique, on verdicts made to show what it should do. */
#include "harness/history/replay.h"
#include "tests/support/histories.h"

enum { TESTS = 200 };

typedef struct {
    RtsHistoryTechnique technique;
    RtsSelector *selector;
    guint tests[TESTS];
    RtsCandidates candidates;
} Bench;

static void bench_free(Bench *bench)
{
    rts_selector_free(bench->selector);
    g_free(bench);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

static Bench *bench_new(const char *name, guint count)
{
    Bench *bench = g_new0(Bench, 1);
    assert_true(rts_history_technique_find(name, &bench->technique, NULL));
    bench->selector = rts_selector_new(&bench->technique, count, 1);
    for (guint test = 0; test < count; test++)
        bench->tests[test] = test;
    bench->candidates = (RtsCandidates){.count = count, .tests = bench->tests};
    rts_selector_rank(bench->selector, &bench->candidates, NULL);
    return bench;
}

/* Tells of a session, with P, F or 0 for each test, and returns the priorities for the next. */
static const double *tell(Bench *bench, const char *symbols)
{
    guint passed[TESTS], failed[TESTS];
    RtsVerdicts verdicts = {.session = bench->candidates.session++, .passed = passed, .failed = failed};
    for (guint test = 0; test < bench->candidates.count; test++) {
        if (symbols[test] == 'P')
            passed[verdicts.pass_count++] = test;
        else if (symbols[test] == 'F')
            failed[verdicts.fail_count++] = test;
    }
    verdicts.share = (double)(verdicts.pass_count + verdicts.fail_count) / bench->candidates.count;
    rts_selector_learn(bench->selector, &verdicts);
    rts_selector_rank(bench->selector, &bench->candidates, NULL);
    return bench->selector->priorities;
}

/* The lists end with 0, which always passes, as do all that they leave out. */
static const double *tell_lists(Bench *bench, const guint *failed, const guint *sat_out)
{
    char symbols[TESTS];
    memset(symbols, 'P', TESTS);
    for (; *failed != 0; failed++)
        symbols[*failed] = 'F';
    for (; *sat_out != 0; sat_out++)
        symbols[*sat_out] = '0';
    return tell(bench, symbols);
}

#define LIST(...) ((const guint[]){__VA_ARGS__, 0})

static void faz_follows_its_equation(void **state)
{
    (void)state;
    g_autoptr(Bench) bench = bench_new("Faz:0.8/0.5/0.1", 2);
    const double *priorities = tell(bench, "F0");
    assert_near(priorities[0], 0.8, 1e-12);
    assert_near(priorities[1], 0.1, 1e-12);
    priorities = tell(bench, "P0");
    assert_near(priorities[0], 0.8 / 2 + 0.5 * 0.8, 1e-12);
    assert_near(priorities[1], 0.5 * 0.1 + 0.1 * 2, 1e-12);
    priorities = tell(bench, "0P");
    assert_near(priorities[0], 0.8 / 2 + 0.5 * 0.8 + 0.1, 1e-12);
    assert_near(priorities[1], 0.5 * 0.25, 1e-12);
}

static void names_are_checked(void **state)
{
    (void)state;
    RtsHistoryTechnique technique;
    assert_true(rts_history_technique_find("Faz_tweak", &technique, NULL));
    assert_near(technique.parameters[1], 0.05, 0);
    static const char *const faulty[][2] = {
        {"adaptiv", "did you mean 'adaptive'"},
        {"faz-twaek", "did you mean 'faz-tweak'"},
        {"faz:1/2/3", "from 0 to 1"},
        {"faz:0.1/0.2", "ALPHA/BETA/GAMMA"},
        {"divran0", "N from 1"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(faulty); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(rts_history_technique_find(faulty[i][0], &technique, &error));
        assert_contains(error->message, faulty[i][1]);
    }
}

static void divran_runs_each_test_once_in_n_sessions(void **state)
{
    (void)state;
    g_autoptr(Bench) bench = bench_new("divran7", TESTS);
    guint last[TESTS] = {0};
    for (guint session = 1; session <= 21; session++) {
        rts_selector_pick(bench->selector, &bench->candidates, 0);
        assert_in_range(bench->selector->picker->count, TESTS / 7, TESTS / 7 + 1);
        for (guint i = 0; i < bench->selector->picker->count; i++) {
            const guint test = rts_rank_index(bench->selector->picker->ranks[i]);
            assert_int_equal(last[test], session > 7 ? session - 7 : 0);
            last[test] = session;
        }
        tell_lists(bench, LIST(0), LIST(0));
    }
}

static void adaptive_learns_whether_fails_last(void **state)
{
    (void)state;
    double after_a_fail[2];
    for (guint lasting = 0; lasting < 2; lasting++) {
        g_autoptr(Bench) bench = bench_new("adaptive", TESTS);
        for (guint session = 0; session < 90; session++)
            tell_lists(bench, LIST(1 + session / (lasting ? 9 : 1)), LIST(0));
        const double *priorities = tell_lists(bench, LIST(150), LIST(0));
        after_a_fail[lasting] = priorities[150] / priorities[190];
    }
    assert_true(after_a_fail[1] > 10 * after_a_fail[0]);
}

/* Tests 60 and 140 each have their companions. The priorities of both, and of 21, after they sat out. */
static void sit_out_while(const guint *failing, double *priorities)
{
    g_autoptr(Bench) bench = bench_new("adaptive", TESTS);
    for (guint i = 0; i < 5; i++) {
        tell_lists(bench, LIST(20, 60, 100), LIST(0));
        tell_lists(bench, LIST(140, 170, 190), LIST(0));
        for (guint quiet = 0; quiet < 10; quiet++)
            tell_lists(bench, LIST(0), LIST(0));
    }
    memcpy(priorities, tell_lists(bench, failing, LIST(60, 140, 21)), TESTS * sizeof *priorities);
}

static void adaptive_learns_what_fails_together(void **state)
{
    (void)state;
    double first[TESTS], second[TESTS];
    sit_out_while(LIST(20, 100), first);
    sit_out_while(LIST(170, 190), second);
    assert_true(first[60] > 1.5 * first[140]);
    assert_true(second[140] > 1.5 * second[60]);
    assert_true(first[21] > 1.5 * second[21]); /* a neighbour */
}

/* Half of the tests always fail, which is more than the budget holds. */
static void adaptive_forgets_no_test(void **state)
{
    (void)state;
    g_autoptr(Bench) bench = bench_new("adaptive", TESTS);
    guint last[TESTS] = {0};
    for (guint session = 1; session <= 300; session++) {
        rts_selector_pick(bench->selector, &bench->candidates, TESTS / 10.0);
        char symbols[TESTS] = {0};
        for (guint i = 0; i < bench->selector->picker->count; i++) {
            const guint test = rts_rank_index(bench->selector->picker->ranks[i]);
            symbols[test] = test < TESTS / 2 ? 'F' : 'P';
            assert_true(session > 10 || last[test] == 0); /* first, those that never ran */
            last[test] = session;
        }
        for (guint test = 0; test < TESTS; test++)
            assert_true(session - last[test] <= 10 * (RTS_ROUNDS_UNTIL_OVERDUE + 1));
        tell(bench, symbols);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faz_follows_its_equation),
        cmocka_unit_test(names_are_checked),
        cmocka_unit_test(divran_runs_each_test_once_in_n_sessions),
        cmocka_unit_test(adaptive_learns_whether_fails_last),
        cmocka_unit_test(adaptive_learns_what_fails_together),
        cmocka_unit_test(adaptive_forgets_no_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
