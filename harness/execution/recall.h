/* What the rest of the runner needs for a base that was recalled rather than run. */
#pragma once

#include "harness/execution/crew.h"

/* Runs the base on those of the tests that this process has not seen it end. A difference is an RTS_ERROR_STALE. */
gboolean rts_recall_check(RtsRunner *runner, const RtsTestSet *tests, GError **error);
