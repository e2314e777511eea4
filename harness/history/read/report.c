#include "harness/history/read/report.h"

gboolean rts_report_note(RtsReport *report, guint line, const char *name, RtsStatus status, float duration,
                         GError **error)
{
    guint test = 0;
    if (!rts_intake_test(report->intake, name, &test, error)) {
        g_prefix_error(error, "%s:%u: ", report->path, line);
        return FALSE;
    }
    rts_session_note(report->session, test, status, duration);
    return TRUE;
}
