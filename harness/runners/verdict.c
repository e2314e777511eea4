#include "harness/runners/verdict.h"

#include <stdlib.h>
#include <sys/wait.h>

typedef enum { PASSED, SKIPPED, FAILED, ERRED } Result;

RtsVerdictReads rts_verdict_reads(const RtsVerdictRules *rules)
{
    if (rules->pass_pattern != NULL || rules->fail_pattern != NULL || rules->skip_pattern != NULL)
        return RTS_READS_BOTH;
    return rules->reads_tap ? RTS_READS_STDOUT : RTS_READS_NOTHING;
}

/* CTest, too, stops at a NUL. */
static gboolean matches(const char *pattern, const char *output)
{
    return pattern != NULL &&
           g_regex_match_simple(pattern, output, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0);
}

static gboolean tap_line_is(const char *pattern, const char *line)
{
    return g_regex_match_simple(pattern, line, G_REGEX_RAW, 0);
}

/* As Meson reads it: a TODO that passes is a failure, and the plan may be missing. */
static Result result_of_tap(const char *output)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    long planned = -1, count = 0, skipped = 0;
    Result result = PASSED;
    for (char **line = lines; *line != NULL; line++) {
        const gboolean is_ok = g_str_has_prefix(*line, "ok");
        if (is_ok || g_str_has_prefix(*line, "not ok")) {
            const gboolean has_directive = strchr(*line, '#') != NULL;
            count++;
            skipped += is_ok && has_directive && tap_line_is("^[^#]*#\\s*(?i:skip)", *line);
            if (is_ok == (has_directive && tap_line_is("^[^#]*#\\s*(?i:todo)\\b", *line)))
                result = MAX(result, FAILED);
        } else if (g_str_has_prefix(*line, "1..") && g_ascii_isdigit((*line)[strlen("1..")])) {
            result = planned < 0 ? result : ERRED;
            planned = strtol(*line + strlen("1.."), NULL, 10);
        } else if (g_str_has_prefix(*line, "Bail out!")) {
            return ERRED;
        }
    }
    if (planned >= 0 && planned != count)
        return ERRED;
    return result == PASSED && skipped == count ? SKIPPED : result;
}

static gboolean is_status(int ruled, int status)
{
    return ruled != 0 && ruled % 256 == status;
}

static Result result_of(const RtsVerdictRules *rules, int wait_status, const char *output)
{
    if (rules->reads_tap)
        return wait_status != 0 ? ERRED : result_of_tap(output);
    if (!WIFEXITED(wait_status))
        return rules->crash_is_error ? ERRED : FAILED;
    const int status = WEXITSTATUS(wait_status);
    if (is_status(rules->skip_status, status) || matches(rules->skip_pattern, output))
        return SKIPPED;
    if (is_status(rules->error_status, status))
        return ERRED;
    const gboolean succeeded = rules->pass_pattern != NULL ? matches(rules->pass_pattern, output) : status == 0;
    return succeeded && !matches(rules->fail_pattern, output) ? PASSED : FAILED;
}

RtsVerdict rts_verdict_of(const RtsVerdictRules *rules, int wait_status, const char *output, gsize size)
{
    g_autofree char *text = g_strndup(size > 0 ? output : "", size);
    const Result result = result_of(rules, wait_status, text);
    if (result == SKIPPED)
        return RTS_VERDICT_SKIP;
    return result == (rules->expects_failure ? FAILED : PASSED) ? RTS_VERDICT_PASS : RTS_VERDICT_FAIL;
}
