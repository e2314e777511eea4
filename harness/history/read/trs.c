/* Automake's .trs: the file's name is the test's, and its global result the verdict. */
#include "core/error.h"
#include "harness/history/read/report.h"
#include "harness/history/read/words.h"

gboolean rts_read_trs(RtsReport *report, const char *text, GError **error)
{
    RtsStatus global = RTS_STATUS_UNKNOWN, worst = RTS_STATUS_UNKNOWN; /* a test driver need not write the former */
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        const gboolean is_global = g_str_has_prefix(g_strstrip(*line), ":global-test-result:");
        if (!is_global && !g_str_has_prefix(*line, ":test-result:"))
            continue;
        char *word = g_strchug(strchr(*line + 1, ':') + 1);
        word[strcspn(word, " \t")] = '\0';
        const RtsStatus status = rts_word_status(word);
        if (status < RTS_STATUS_SKIPPED && !is_global)
            return rts_fail(error, RTS_ERROR_INPUT, "%s: '%.40s' is no result of a test", report->path, word);
        if (is_global)
            global = status;
        else
            worst = MAX(worst, status);
    }
    const RtsStatus status = global >= RTS_STATUS_SKIPPED ? global : worst;
    if (status != RTS_STATUS_UNKNOWN)
        rts_report_add(report, 1, report->program, NULL, status);
    report->runner = "automake";
    return TRUE;
}
