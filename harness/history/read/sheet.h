/* A sheet is text with separators: a table with a row for each execution, or the matrix of Augustsson (2012). */
#pragma once

#include "harness/history/history.h"

typedef enum { RTS_ROLE_NAME, RTS_ROLE_SESSION, RTS_ROLE_VERDICT, RTS_ROLE_DURATION, RTS_ROLE_COUNT } RtsRole;

/* The user's say in reading. Every member may be NULL or FALSE. */
typedef struct {
    const char *columns[RTS_ROLE_COUNT]; /* headings; the duration's may be "none" */
    const char *passed;                  /* further words for a verdict, parted by commas */
    const char *failed;
    const char *session;        /* all reports make one session, of this name */
    gboolean keep_order;        /* sessions are in the order met, whatever their names */
    struct RtsTestList *listed; /* today's tests, which the history is to have, though perhaps without a cell */
} RtsReadOptions;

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

/* A header is looked for with each of these in turn, in so many rows. */
#define RTS_SEPARATORS ";,\t| "
enum { RTS_ROWS_SEARCHED = 40 };

#define RTS_NO_COLUMN G_MAXUINT

typedef struct {
    RtsIntake *intake;
    const RtsReadOptions *reading;
    const char *path;
    const char *text;
    char separator;
    guint first_line;              /* of the header or, in a matrix that has none, of the first test */
    guint columns[RTS_ROLE_COUNT]; /* or RTS_NO_COLUMN */
    GHashTable *statuses;          /* the words met so far */
} RtsSheet;

/* What a cell says, by the user's words and ours. Numbers are left to the caller, as RTS_STATUS_UNKNOWN. */
RtsStatus rts_sheet_status(const RtsSheet *sheet, const char *word);

/* Whether a spreadsheet's row or column of sums may be called so. So may a test. */
gboolean rts_sheet_names_a_total(const char *word);

/* Sets the error for a word that is no status. */
gboolean rts_sheet_refuse_word(const char *word, GError **error);

/* table.c and matrix.c read a sheet whose form is known. */
gboolean rts_read_table(const RtsSheet *sheet, GError **error);
gboolean rts_read_matrix(const RtsSheet *sheet, gboolean has_header, GError **error);

/* sheet_form.c finds the form, and calls one of them. `path` is only for errors. */
gboolean rts_read_sheet(RtsIntake *intake, const char *path, const char *text, const RtsReadOptions *reading,
                        gboolean *is_matrix, GError **error);
