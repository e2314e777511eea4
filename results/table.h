/* A table of texts and numbers, filled cell by cell and row after row. table_format.h writes it. */
#pragma once

#include "results/wording.h"

typedef struct {
    const char *key;     /* the heading in CSV */
    const char *heading; /* the heading for people */
    RtsStyle style;
    gboolean interval;  /* each cell has bounds: "2.2 [1.9, 2.5]", or in CSV the further columns KEY_low and KEY_high */
    const char *group;  /* optional: a heading above all neighbours that name the same one */
    gboolean row_group; /* for numbers, what the style RTS_ROW_GROUP is for text */
} RtsColumn;

#define RTS_COLUMNS(...) ((const RtsColumn[]){__VA_ARGS__, {0}})

typedef struct {
    RtsStyle style;
    char *text;              /* in a cell for a number: why it is not defined, or NULL */
    double value, low, high; /* NaN where there is none */
} RtsCell;

typedef struct {
    char *name;       /* the stem of its files; NULL for a table that only stands in a page */
    char *experiment; /* or NULL */
    char *title;
    char *note;      /* or NULL */
    GArray *columns; /* RtsColumn */
    GArray *cells;   /* RtsCell, row after row */
    GStringChunk *texts;
} RtsTable;

/* The table copies every text. `columns` are RTS_COLUMNS, or NULL. */
RtsTable *rts_table_new(const char *name, const char *title, const char *note, const RtsColumn *columns);
void rts_table_free(RtsTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsTable, rts_table_free)

/* All columns come before the first cell. */
void rts_table_add_column(RtsTable *table, const RtsColumn *column);

/* Each fills the next cell. Text in a column of numbers is shown as "not defined", with the text as the reason. */
void rts_table_add_text(RtsTable *table, const char *text);
void rts_table_add_cell(RtsTable *table, const char *text, double value, double low, double high); /* as in RtsCell */

/* Gives the cell just added, a number, another style than its column's. */
void rts_table_restyle(RtsTable *table, RtsStyle style);

/*
 * Fills cells from all the values that the query yields, three for an interval. NULL leaves a cell empty, so write
 * coalesce(k, reason) for a number that may not be defined.
 */
gboolean rts_table_add_rows(RtsTable *table, sqlite3 *database, const char *sql, GError **error);

guint rts_table_row_count(const RtsTable *table);
const RtsColumn *rts_table_column(const RtsTable *table, guint column);
const RtsCell *rts_table_cell(const RtsTable *table, guint row, guint column);

/* A table that is made from a results database, by `sql` or else by `fill`, which may add columns too. */
typedef struct {
    const char *name; /* "table1" also answers to "1" */
    const char *title;
    const char *note;
    const RtsColumn *columns;
    const char *sql;
    gboolean (*fill)(RtsTable *table, sqlite3 *database, GError **error);
    RtsSentences more_notes; /* optional */
} RtsNamedTable;

RtsTable *rts_named_table_make(const RtsNamedTable *named, sqlite3 *database, GError **error);

/* `tables` ends with NULL. An unknown name is a usage error that suggests the nearest. */
const RtsNamedTable *rts_named_table_find(const RtsNamedTable *const *tables, const char *name, GError **error);
