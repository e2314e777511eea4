#include "harness/history/read/report.h"

#include "core/error.h"

static void reported_clear(gpointer data)
{
    RtsReported *test = data;
    g_free(test->program);
    g_free(test->name);
    g_free(test->filter);
}

void rts_report_clear(RtsReport *report)
{
    g_clear_pointer(&report->tests, g_array_unref);
}

RtsReported *rts_report_add(RtsReport *report, guint line, const char *program, const char *name, RtsStatus status)
{
    if (report->tests == NULL) {
        report->tests = g_array_new(FALSE, FALSE, sizeof(RtsReported));
        g_array_set_clear_func(report->tests, reported_clear);
    }
    const RtsReported test = {g_strdup(program), g_strdup(name), NULL, status, RTS_NO_DURATION, line};
    g_array_append_val(report->tests, test);
    return &g_array_index(report->tests, RtsReported, report->tests->len - 1);
}

void rts_report_add_outside(RtsReport *report, guint line, const char *program, const char *group)
{
    g_autofree char *name = group != NULL && *group != '\0' ? g_strconcat(group, "." RTS_OUTSIDE, NULL)
                            : program == NULL               ? g_strdup(RTS_OUTSIDE)
                                                            : NULL;
    rts_report_add(report, line, program, name, RTS_STATUS_FAILED);
}

void rts_report_warn(const RtsReport *report, guint line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!report->quiet)
        rts_warn("%s:%u: %s", report->path, line, message);
}

gboolean rts_report_note(const RtsReport *report, RtsIntake *intake, RtsSession *session, GError **error)
{
    for (guint i = 0; report->tests != NULL && i < report->tests->len; i++) {
        const RtsReported *test = &g_array_index(report->tests, RtsReported, i);
        g_autofree char *typed =
            test->program != NULL ? g_strjoin("/", test->program, test->name, NULL) : g_strdup(test->name);
        g_autoptr(GError) fault = NULL;
        g_autofree char *name = rts_name_clean(typed, "test", &fault);
        guint number = 0;
        if (name == NULL) {
            rts_report_warn(report, test->line, "%s; it is left out", fault->message);
            continue;
        }
        if (!rts_intake_test(intake, name, &number, error)) {
            g_prefix_error(error, "%s:%u: ", report->path, test->line);
            return FALSE;
        }
        if (test->program != NULL && test->name != NULL)
            rts_intake_case(intake, number, test->program, test->filter);
        rts_session_note(session, number, test->status, test->duration);
    }
    if (report->runner != NULL)
        intake->runner = report->runner;
    return TRUE;
}
