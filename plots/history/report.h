/* The sections of a history experiment's report, with their figures. */
#pragma once

#include "plots/page.h"

gboolean rts_history_describe(sqlite3 *database, RtsPage *page, GError **error);
