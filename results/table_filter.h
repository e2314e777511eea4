/* Cutting a table down to what a paper has room for. Nothing is computed anew. */
#pragma once

#include "results/table.h"

/* Keeps the rows that have one of the values in each column that has one of the keys. Both lists end with NULL. */
gboolean rts_table_keep_rows(RtsTable *table, const char *const *keys, const char *const *values, GError **error);

/* Keeps the columns with these keys, in this order. */
gboolean rts_table_keep_columns(RtsTable *table, const char *const *keys, GError **error);
