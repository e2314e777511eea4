/* What `select` prints: a technique's selection from the base's pool, as tests of the version's own. */
#pragma once

#include "core/record.h"

typedef enum { RTS_PRINT_NUMBERS, RTS_PRINT_NAMES, RTS_PRINT_COMMAND } RtsSelectionFormat;

/* Reads the value of --format, where NULL is numbers. */
gboolean rts_selection_format_find(const char *name, RtsSelectionFormat *format, GError **error);

/*
 * The record's one version is that of the subject in `folder`. Tests that are new or changed there are selected too. If
 * `explains`, those and the names of all are told on standard error.
 */
gboolean rts_selection_print(const char *folder, const RtsRecord *record, const RtsTestSet *selected,
                             RtsSelectionFormat format, gboolean explains, GError **error);
