/* Storing and reading trials. A trial is one technique on one version with one suite. */
#pragma once

#include "core/database.h"
#include "core/test_set.h"

enum { RTS_MOST_SUITES = 100000, RTS_MOST_POOL_TESTS = (1 << 21) - 1 };

/* Each counts tests. */
typedef struct {
    guint suite_size, selected, suite_revealing, selected_revealing;
} RtsTrial;

/* Where an order of a suite has its first revealing test. */
typedef struct {
    guint position; /* from 1; 0 if it has none */
    float time;     /* the share of the suite's time that has passed in the middle of that test */
} RtsFirstRevealing;

/* One technique or ordering on one version with all suites of one kind. What is not known is NaN. */
typedef struct {
    gint64 id;
    const char *subject, *version, *kind, *technique;
    double analysis_seconds;
    double suite_seconds, selected_seconds; /* means over the suites */
    double faults_found;
    RtsTrial *trials;
    guint count;
    const char *analysis_machine;    /* where the technique was timed, if its version was measured elsewhere */
    RtsTestSet *missed;              /* for a safe technique: the revealing tests that it left out of some suite */
    const RtsTestSet *crashed;       /* beside them: the tests that crash on the base */
    const RtsFirstRevealing *firsts; /* for an ordering, in place of the trials */
} RtsTrialCell;

/* The set of the keys of a subject's stored cells, and the highest id of any subject's. */
GHashTable *rts_cells_list(sqlite3 *database, const char *subject, gint64 *last_id, GError **error);
char *rts_cell_key(const char *version, const char *kind, const char *technique, gboolean orders);

typedef struct RtsTrialWriter RtsTrialWriter;

/* Threads may share a writer. It stores whole cells, and commits now and then so that a killed run loses little. */
RtsTrialWriter *rts_trial_writer_new(sqlite3 *database, GError **error);
gboolean rts_trial_writer_add(RtsTrialWriter *writer, const RtsTrialCell *cell, GError **error);
gboolean rts_trial_writer_commit(RtsTrialWriter *writer, GError **error);

/* Takes back what was not committed. */
void rts_trial_writer_free(RtsTrialWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsTrialWriter, rts_trial_writer_free)

/* Fills in all of the cell's `count` trials but their suite_size. */
gboolean rts_trials_read(sqlite3 *database, gint64 cell, RtsTrial *trials, guint count, GError **error);
gboolean rts_firsts_read(sqlite3 *database, gint64 order_cell, RtsFirstRevealing *firsts, guint count, GError **error);
