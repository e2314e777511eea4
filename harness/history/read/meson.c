/*
 * Meson's testlog.json, a line for each test. Its JUnit report has the subtests but, depending on the version, shows a
 * time-out, an unexpected pass or a crash after some subtests as a pass. So the log is read after it, and corrects it.
 */
#include <jansson.h>

#include "core/error.h"
#include "harness/history/read/report.h"

const char *rts_meson_mark(const char *const *labels, guint count)
{
    for (const char *const *mark = (const char *const[]){" / ", ":", NULL}; *mark != NULL; mark++) {
        guint marked = 0;
        while (marked < count && strstr(labels[marked], *mark) != NULL)
            marked++;
        if (marked == count)
            return *mark;
    }
    return "";
}

const char *rts_meson_name(const char *label, const char *mark)
{
    const char *found = strstr(label, mark);
    return found != NULL ? found + strlen(mark) : label;
}

/* From each program that has cases to whether one of them failed. */
static GHashTable *list_programs(const RtsReport *report)
{
    GHashTable *programs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; report->tests != NULL && i < report->tests->len; i++) {
        const RtsReported *test = &g_array_index(report->tests, RtsReported, i);
        if (test->program != NULL && g_hash_table_lookup(programs, test->program) == NULL)
            g_hash_table_insert(programs, test->program, GINT_TO_POINTER(test->status == RTS_STATUS_FAILED));
    }
    return programs;
}

static void add_test(RtsReport *report, guint line, const char *name, const json_t *entry, GHashTable *programs)
{
    const char *result = json_string_value(json_object_get(entry, "result"));
    const gboolean passed = g_str_equal(result, "OK") || g_str_equal(result, "EXPECTEDFAIL");
    const gboolean skipped = g_str_equal(result, "SKIP") || g_str_equal(result, "IGNORED");
    const RtsStatus status = passed ? RTS_STATUS_PASSED : skipped ? RTS_STATUS_SKIPPED : RTS_STATUS_FAILED;
    const json_t *duration = json_object_get(entry, "duration");
    gpointer case_failed = NULL;
    if (!g_hash_table_lookup_extended(programs, name, NULL, &case_failed))
        rts_report_add(report, line, NULL, name, status)->duration =
            json_is_number(duration) ? (float)MIN(json_number_value(duration), G_MAXFLOAT) : RTS_NO_DURATION;
    else if (status == RTS_STATUS_FAILED && case_failed == NULL)
        rts_report_add_outside(report, line, name, NULL);
}

gboolean rts_read_meson_log(RtsReport *report, const char *text, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)json_delete),
                         labels = g_ptr_array_new_with_free_func(g_free);
    for (gsize length = 0; *(text += strspn(text, " \r\n")) != '\0'; text += length) {
        length = strcspn(text, "\n");
        json_error_t fault;
        json_t *entry = json_loadb(text, length, JSON_ALLOW_NUL, &fault);
        const char *label = json_string_value(json_object_get(entry, "name"));
        if (entry != NULL)
            g_ptr_array_add(entries, entry);
        if (label == NULL || !json_is_string(json_object_get(entry, "result")))
            return rts_fail(error, RTS_ERROR_INPUT, "%s:%u: no entry of Meson's log: %s", report->path, labels->len + 1,
                            entry != NULL ? "it lacks a name or a result" : fault.text);
        g_ptr_array_add(labels, g_strdup(label));
    }
    const char *mark =
        report->meson_mark != NULL ? report->meson_mark : rts_meson_mark((gconstpointer)labels->pdata, labels->len);
    g_autoptr(GHashTable) programs = list_programs(report);
    for (guint i = 0; i < entries->len; i++)
        add_test(report, i + 1, rts_meson_name(labels->pdata[i], mark), entries->pdata[i], programs);
    report->runner = "meson";
    return TRUE;
}
