#include "harness/experiment/program.h"

#include "core/error.h"
#include "core/text.h"
#include "core/tool.h"
#include "harness/authoring/export.h"

enum { TIMED_OUT = 124, KILLED = 128, MOST_QUOTED_BYTES = 2000 };

RtsScratch *rts_program_input_new(const RtsRecord *record, const GPtrArray *sets, GError **error)
{
    g_autofree const char **kinds = g_new0(const char *, sets->len + 1);
    g_autofree GPtrArray **suites = g_new(GPtrArray *, sets->len);
    for (guint i = 0; i < sets->len; i++) {
        kinds[i] = ((const RtsSuiteSet *)sets->pdata[i])->row.kind;
        suites[i] = ((const RtsSuiteSet *)sets->pdata[i])->row.tests;
    }
    g_autoptr(RtsScratch) folder = rts_scratch_new(error);
    return folder != NULL && rts_record_export_blind(record, kinds, suites, folder, error) ? g_steal_pointer(&folder)
                                                                                           : NULL;
}

/* It runs in its own folder, and all that it starts ends with it. What it prints is left in the scratch folder. */
static gboolean run(const char *program, guint time_limit, const char *input, const char *scratch, double *seconds,
                    GError **error)
{
    g_autofree char *limit = g_strdup_printf("%u", time_limit), *home = g_path_get_dirname(program), *printed = NULL;
    const char *script = "timeout --foreground -k 5 \"$0\" \"$1\" \"$2\" > \"$3/out\" 2> \"$3/err\"; echo $?";
    const RtsToolCall call = {RTS_WORDS("sh", "-c", script, limit, program, input, scratch), home, .seconds = seconds};
    if (!rts_tool_run(&call, &printed, error))
        return FALSE;
    const int status = (int)g_ascii_strtoll(printed, NULL, 10);
    if (status == TIMED_OUT)
        return rts_fail(error, RTS_ERROR_TOOL, "it did not end within %u seconds (program-time-limit)", time_limit);
    if (status > KILLED)
        return rts_fail(error, RTS_ERROR_TOOL, "it was ended by a signal (%s)", g_strsignal(status - KILLED));
    return status == 0 || rts_fail(error, RTS_ERROR_TOOL, "it ended with status %d", status);
}

RtsAnswer *rts_program_ask(const char *program, guint time_limit, const char *input, const RtsRecord *record,
                           const GPtrArray *sets, GError **error)
{
    g_autoptr(RtsScratch) scratch = rts_scratch_new(error);
    if (scratch == NULL)
        return NULL;
    g_autoptr(GError) cause = NULL;
    double seconds = 0;
    if (run(program, time_limit, input, scratch, &seconds, &cause)) {
        g_autofree char *out = g_build_filename(scratch, "out", NULL), *text = rts_text_read(out, NULL, &cause);
        RtsAnswer *answer = text != NULL ? rts_answer_read(text, seconds, record, sets, &cause) : NULL;
        if (answer != NULL)
            return answer;
    }
    g_autofree char *path = g_build_filename(scratch, "err", NULL), *said = NULL, *name = g_path_get_basename(program);
    gsize size = 0;
    g_file_get_contents(path, &said, &size, NULL);
    g_autofree char *quoted = g_utf8_make_valid(said != NULL ? said + size - MIN(size, MOST_QUOTED_BYTES) : "", -1);
    rts_fail(error, RTS_ERROR_TOOL, "%s on %s: %s%s%s", name, record->name, cause->message,
             size > 0 ? "; its standard error:\n" : "", g_strchomp(quoted));
    return NULL;
}
