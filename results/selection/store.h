/* Storing what was measured of subjects, and forgetting what no longer follows from them. trials.h stores the trials.
 */
#pragma once

#include "core/database.h"
#include "core/record.h"

/* Something that the experiment asks for now, with a hash of what decides it. */
typedef struct {
    const char
        *type; /* "kind", "technique", "ordering", "level"; of a subject: "subject", "suites", "version" or "fault" */
    const char *subject, *name; /* "" where there is none */
    guint position;
    RtsHash identity;
} RtsWanted;

/* Whether what a measurement was seen to depend on is unchanged. */
typedef gboolean (*RtsHolds)(GBytes *dependencies);
gboolean rts_selection_holds(sqlite3 *database, RtsHolds holds);

/* Deletes each row that is not wanted (RtsWanted), does not hold, or was computed by another build of rtslab. */
gboolean rts_selection_prune(sqlite3 *database, const GArray *wanted, RtsHolds holds, RtsHash build, GError **error);

typedef struct {
    const char *name, *summary;
    guint position;
    RtsHash identity;
    RtsProfileParts needs;
    gboolean orders; /* it is an ordering */
    gboolean analyses, safe, minimizes, clairvoyant;
    gboolean by_chance; /* it takes a share of each suite blindly, as random25 and retest-all do */
} RtsTechniqueRow;

gboolean rts_technique_store(sqlite3 *database, const RtsTechniqueRow *technique, GError **error);

/* Deletes a technique or an ordering with all its rows, and notes why as a failure. */
gboolean rts_technique_leave_out(sqlite3 *database, const char *name, gboolean orders, const char *message,
                                 GError **error);

/*
 * Removes from the set of names each version that has all its cells, or is stepped over. *has_suites says whether the
 * subject itself is stored, with its kinds of suite.
 */
gboolean rts_versions_find_pending(sqlite3 *database, const char *subject, guint kinds, guint contenders,
                                   GHashTable *pending, gboolean *has_suites, GError **error);

/* Stores the base, unless it is there, and adds to record->flaky the tests that were seen to be so before. */
gboolean rts_subject_store(sqlite3 *database, const RtsWanted *subject, const RtsRecord *record, gboolean is_chain,
                           GError **error);

/* `trouble` follows "tests that". */
gboolean rts_trouble_store(sqlite3 *database, const char *subject, const char *trouble, const char *consequence,
                           const RtsTestSet *tests, GError **error);

/* What a version in a chain has besides; see commit_detail in schema.sql. */
typedef struct {
    guint tests, new_tests;
    gboolean changes_code;
    double build_seconds, test_seconds, traced_seconds, profile_seconds, facts_seconds;
} RtsCommitRow;

typedef struct {
    const RtsVersion *measured; /* NULL for a fault that is not loaded */
    RtsWanted wanted;
    const RtsCommitRow *commit;       /* or NULL */
    const GPtrArray *revealing_names; /* of a commit */
} RtsVersionRow;

/* Stores the version, unless it is there with the same measurement. `faults` has a row for each of its faults. */
gboolean rts_version_store(sqlite3 *database, const char *machine, const RtsVersionRow *version,
                           const RtsVersionRow *faults, GError **error);

/* Notes a commit that has a failure. */
gboolean rts_unbuilt_store(sqlite3 *database, const RtsVersionRow *commit, gboolean retried, GError **error);

/* Deletes a version or, with NULL, the whole subject, and notes why as a failure. */
gboolean rts_selection_leave_out(sqlite3 *database, const char *subject, const char *version, const char *message,
                                 GError **error);

/* All suites of one kind for one subject. */
typedef struct {
    const char *kind;
    RtsHash identity, content;
    gboolean given;
    GPtrArray *tests;      /* RtsTestSet */
    double predicted_size; /* of a safe selection, as a share of the suite */
} RtsSuiteSetRow;

/* Stores the set, unless it is there. Other suites of its kind are deleted, with their trials. */
gboolean rts_suite_set_store(sqlite3 *database, const char *subject, const RtsSuiteSetRow *set, GError **error);

/* An RtsMerge. It refuses a shard whose suites differ. */
gboolean rts_selection_merge(sqlite3 *database, GError **error);
