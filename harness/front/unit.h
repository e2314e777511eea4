/* Reading one translation unit. */
#pragma once

#include "harness/build/build.h"
#include "harness/front/edits.h"
#include "harness/front/model.h"

/* Adds the unit's probes to edits, unless that is NULL. Code that does not parse is no error. */
RtsModel *rts_unit_read(const RtsUnit *unit, RtsEdits *edits, GError **error);
