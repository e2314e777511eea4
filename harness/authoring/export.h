/* A record as CSV files, for a user's own scripts. docs/export.md has their columns. */
#pragma once

#include "core/record.h"

gboolean rts_record_export(const RtsRecord *record, const char *folder, GError **error);
