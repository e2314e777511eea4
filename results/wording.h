/* Numbers and sentences as people read them. SQL finds the facts, and phrases put them into words. */
#pragma once

#include "core/database.h"

/* How people see a value. CSV always has plain numbers at full precision, and a percentage as a fraction. */
typedef enum {
    RTS_TEXT,
    RTS_ROW_GROUP, /* text that a typeset table shows only where it changes */
    RTS_COUNT,
    RTS_TENTHS,
    RTS_HUNDREDTHS,
    RTS_THOUSANDTHS,
    RTS_PERCENT,
    RTS_FINE_PERCENT, /* with two decimals */
    RTS_SIGNIFICANT,  /* three significant digits, for times and p-values */
} RtsStyle;

static inline gboolean rts_style_is_text(RtsStyle style)
{
    return style == RTS_TEXT || style == RTS_ROW_GROUP;
}

/* A number as people see it. The caller frees it. */
char *rts_number_format(double value, RtsStyle style);

/*
 * Each row of the query gives a sentence, made of the phrases; neighbouring rows that agree in a column named `topic`
 * give one together. In a phrase:
 *
 *     {size}            the column's value; the phrase is left out if that is NULL
 *     {size:percent}    in a style: count, tenths, thousandths, percent or significant; with its interval, if the row
 *                       has size_low and size_high
 *     test{tests:s}     an s, unless the value is 1
 *     {?lost} {!lost}   nothing, but the phrase is kept only if the value is true, or only if it is 0 or NULL
 *     {name}|,          a list: what is before the bar for each row, parted by what is after it
 */
typedef struct {
    const char *sql;
    const char *phrases[14];
} RtsSentence;

/* Ends with NULL. */
typedef const RtsSentence *const *RtsSentences;
#define RTS_SENTENCES(...) ((const RtsSentence *const[]){__VA_ARGS__, NULL})

/* One phrase with the values of the current row, or NULL if it is left out. The caller frees it. */
char *rts_phrase_fill(const char *phrase, sqlite3_stmt *row);

/* `sentences` may be NULL. The caller frees what is said. */
GStrv rts_sentences_say(sqlite3 *database, RtsSentences sentences, GError **error);

/* The same as one text, which may be empty. */
char *rts_paragraph_say(sqlite3 *database, RtsSentences sentences, GError **error);
