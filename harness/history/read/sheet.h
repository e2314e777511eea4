/* What the two forms of a text with separators share. sheet.c tells them apart. */
#pragma once

#include "harness/history/read/readers.h"
#include "harness/history/read/rows.h"

#define RTS_NO_COLUMN G_MAXUINT

typedef struct {
    RtsIntake *intake;
    const RtsReading *reading;
    const char *path;
    const char *text;
    char separator;
    guint first_line;              /* of the header or, in a matrix that has none, of the first test */
    guint columns[RTS_ROLE_COUNT]; /* or RTS_NO_COLUMN */
    GHashTable *statuses;          /* the words met so far */
} RtsSheet;

/* What a cell says, by the user's words and ours. Numbers are left to the caller, as RTS_STATUS_UNKNOWN. */
RtsStatus rts_sheet_status(const RtsSheet *sheet, const char *word);

/* Sets the error for a word that is no status. */
gboolean rts_sheet_refuse_word(const char *word, GError **error);

gboolean rts_read_table(const RtsSheet *sheet, GError **error);
gboolean rts_read_matrix(const RtsSheet *sheet, gboolean has_header, GError **error);
