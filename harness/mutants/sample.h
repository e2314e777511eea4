/* Checking what schemata have found against real builds. */
#pragma once

#include "core/random.h"
#include "harness/mutants/mutant.h"
#include "harness/record/measure.h"

typedef struct {
    const RtsWorkbench *bench;
    const char *scratch;
    gsl_rng *random;
    GHashTable *trust; /* what has been found out about each source */
    guint checked, disagreeing;
} RtsSampler;

RtsSampler rts_sampler_new(const RtsWorkbench *bench, const char *scratch, guint64 seed);
void rts_sampler_clear(RtsSampler *sampler);

/* FALSE once it is known that mutants of this source change more than schemata can hold. */
gboolean rts_sampler_trusts(const RtsSampler *sampler, const char *file);

/* Checks some of the RtsMutant that have a version, and reopens all that are in doubt. */
gboolean rts_sampler_check(RtsSampler *sampler, const GPtrArray *mutants, GError **error);
