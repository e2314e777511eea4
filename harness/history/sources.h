/* Reads a history from whatever the user names: imported histories, tables, matrices, reports and folders of them. */
#pragma once

#include "harness/history/read/readers.h"

/* Two sources may not give the same session, unless they are reports and reading->session joins them. */
RtsHistory *rts_history_read(const char *const *paths, const RtsReading *reading, GError **error);
