/* Storing and reading trials. A trial is one technique on one version with one suite. */
#pragma once

#include "core/database.h"

enum { RTS_MOST_SUITES = 100000, RTS_MOST_POOL_TESTS = (1 << 21) - 1 };

/* Each counts tests. */
typedef struct {
    guint suite_size, selected, suite_revealing, selected_revealing;
} RtsTrial;

/* One technique on one version with all suites of one kind. What is not known is NaN. */
typedef struct {
    gint64 id;
    const char *subject, *version, *kind, *technique;
    double analysis_seconds;
    double suite_seconds, selected_seconds; /* means over the suites */
    double faults_found;
    RtsTrial *trials;
    guint count;
} RtsTrialCell;

typedef struct RtsTrialWriter RtsTrialWriter;

/* Threads may share a writer. It stores only whole cells, and commits now and then so that a killed run loses little.
 */
RtsTrialWriter *rts_trial_writer_new(sqlite3 *database, GError **error);
gboolean rts_trial_writer_add(RtsTrialWriter *writer, const RtsTrialCell *cell, GError **error);
gboolean rts_trial_writer_commit(RtsTrialWriter *writer, GError **error);

/* Takes back what was not committed. */
void rts_trial_writer_free(RtsTrialWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsTrialWriter, rts_trial_writer_free)

/* Fills in all of the cell's `count` trials but their suite_size. */
gboolean rts_trials_read(sqlite3 *database, gint64 cell, RtsTrial *trials, guint count, GError **error);

/* Adds the measurements and trials of the attached database `shard`, unless its suites differ. */
gboolean rts_trials_merge(sqlite3 *database, GError **error);
