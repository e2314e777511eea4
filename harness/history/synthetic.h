/* A made-up history with the shape of the one in Augustsson (2012), section III.C, whose own data is not public. */
#pragma once

#include "harness/history/history.h"

enum { RTS_THESIS_TESTS = 4600, RTS_THESIS_SESSIONS = 400 };

/* The sizes are at least 1. Fails if they are past the limits. */
RtsHistory *rts_history_synthesize(guint test_count, guint session_count, guint64 seed, GError **error);
