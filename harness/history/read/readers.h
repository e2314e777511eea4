/* The readers of the forms in which test results come. Each takes a file's text, and `path` only for its errors. */
#pragma once

#include "harness/history/history.h"

typedef enum { RTS_ROLE_NAME, RTS_ROLE_SESSION, RTS_ROLE_VERDICT, RTS_ROLE_DURATION, RTS_ROLE_COUNT } RtsRole;

/* The user's say in reading. Every member may be NULL or FALSE. */
typedef struct {
    const char *columns[RTS_ROLE_COUNT]; /* headings; the duration's may be "none" */
    const char *passed;                  /* further words for a verdict, parted by commas */
    const char *failed;
    const char *session; /* all reports make one session, of this name */
    gboolean keep_order; /* sessions are in the order met, whatever their names */
    char **more_tests;   /* tests that the history is to have, though perhaps without a cell */
} RtsReading;

/* Text with separators: a table with a row for each execution, or the matrix of Augustsson (2012). */
gboolean rts_read_sheet(RtsIntake *intake, const char *path, const char *text, const RtsReading *reading,
                        gboolean *is_matrix, GError **error);

/* A test report, all of whose tests belong to one session. */
typedef struct {
    RtsIntake *intake;
    RtsSession *session;
    const char *path;
    const char *stem;      /* the file's name within the session's folder, without its extension */
    gboolean alone;        /* the file is the whole session, so its name is the session's and not that of its tests */
    gboolean is_report;    /* set by the reader: XML may be something else */
    gboolean is_cut_short; /* set by the reader: the report says that more tests were to run */
} RtsReport;

gboolean rts_read_junit(RtsReport *report, const char *bytes, gsize size, GError **error);
gboolean rts_read_tap(RtsReport *report, const char *text, GError **error);
gboolean rts_read_trs(RtsReport *report, const char *text, GError **error);

/* Notes one test, with "FILE:LINE" in an error. */
gboolean rts_report_note(RtsReport *report, guint line, const char *name, RtsStatus status, float duration,
                         GError **error);
