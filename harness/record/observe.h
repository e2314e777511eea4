/* The record of a subject that has sources: from the cache as far as it is there, and measured for the rest. */
#pragma once

#include "harness/record/load.h"
#include "harness/record/measure.h"

/* `variants` are the RtsVariant to observe. Without `judging` no version is run, and `revealing` may be NULL. */
RtsRecord *rts_observe(const RtsSubject *subject, const GPtrArray *variants, gboolean judging,
                       const RtsLoadOptions *options, GError **error);

/* For a command that makes versions, and leaves what it measures of them in the cache. */
typedef struct RtsObservation RtsObservation;

/* Observes the base. The options, whose jobs have cores, must outlive the result, and that the workbench. */
RtsObservation *rts_observation_open(const RtsSubject *subject, const RtsLoadOptions *options, RtsWorkbench *bench,
                                     GError **error);
gboolean rts_observation_keep(RtsObservation *observation, const RtsVariant *variant, RtsVersion *version,
                              GError **error);
void rts_observation_close(RtsObservation *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsObservation, rts_observation_close)
