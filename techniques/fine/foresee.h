/* How a comparison that only the version makes would come out, from what the base compared at about the same time. */
#pragma once

#include "techniques/fine/evidence.h"

typedef struct {
    RtsTestSet *may_be[2]; /* false, true */
    RtsTestSet *may_trap;
} RtsForecast;

/* For a comparison with no effect, made when the base is about to take a step. The evidence owns the sets. */
RtsForecast rts_foresee(const RtsEvidence *evidence, const RtsSteps *base, guint step, const RtsTerm *comparison);
