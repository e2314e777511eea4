/*
 * Telling a version that is stuck on a test from one that is slow. It may loop on thousands of tests, and to give each
 * the long limit would take too long. So a overdue test is spared that only if it was found at the very instructions
 * where another was still stuck after the long limit, and where none was that then ended.
 */
#pragma once

#include "harness/execution/policy/dispatch.h"

/* Runs again those of the tests that passed the dispatch's short limits, and leaves their final outcomes. */
gboolean rts_time_outs_confirm(const RtsDispatch *dispatch, const RtsTestSet *tests, gsl_rng *random, GError **error);
