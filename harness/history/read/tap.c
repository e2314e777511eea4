/*
 * The Test Anything Protocol. Only lines that start in the first column count, so subtests and YAML do not. cmocka
 * writes a plan for each group of tests, and names the group in a comment after them.
 */
#include "core/error.h"
#include "harness/history/read/report.h"

typedef struct {
    char *name;
    guint line;
    RtsStatus status;
} Result;

typedef struct {
    RtsReport *report;
    GArray *results; /* of the current group */
    guint groups;    /* that have ended */
    guint line;
    gboolean has_plan;
    gboolean plan_was_first;
    guint64 planned;

} Tap;

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* What follows "ok" or "not ok", or NULL. */
static const char *after_verdict(const char *text)
{
    if (g_str_has_prefix(text, "not "))
        text += strlen("not ");
    return g_str_has_prefix(text, "ok") && (text[2] == '\0' || text[2] == ' ' || text[2] == '\t')
               ? skip_blanks(text + 2)
               : NULL;
}

/* Copies the description, and returns the SKIP or TODO that ends it, or NULL. */
static const char *read_description(const char *text, GString *description)
{
    for (const char *c = text; *c != '\0'; c++) {
        if (*c == '#' && (c == text || g_ascii_isspace(c[-1]))) {
            const char *word = skip_blanks(c + 1);
            if (g_ascii_strncasecmp(word, "skip", 4) == 0 || g_ascii_strncasecmp(word, "todo", 4) == 0)
                return word;
            if (g_str_has_prefix(word, "time=")) /* node-tap; it would give the test a new name each night */
                return NULL;
        }
        if (*c == '\\' && (c[1] == '#' || c[1] == '\\'))
            c++;
        g_string_append_c(description, *c);
    }
    return NULL;
}

static void add_result(Tap *tap, const char *text, gboolean ok)
{
    const char *rest = skip_blanks(text + strspn(text, "0123456789"));
    if (*rest == '-' && (rest[1] == '\0' || rest[1] == ' '))
        rest = skip_blanks(rest + 1);
    g_autoptr(GString) description = g_string_new(NULL);
    const char *directive = read_description(rest, description);
    const gboolean skip = directive != NULL && g_ascii_tolower(*directive) == 's';
    const char *name = g_strstrip(description->str);
    if (*name == '\0' && skip && !ok) /* cmocka puts the name where others put the reason */
        name = skip_blanks(directive + strcspn(directive, " \t"));

    Result result = {.line = tap->line, .status = ok ? RTS_STATUS_PASSED : RTS_STATUS_FAILED};
    result.name = *name != '\0' ? g_strdup(name) : g_strdup_printf("%u", tap->results->len + 1);
    if (skip || (directive != NULL && !ok))
        result.status = RTS_STATUS_SKIPPED;
    g_array_append_val(tap->results, result);
}

static gboolean note(const Tap *tap, const char *group, const Result *result, GError **error)
{
    g_autoptr(GString) name = g_string_new(NULL);
    if (!tap->report->alone)
        g_string_append_printf(name, "%s.", tap->report->stem);
    if (group != NULL)
        g_string_append_printf(name, "%s.", group);
    else if (tap->groups > 0)
        g_string_append_printf(name, "%u.", tap->groups + 1);
    g_string_append(name, result->name);
    return rts_report_note(tap->report, result->line, name->str, result->status, RTS_NO_DURATION, error);
}

static gboolean end_group(Tap *tap, const char *group, GError **error)
{
    tap->report->is_cut_short |= tap->has_plan && tap->planned > tap->results->len;
    for (guint i = 0; i < tap->results->len; i++)
        if (!note(tap, group, &g_array_index(tap->results, Result, i), error))
            return FALSE;
    tap->groups += tap->results->len > 0;
    g_array_set_size(tap->results, 0);
    tap->has_plan = FALSE;
    return TRUE;
}

static gboolean read_line(Tap *tap, const char *text, GError **error)
{
    const char *rest = after_verdict(text);
    const gboolean is_plan = g_str_has_prefix(text, "1..") && g_ascii_isdigit(text[3]);
    tap->report->is_report |= rest != NULL || is_plan;
    if (tap->has_plan && (is_plan || (rest != NULL && !tap->plan_was_first)) && !end_group(tap, NULL, error))
        return FALSE;
    if (rest != NULL) {
        add_result(tap, rest, *text == 'o');
    } else if (is_plan) {
        tap->has_plan = TRUE;
        tap->plan_was_first = tap->results->len == 0;
        tap->planned = g_ascii_strtoull(text + 3, NULL, 10);
    } else if (g_str_has_prefix(text, "Bail out!")) {
        tap->report->is_cut_short = tap->report->is_report = TRUE;
    } else if (g_str_has_prefix(text, "# ") && (rest = after_verdict(text + 2)) != NULL &&
               g_str_has_prefix(rest, "- ")) {
        return end_group(tap, skip_blanks(rest + 2), error);
    }
    return TRUE;
}

static void clear_result(gpointer result)
{
    g_free(((Result *)result)->name);
}

gboolean rts_read_tap(RtsReport *report, const char *text, GError **error)
{
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(Result));
    g_array_set_clear_func(results, clear_result);
    Tap tap = {.report = report, .results = results};
    while (*text != '\0') {
        const gsize length = strcspn(text, "\r\n");
        g_autofree char *line = g_strndup(text, length);
        text += length + (text[length] != '\0') + (text[length] == '\r' && text[length + 1] == '\n');
        tap.line++;
        rts_colours_strip(line);
        if (!read_line(&tap, g_strchomp(line), error))
            return FALSE;
    }
    return end_group(&tap, NULL, error);
}
