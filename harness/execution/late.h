/*
 * Telling a version that is stuck on a test from one that is slow. It may loop on thousands of tests, and to give each
 * the long limit would take too long. So a late test is spared that only if it was found at the very instructions where
 * another was still stuck after the long limit, and where none was that then ended.
 */
#pragma once

#include "harness/execution/crew.h"

/* Runs again those of the tests that passed the crew's short limits, and leaves their final outcomes. */
gboolean rts_late_confirm(const RtsCrew *crew, const RtsTestSet *tests, gsl_rng *random, GError **error);
