/* Joins the models of a version's units into its program. */
#pragma once

#include "harness/build/build.h"
#include "harness/frontend/model.h"

/* models[i] is that of the build's unit i. Graphs that `base` has too are shared with it; it may be NULL. */
RtsProgram *rts_link(const RtsBuild *build, const RtsUnitModel *const *models, const RtsProgram *base);
