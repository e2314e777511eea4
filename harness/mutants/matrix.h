/* Finding which tests kill which mutants: in schemata as far as they go, and else with a build for each. */
#pragma once

#include "harness/mutants/mutant.h"
#include "harness/record/measure.h"

typedef struct RtsMatrix RtsMatrix;

/* The workbench must outlive it. */
RtsMatrix *rts_matrix_new(const RtsWorkbench *bench, guint64 seed, GError **error);
void rts_matrix_free(RtsMatrix *matrix);

/*
 * Gives each RtsMutant its diff, its fate and, if it builds, its version. One that `least` to `most` tests reveal is
 * then ready for rts_mutant_complete.
 */
gboolean rts_matrix_measure(RtsMatrix *matrix, const GPtrArray *mutants, guint least, guint most, GError **error);

/* Builds and runs the sources with this diff. Sets *version to NULL if they do not build. */
gboolean rts_matrix_measure_diff(const RtsMatrix *matrix, const char *diff, guint worker, RtsVersion **version,
                                 GError **error);

/* The diff of these RtsMutation together. */
char *rts_matrix_diff(const RtsMatrix *matrix, const GPtrArray *mutations, GError **error);

/* Hands over the mutant's version, with its program. */
RtsVersion *rts_mutant_complete(const RtsMatrix *matrix, RtsMutant *mutant);

typedef struct {
    guint in_schemata, built_alone; /* of those that build */
    guint checked, disagreeing;     /* mutants from schemata that were built for real too */
    guint64 cells, skipped_cells;
} RtsMatrixCounts;

RtsMatrixCounts rts_matrix_counts(const RtsMatrix *matrix);
