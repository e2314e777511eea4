/* The tables that a history experiment adds to a results database. docs/history.md describes them. */
#pragma once

#include "core/database.h"

extern const char rts_history_schema[];

/* Empties them. */
gboolean rts_history_clear(sqlite3 *database, GError **error);

/* One figure of a technique, measured with each of some consecutive seeds. */
typedef struct {
    const char *technique;
    const char *measure;
    double at;
    guint64 first_seed;
    guint count;
    const double *values; /* NaN where it is not defined */
} RtsSeeded;

/* Stores the values, their mean, and Student's 95% interval for it, kept within 0 and 1. */
gboolean rts_seeded_store(sqlite3 *database, const RtsSeeded *seeded, GError **error);
