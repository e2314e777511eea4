/* Reading one translation unit. */
#pragma once

#include "harness/build/build.h"
#include "harness/frontend/edits.h"
#include "harness/frontend/model.h"

/* Adds the unit's probes to edits, unless that is NULL. Code that does not parse is no error. */
RtsUnitModel *rts_unit_read(const RtsUnit *unit, RtsEdits *edits, GError **error);
