/* One test report, and the readers of its forms. reports.h finds the reports on disk. */
#pragma once

#include "harness/history/history.h"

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

/* Notes one test, with "FILE:LINE" in an error. */
gboolean rts_report_note(RtsReport *report, guint line, const char *name, RtsStatus status, float duration,
                         GError **error);

gboolean rts_read_junit(RtsReport *report, const char *bytes, gsize size, GError **error);
gboolean rts_read_tap(RtsReport *report, const char *text, GError **error);
gboolean rts_read_trs(RtsReport *report, const char *text, GError **error);
