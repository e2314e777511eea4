/* What the words of a test report mean: verdicts, headings and durations. */
#pragma once

#include "harness/history/history.h"

/* In lower case, without spaces and punctuation, so that "Test_Name " is "testname". The caller frees it. */
char *rts_word_fold(const char *word);

/* Whether a folded word is in a list with a space before and after each. */
gboolean rts_word_is_among(const char *folded, const char *list);

/* RTS_STATUS_UNKNOWN for a word that names no status. A number is such a word. */
RtsStatus rts_word_status(const char *word);

/* The seconds in "ms", "min" and the like, or 0. */
double rts_word_unit(const char *folded);

/* Reads "90", "1.5 s", "20min" or "1:30:00" as seconds. A bare number is in `unit`. */
gboolean rts_word_duration(const char *word, double unit, double *seconds);
