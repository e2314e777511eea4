/* The rows of a text with separators, through libcsv. */
#pragma once

#include <glib.h>

typedef struct {
    guint line;  /* where it starts */
    guint count; /* of fields, without the empty ones at the end; at least 1 */
    const char **fields;
} RtsRow;

/* "" past the row's end. */
static inline const char *rts_row_field(const RtsRow *row, guint index)
{
    return index < row->count ? row->fields[index] : "";
}

/* A remark, or the fence around a block of Markdown. */
static inline gboolean rts_row_is_comment(const RtsRow *row)
{
    return row->count == 1 && (*row->fields[0] == '#' || g_str_has_prefix(row->fields[0], "```"));
}

typedef gboolean (*RtsRowVisitor)(const RtsRow *row, gpointer data, GError **error);

/*
 * Visits the rows that are not empty, until the visitor returns FALSE. Its error, if it sets one, gets "FILE:LINE".
 * With a space as the separator, a run of them counts as one.
 */
gboolean rts_rows_visit(const char *path, const char *text, char separator, RtsRowVisitor visitor, gpointer data,
                        GError **error);
