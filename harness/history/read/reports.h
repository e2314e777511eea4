/* Test reports on disk: which files they are, and which of them make a session. */
#pragma once

#include "harness/history/read/report.h"

/* Whether the path is a folder, or a file that is named or starts as a report does. */
gboolean rts_is_reports(const char *path);

/* Adds the tests of a report, or of all reports below a folder, to the session of that name, if there are any. */
gboolean rts_read_reports(RtsIntake *intake, const char *path, const char *session, GError **error);

/*
 * Appends the paths of the sessions that the path holds: itself or, in a folder such as nights/, each of its entries.
 * It is an error if either could be meant.
 */
gboolean rts_reports_list_sessions(const char *path, GPtrArray *sessions, GError **error);

/* The path's last part, without the extension of a report. The caller frees it. */
char *rts_reports_name(const char *path);
