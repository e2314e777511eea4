/* One test report, and the readers of its forms. reports.h finds the reports on disk. */
#pragma once

#include "harness/history/history.h"

/*
 * One execution of a test. It has a program, a name or both. Within a program, a case of cmocka or Check is known by
 * its function alone, as in a subject's pool.
 */
typedef struct {
    char *program; /* what the runner calls it, where the test is a case in it or stands for all of it */
    char *name;
    char *filter; /* as in RtsCaseAddress */
    RtsStatus status;
    float duration;
    guint line;
} RtsReported;

typedef struct {
    const char *path;
    const char *program; /* what the file's name says of the program that wrote it, or NULL */
    gboolean quiet;      /* no warning is given */
    /* Set by the reader: */
    GArray *tests;          /* RtsReported */
    const char *runner;     /* as in RtsHistory */
    const char *meson_mark; /* of a report of Meson's: see rts_meson_mark */
} RtsReport;

void rts_report_clear(RtsReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RtsReport, rts_report_clear)

/* Copies the texts. */
RtsReported *rts_report_add(RtsReport *report, guint line, const char *program, const char *name, RtsStatus status);

/* Adds a failure that belongs to no test: that of a group or, with NULL, of the whole program, which may be NULL too.
 */
void rts_report_add_outside(RtsReport *report, guint line, const char *program, const char *group);

void rts_report_warn(const RtsReport *report, guint line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Notes the report's tests in the session. One with a faulty name is left out, with a warning. */
gboolean rts_report_note(const RtsReport *report, RtsIntake *intake, RtsSession *session, GError **error);

/* Each takes the file's text. An error says why it is no such report. */
gboolean rts_read_xml(RtsReport *report, const char *bytes, gsize size, GError **error);
gboolean rts_read_tap(RtsReport *report, const char *text, GError **error);
gboolean rts_read_trs(RtsReport *report, const char *text, GError **error);
gboolean rts_read_meson_log(RtsReport *report, const char *text, GError **error);

/* The name in a TAP test's description, without the messages and times that some tools add. The caller frees it. */
char *rts_tap_name(const char *description);

/*
 * Meson shows a test as "project:suite / name" or "suite - project:name", or by its name alone. Returns what stands
 * just before the name in all of these labels, or "".
 */
const char *rts_meson_mark(const char *const *labels, guint count);
const char *rts_meson_name(const char *label, const char *mark);
