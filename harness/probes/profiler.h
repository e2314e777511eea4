/* Builds the base with probes, runs the pool on it, and gathers the traces into a profile. */
#pragma once

#include "core/profile.h"
#include "harness/execution/runner.h"
#include "harness/frontend/parsed_unit.h"

typedef enum { RTS_SITE_EDGE, RTS_SITE_ACCESS, RTS_SITE_TERM, RTS_SITE_KINDS } RtsSiteKind;

/* The arrays have an item for each unit of the base, by number. */
typedef struct {
    GPtrArray *units;           /* RtsParsedUnit */
    GPtrArray *edits;           /* RtsEdits, or NULL where no probes were asked for */
    GArray *slots;              /* which numbers of the trace a unit's probes have */
    guint ends[RTS_SITE_KINDS]; /* of the numbers that were given out */
    guint scale;                /* of the trace */
    GHashTable *numbers;        /* from a unit's name to its number, plus 1 */
    gboolean with_probes;
    double seconds; /* of processor time, for the units that were parsed last */
} RtsParsedBase;

RtsParsedBase *rts_parsed_base_new(const RtsBuild *base, gboolean with_probes, RtsJobs jobs, GError **error);
void rts_parsed_base_free(RtsParsedBase *parsed_base);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsParsedBase, rts_parsed_base_free)

/*
 * Makes a commit the base, parsing only the units whose text or flags changed. The others keep their probed texts,
 * unless the trace must grow. On failure nothing changes.
 */
gboolean rts_parsed_base_advance(RtsParsedBase *parsed_base, const RtsBuild *commit, RtsJobs jobs, GError **error);

/* The base's parsed unit if a version leaves the unit as it is, or NULL. */
RtsParsedUnit *rts_parsed_base_find(const RtsParsedBase *parsed_base, const RtsUnit *unit);

/* Builds the base with the probes of these parts. The build's seconds include ours. */
RtsBuild *rts_profile_build(const RtsBuilder *builder, const RtsParsedBase *parsed_base, const RtsProgram *base,
                            RtsProfileParts parts, GError **error);

typedef struct {
    RtsRunner *runner; /* has run the base */
    const RtsProgram *base;
    const RtsBuild *probed; /* for RTS_PROFILE_EDGES to add edges, and for RTS_PROFILE_ALL to add facts */
    const RtsParsedBase *parsed;
    const RtsTestSet *tests; /* those to run, of which the profile holds nothing yet; NULL for all */
} RtsProfiler;

gboolean rts_profile_add_edges(RtsProfile *profile, const RtsProfiler *profiler, GError **error);
gboolean rts_profile_add_facts(RtsProfile *profile, const RtsProfiler *profiler, GError **error);
