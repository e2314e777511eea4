/* From C to a version's program: each translation unit is parsed by itself, and then all are linked. */
#pragma once

#include "harness/build/build.h"
#include "harness/frontend/edits.h"
#include "harness/frontend/parsed_unit.h"

/* Adds the unit's probes to edits, unless that is NULL. Code that does not parse is no error. */
RtsParsedUnit *rts_unit_read(const RtsUnit *unit, RtsEdits *edits, GError **error);

/* units[i] is that of the build's unit i. Graphs that `base` has too are shared with it; it may be NULL. */
RtsProgram *rts_link(const RtsBuild *build, const RtsParsedUnit *const *units, const RtsProgram *base);
