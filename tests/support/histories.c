#include "tests/support/histories.h"

#include <math.h>

#include "harness/history/timeline.h"

RtsHistory *history_from(const char *name, const char *text, const RtsReadOptions *reading, GError **error)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autofree char *path = g_build_filename(folder, name, NULL);
    write_file(folder, name, text);
    return rts_history_read(RTS_WORDS(path), reading != NULL ? reading : &(RtsReadOptions){0}, error);
}

char *history_text(const RtsHistory *history)
{
    g_autoptr(GPtrArray) statuses = rts_history_statuses(history);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < history->sessions->len; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? " " : "", rts_history_session(history, i)->name);
    for (guint test = 0; test < history->tests->len; test++) {
        g_string_append_printf(text, "|%s ", (const char *)history->tests->pdata[test]);
        for (guint i = 0; i < statuses->len; i++)
            g_string_append_c(text, rts_status_symbol(((const guint8 *)statuses->pdata[i])[test]));
    }
    return g_string_free(text, FALSE);
}

double csv_number(const char *csv, const char *row, const char *heading)
{
    g_auto(GStrv) lines = g_strsplit(csv, "\n", -1);
    g_auto(GStrv) headings = g_strsplit(lines[0], ",", -1);
    g_autofree char *start = g_strconcat(row, ",", NULL);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ",", -1);
        for (guint i = 0; g_ascii_strncasecmp(*line, start, strlen(start)) == 0 && headings[i] != NULL; i++)
            if (g_str_equal(headings[i], heading))
                return *fields[i] != '\0' ? g_ascii_strtod(fields[i], NULL) : NAN;
    }
    fail_msg("no %s for %s in: %s", heading, row, csv);
    return NAN;
}
