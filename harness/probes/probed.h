/* The base, read with its probes, and built with them. */
#pragma once

#include "harness/build/build.h"
#include "harness/front/edits.h"
#include "harness/front/model.h"

/* For each unit of the base, by number. */
typedef struct {
    GPtrArray *models; /* RtsModel */
    GPtrArray *edits;  /* RtsEdits, or NULL where no probes were asked for */
    double seconds;    /* of processor time, for all */
} RtsReading;

RtsReading *rts_reading_new(const RtsBuild *base, gboolean with_probes, RtsJobs jobs, GError **error);
void rts_reading_free(RtsReading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsReading, rts_reading_free)

/* Builds the base with the probes of these parts, for a trace of this scale. */
RtsBuild *rts_probed_build(const RtsBuilder *builder, const RtsReading *reading, RtsProfileParts parts, guint scale,
                           GError **error);
