/* Writing a table for people, spreadsheets, papers and pages. In every format, text stays text. */
#pragma once

#include "results/table.h"

typedef enum {
    RTS_FORMAT_TEXT,
    RTS_FORMAT_CSV,
    RTS_FORMAT_MARKDOWN,
    RTS_FORMAT_LATEX,
    RTS_FORMAT_HTML, /* for the report page; users cannot name it */
} RtsFormat;

/* Reads the value of a --format option, where NULL is text. */
gboolean rts_format_find(const char *name, RtsFormat *format, GError **error);

#define RTS_FORMAT_OPTION(variable)                                                                               \
    {                                                                                                             \
        "format", 'f', 0, G_OPTION_ARG_FILENAME, (variable), "text (the default), csv, markdown or latex", "NAME" \
    }

/* "txt", "csv", "md" or "tex". */
const char *rts_format_extension(RtsFormat format);

/* The caller frees the text. */
char *rts_table_format(const RtsTable *table, RtsFormat format);

/* Appends a paragraph for a terminal, its lines indented to the end of `lead`. */
void rts_text_add_wrapped(GString *out, const char *lead, const char *text);

/* Appends one field of CSV, which no spreadsheet takes for a formula. */
void rts_csv_add_text(GString *out, const char *text);
