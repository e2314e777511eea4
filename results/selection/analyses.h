/* The analyses of a selection experiment, which docs/methods.md describes. Most are SQL, in the files beside this. */
#pragma once

#include "core/database.h"

gboolean rts_analyses_clear(sqlite3 *database, GError **error);

/* Fills the analyses' tables anew from the trials. */
gboolean rts_analyses_run(sqlite3 *database, guint jobs, GError **error);

/* Fills own_k and own_shortfall: each revealed version's own point of balance with the random rules. */
gboolean rts_own_break_even_fill(sqlite3 *database, guint jobs, GError **error);

/* Fills `conclusion`, after conclusions.sql. */
gboolean rts_conclusions_fill(sqlite3 *database, GError **error);

/* Fills first_revealing, apfd, order_curve and matching. */
gboolean rts_orderings_fill(sqlite3 *database, GError **error);
