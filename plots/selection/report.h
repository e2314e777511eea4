/* The body of a selection experiment's report. */
#pragma once

#include "plots/page.h"

gboolean rts_selection_describe(sqlite3 *database, RtsPage *page, GError **error);
