/* Writing the results of a history experiment. */
#pragma once

#include "core/database.h"

/* What readers of the results must know. */
typedef struct {
    gboolean synthetic, forwarding;
    const GPtrArray *tests; /* the names of all that were read */
    guint sessions_read, seeds;
    const char *patching, *budget;
    double share;
} RtsHistoryBasis;

/* Replaces what the tables hold, in one transaction. A failure shows at the end, in rts_history_writer_finish. */
typedef struct RtsHistoryWriter RtsHistoryWriter;
RtsHistoryWriter *rts_history_writer_new(sqlite3 *database, const RtsHistoryBasis *basis);

/* Frees the writer. */
gboolean rts_history_writer_finish(RtsHistoryWriter *writer, GError **error);

/* Each of these three comes in order. `symbols` has P, F, 0, N or X for each test, before patching. */
void rts_history_write_session(RtsHistoryWriter *writer, const char *name, const char *symbols, guint patched_fails);
void rts_history_write_technique(RtsHistoryWriter *writer, const char *name, gboolean clairvoyant);
void rts_history_write_scenario(RtsHistoryWriter *writer, const char *key, const char *heading, const char *meaning,
                                gboolean lower_is_better);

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
void rts_history_write_seeded(RtsHistoryWriter *writer, const RtsSeeded *seeded);

/* The metrics' means over the seeds, in the window of sessions that ends with number `last`. `metrics` ends with NULL.
 */
void rts_history_write_window(RtsHistoryWriter *writer, const char *technique, guint width, guint last,
                              const char *const *metrics, const double *means);
