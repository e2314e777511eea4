/* The analyses of a selection experiment, which docs/methods.md describes. Most are SQL, in the files beside this. */
#pragma once

#include "core/database.h"

gboolean rts_analyses_clear(sqlite3 *database, GError **error);

/* Fills the analyses' tables anew from the trials. */
gboolean rts_analyses_run(sqlite3 *database, guint jobs, GError **error);

/* Fills own_k and own_shortfall: each revealed version's own point of balance with the random rules. */
gboolean rts_own_break_even_fill(sqlite3 *database, guint jobs, GError **error);

/* Sentences made from the numbers. */
GStrv rts_selection_findings(sqlite3 *database, GError **error);
GStrv rts_selection_warnings(sqlite3 *database, GError **error);
