/* Reads a history from whatever the user names: imported histories, tables, matrices, reports and folders of them. */
#pragma once

#include "harness/history/settings.h"

/* Two sources may not give the same session, unless they are reports and reading->session joins them. */
RtsHistory *rts_history_read(const char *const *paths, const RtsReadOptions *reading, GError **error);

/* Reads the settings' sources, or makes the synthetic history. */
RtsHistory *rts_history_load(const RtsHistorySettings *settings, GError **error);
