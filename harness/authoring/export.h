/* A record as CSV files, for a user's own scripts. docs/export.md has their columns. */
#pragma once

#include "core/record.h"

gboolean rts_record_export(const RtsRecord *record, const char *folder, GError **error);

/* What a user's technique is given: no verdicts, but for each kind, which end with NULL, its suites (RtsTestSet). */
gboolean rts_record_export_blind(const RtsRecord *record, const char *const *kinds, GPtrArray *const *suites,
                                 const char *folder, GError **error);
