/*
 * Finding the tests whose outcome varies on the base. Runs are spent where they can change a verdict: on the tests that
 * seem to reveal a version. A test that the base ends in process has no source of chance (x86_64/runtime/calls.c),
 * short of reading memory that it never wrote, and needs few.
 */
#pragma once

#include "harness/execution/policy/dispatch.h"

/* A test that is as good as a coin passes this many runs one time in 65,000. */
enum { RTS_AGREEING_RUNS = 16 };

/* Whether the base ends the test in process. */
gboolean rts_is_deterministic(const RtsRunner *runner, guint test);

/* The seconds that the tests took on the base. */
double rts_base_seconds(const RtsRunner *runner, const RtsTestSet *tests);

/* Runs the base on the tests so many times, in no faster mode than the given one. Those that vary leave the set. */
gboolean rts_flaky_repeat_base(RtsRunner *runner, guint worker, RtsLaunchMode mode, RtsTestSet *tests, guint times,
                               GError **error);

/*
 * Takes from `revealing` the tests that vary on the base, and those whose difference hardly ever shows again. The
 * dispatch holds the version's outcomes for the whole pool; those of watched runs give way to plain ones that differ
 * too.
 */
gboolean rts_flaky_exclude(const RtsDispatch *dispatch, RtsTestSet *revealing, GError **error);
