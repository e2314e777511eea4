/* The base, read with its probes, and built with them. */
#pragma once

#include "harness/build/build.h"
#include "harness/frontend/edits.h"
#include "harness/frontend/parsed_unit.h"

/* For each unit of the base, by number. */
typedef struct {
    GPtrArray *units; /* RtsParsedUnit */
    GPtrArray *edits; /* RtsEdits, or NULL where no probes were asked for */
    double seconds;   /* of processor time, for all */
} RtsParsedBase;

RtsParsedBase *rts_parsed_base_new(const RtsBuild *base, gboolean with_probes, RtsJobs jobs, GError **error);
void rts_parsed_base_free(RtsParsedBase *parsed_base);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsParsedBase, rts_parsed_base_free)

/* Builds the base with the probes of these parts, for a trace of this scale. */
RtsBuild *rts_probed_build(const RtsBuilder *builder, const RtsParsedBase *parsed_base, RtsProfileParts parts,
                           guint scale, GError **error);
