/* The steps of running a base, which a commit and a version need too. */
#pragma once

#include "core/record.h"
#include "harness/execution/policy/dispatch.h"

/* What the baseline cache holds of a test. */
typedef struct {
    RtsOutcome outcome;
    RtsLaunchMode mode;
    gboolean is_flaky, has_varying_output, writes;
    guint agreeing_runs, base_runs;
} RtsCachedTest;

/* The tests within what rts_runner_save_base gave, or NULL if that is damaged. */
const RtsCachedTest *rts_baseline_cache_read(GBytes *saved, guint *count);

/* Gives every test the limits of the base. */
void rts_baseline_set_first_limits(RtsRunner *runner);

/* What a test may use on a version, where it is as described. */
RtsUsage rts_baseline_limits(const RtsRunner *runner, guint test, const RtsTest *described);

/* Notes what follows from the test's expected outcome: its cost, its limits, and its place in the baseline. */
void rts_baseline_expect(RtsRunner *runner, guint test);

/* For runs of the base that add to its touches. */
RtsDispatch rts_baseline_watching(RtsRunner *runner, RtsScrutiny scrutiny, RtsOutcome *outcomes);

void rts_baseline_give_up_watching(const RtsDispatch *dispatch, guint test, const char *cause);

/* Watches the tests in fresh processes until each has ended as expected, or is flaky or unwatched. Spoils the set. */
gboolean rts_baseline_watch(RtsRunner *runner, RtsTestSet *tests, GError **error);

/* Sleeps until the clock shows a later second, so that a test that prints the time prints another. */
void rts_await_next_second(gint64 since);

/* Says what is amiss with the expected outcomes as a whole. */
void rts_baseline_warn(const RtsRunner *runner);

/* Of a test that differs. */
RtsSymptom rts_symptom_of(const RtsRunner *runner, guint test, const RtsOutcome *before, const RtsOutcome *outcome);
