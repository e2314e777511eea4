/*
 * The thesis gives the shape: about half of the tests are there from the start, most stay to the end, they come in
 * groups ("test objects"), and 3% of the cells are null. How tests fail it does not say, so that is our invention:
 * a fault hits a group, some groups far more often than others, makes some of its tests fail, and is mended after a few
 * sessions; and a few tests are flaky. Nothing here is fitted to the thesis's results.
 */
#include "harness/history/synthetic.h"

#include <gsl/gsl_randist.h>

#include "core/random.h"

enum { GROUP_SIZE = 40 };

static const struct {
    double present_at_start, retired; /* shares of the tests */
    double faults;                    /* for each group and session */
    double mending;                   /* the chance of it in a session */
    double flaky, flake;              /* the share of such tests, and the chance that one fails */
    double halt, quarantine, release; /* chances in a session: a group's run, a test, and its return */
} model = {2400.0 / 4600, 500.0 / 4600, 0.015, 0.35, 0.005, 0.15, 0.04, 0.002, 0.2};

typedef struct {
    guint born, retired; /* sessions */
    guint broken_until;
    gboolean flaky, quarantined;
    double fragility; /* the chance that a fault in its group makes it fail */
    double seconds;
} Test;

static Test invent_test(gsl_rng *random, double position, guint session_count)
{
    const double late = (position - model.present_at_start) / (1 - model.present_at_start);
    Test test = {.born = late > 0 ? (guint)(late * session_count) : 0, .retired = session_count};
    if (gsl_ran_bernoulli(random, model.retired))
        test.retired = test.born + 1 + rts_random_below(random, session_count - test.born);
    test.flaky = gsl_ran_bernoulli(random, model.flaky) > 0;
    test.fragility = gsl_ran_beta(random, 0.5, 2);
    test.seconds = gsl_ran_lognormal(random, 1, 1);
    return test;
}

static RtsStatus run_test(gsl_rng *random, Test *test, guint session, gboolean halted)
{
    test->quarantined ^= gsl_ran_bernoulli(random, test->quarantined ? model.release : model.quarantine) > 0;
    if (session > test->born && (halted || test->quarantined))
        return RTS_STATUS_NULL;
    const gboolean fails = session < test->broken_until || (test->flaky && gsl_ran_bernoulli(random, model.flake));
    return fails ? RTS_STATUS_FAILED : RTS_STATUS_PASSED;
}

static void run_group(gsl_rng *random, Test *tests, guint first, guint end, double proneness, const RtsIntake *intake)
{
    for (guint session = 0; session < intake->sessions->len; session++) {
        const gboolean has_fault = gsl_rng_uniform(random) < model.faults * proneness;
        const guint mended = has_fault ? session + gsl_ran_geometric(random, model.mending) : 0;
        const guint halted_at =
            gsl_ran_bernoulli(random, model.halt) ? first + rts_random_below(random, end - first) : end;
        for (guint i = first; i < end; i++) {
            Test *test = &tests[i];
            if (session < test->born || session >= test->retired)
                continue;
            if (has_fault && gsl_ran_bernoulli(random, test->fragility))
                test->broken_until = MAX(test->broken_until, mended);
            rts_session_note(intake->sessions->pdata[session], i, run_test(random, test, session, i >= halted_at),
                             (float)(test->seconds * gsl_ran_flat(random, 0.9, 1.1)));
        }
    }
}

RtsHistory *rts_history_synthesize(guint test_count, guint session_count, guint64 seed, GError **error)
{
    if (!rts_history_check_size(test_count, session_count, error))
        return NULL;
    g_autoptr(gsl_rng) random = rts_random_new(seed, "synthetic history", NULL);
    RtsIntake *intake = rts_intake_new();
    for (guint i = 0; i < session_count; i++) {
        g_autofree char *name = g_strdup_printf("%u", i + 1);
        rts_intake_session(intake, name, NULL);
    }
    g_autofree Test *tests = g_new(Test, test_count);
    for (guint i = 0, number = 0; i < test_count; i++) {
        g_autofree char *name = g_strdup_printf("synthetic%u.test%u", i / GROUP_SIZE + 1, i % GROUP_SIZE + 1);
        rts_intake_test(intake, name, &number, NULL);
        tests[i] = invent_test(random, (double)i / test_count, session_count);
    }
    for (guint first = 0; first < test_count; first += GROUP_SIZE)
        run_group(random, tests, first, MIN(first + GROUP_SIZE, test_count), gsl_ran_gamma(random, 0.5, 2), intake);
    return rts_intake_finish(intake);
}
