/*
 * The Test Anything Protocol. Only lines that start in the first column count, so subtests and YAML do not. cmocka
 * writes a plan for each group of tests, and names the group in a comment after them.
 *
 * A stream that bails out, lacks a plan or falls short of it has failed. Unless it stops at a failed test, which says
 * so already, that is a failure outside any test.
 */
#include "core/error.h"
#include "harness/history/read/report.h"

typedef struct {
    char *name; /* NULL for a failure of the group */
    guint line;
    RtsStatus status;
} Result;

typedef struct {
    RtsReport *report;
    GArray *results; /* of the current group */
    guint groups;    /* that have ended */
    guint line;
    gboolean has_plan, plan_was_first, is_tap;
    gboolean is_checks; /* Check writes messages of several lines, any of which may look like a result */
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

/* `form` with the groups of the match, or NULL. */
static char *match(const char *pattern, const char *text, const char *form)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return g_regex_match(regex, text, 0, &found) ? g_match_info_expand_references(found, form, NULL) : NULL;
}

/* Check writes "FILE:CASE:TEST: MESSAGE", where the file is that of the last assertion. */
static char *checks_name(const char *description, gboolean in_program)
{
    return g_str_has_prefix(description, "- ") && strstr(description, ": ") != NULL
               ? match("^- [^:]+\\.\\w+:([^:]*[^:\\d][^:]*):(\\w+): ", description, in_program ? "\\2" : "\\1.\\2")
               : NULL;
}

/* The length of a time at the end, as in "parses in 12ms" (Bats) and "parses (0.01s)" (Criterion). */
static gsize time_length(const char *name)
{
    g_autofree char *time = g_str_has_suffix(name, "ms") || g_str_has_suffix(name, "s)")
                                ? match(" in \\d+ms$| \\(\\d+(\\.\\d+)?m?s\\)$", name, "\\0")
                                : NULL;
    return time != NULL ? strlen(time) : 0;
}

char *rts_tap_name(const char *description)
{
    char *name = checks_name(description, TRUE);
    if (name != NULL)
        return name;
    const gboolean has_dash = *description == '-' && (description[1] == '\0' || description[1] == ' ');
    name = g_strstrip(g_strdup(description + has_dash));
    char *message =
        *description == '/' ? strstr(name, " - ") /* GLib */ : strstr(name, " Could not run test:"); /* cmocka */
    name[message != NULL ? (gsize)(message - name) : strlen(name) - time_length(name)] = '\0';
    return name;
}

/* Copies the description, and returns the SKIP or TODO that ends it, or NULL. */
static const char *read_description(const char *text, GString *description)
{
    for (const char *c = text; *c != '\0'; c++) {
        if (*c == '#' && (c == text || g_ascii_isspace(c[-1]))) {
            const char *word = skip_blanks(c + 1);
            if (g_ascii_strncasecmp(word, "skip", 4) == 0 || g_ascii_strncasecmp(word, "todo", 4) == 0)
                return word;
            if (g_str_has_prefix(word, "time=") || g_str_has_prefix(word, "timeout after")) /* node-tap, Bats */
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
    const gsize digits = strspn(text, "0123456789");
    const char *rest = skip_blanks(text + digits);
    Result result = {checks_name(rest, tap->report->program != NULL), tap->line,
                     ok ? RTS_STATUS_PASSED : RTS_STATUS_FAILED};
    if (result.name == NULL && tap->is_checks)
        return;
    tap->is_checks = result.name != NULL && (tap->is_checks || g_str_has_suffix(rest, ": Passed") || !ok);
    const gboolean of_group = !ok && g_str_has_prefix(text, "0 ") && strstr(rest, "] GROUP ") != NULL; /* cmocka */
    if (result.name == NULL && !of_group) {
        g_autoptr(GString) description = g_string_new(NULL);
        const char *directive = read_description(rest, description);
        const gboolean skip = directive != NULL && g_ascii_tolower(*directive) == 's';
        g_autofree char *name = rts_tap_name(description->str);
        /* cmocka puts the name of a skipped test where others put the reason. */
        const char *given = *name == '\0' && skip && !ok ? skip_blanks(directive + strcspn(directive, " \t")) : name;
        result.name = *given != '\0' ? g_strdup(given)
                      : digits > 0   ? g_strndup(text, digits)
                                     : g_strdup_printf("%u", tap->results->len + 1);
        if (skip || (directive != NULL && !ok))
            result.status = RTS_STATUS_SKIPPED;
    }
    g_array_append_val(tap->results, result);
}

static gboolean stops_at_failure(const Tap *tap)
{
    return tap->results->len > 0 &&
           g_array_index(tap->results, Result, tap->results->len - 1).status == RTS_STATUS_FAILED;
}

/* `bail_out` is what follows those words, or NULL. */
static void end_group(Tap *tap, const char *named, const char *bail_out)
{
    RtsReport *report = tap->report;
    g_autofree char *group = named != NULL     ? g_strdup(report->program == NULL ? named : NULL)
                             : tap->groups > 0 ? g_strdup_printf("%u", tap->groups + 1)
                                               : NULL;
    for (guint i = 0; i < tap->results->len; i++) {
        const Result *result = &g_array_index(tap->results, Result, i);
        g_autofree char *name = group != NULL ? g_strjoin(".", group, result->name, NULL) : g_strdup(result->name);
        if (result->name != NULL)
            rts_report_add(report, result->line, report->program, name, result->status);
        else
            rts_report_add_outside(report, result->line, report->program, group);
    }
    const char *trouble = bail_out != NULL                                    ? "bails out"
                          : tap->has_plan && tap->planned > tap->results->len ? "ends before its plan does"
                          : !tap->has_plan && tap->results->len > 0           ? "has no plan"
                                                                              : NULL;
    if (trouble != NULL)
        rts_report_warn(report, tap->line, "this report %s; the tests that it does not name count as not run", trouble);
    if (trouble != NULL && (!stops_at_failure(tap) || (bail_out != NULL && *bail_out != '\0')))
        rts_report_add_outside(report, tap->line, report->program, NULL);
    tap->groups += tap->results->len > 0;
    g_array_set_size(tap->results, 0);
    tap->has_plan = FALSE;
}

static void read_line(Tap *tap, const char *text)
{
    const char *rest = after_verdict(text);
    const gboolean is_plan = g_str_has_prefix(text, "1..") && g_ascii_isdigit(text[3]);
    const gboolean bails_out = g_ascii_strncasecmp(text, "Bail out!", strlen("Bail out!")) == 0;
    tap->is_tap |= rest != NULL || is_plan || bails_out;
    if (tap->has_plan && (is_plan || (rest != NULL && !tap->plan_was_first)))
        end_group(tap, NULL, NULL);
    if (rest != NULL) {
        add_result(tap, rest, *text == 'o');
    } else if (is_plan) {
        tap->has_plan = TRUE;
        tap->plan_was_first = tap->results->len == 0;
        tap->planned = g_ascii_strtoull(text + 3, NULL, 10);
    } else if (bails_out) {
        end_group(tap, NULL, skip_blanks(text + strlen("Bail out!")));
    } else if (g_str_has_prefix(text, "# ") && (rest = after_verdict(text + 2)) != NULL &&
               g_str_has_prefix(rest, "- ")) {
        end_group(tap, skip_blanks(rest + 2), NULL);
    }
}

static void clear_result(gpointer result)
{
    g_free(((Result *)result)->name);
}

gboolean rts_read_tap(RtsReport *report, const char *text, GError **error)
{
    if (g_str_has_prefix(text, "#!")) /* Automake's TAP tests are often named so */
        return rts_fail(error, RTS_ERROR_INPUT, "%s: is a script, not what one printed", report->path);
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(Result));
    g_array_set_clear_func(results, clear_result);
    Tap tap = {.report = report, .results = results};
    while (*text != '\0') {
        const gsize length = strcspn(text, "\r\n");
        g_autofree char *line = g_strndup(text, length);
        text += length + (text[length] != '\0') + (text[length] == '\r' && text[length + 1] == '\n');
        tap.line++;
        rts_colours_strip(line);
        read_line(&tap, g_strchomp(line));
    }
    end_group(&tap, NULL, NULL);
    if (!tap.is_tap && report->program != NULL) {
        rts_report_warn(report, 1, "this report has no plan and no result, so its program counts as failed");
        rts_report_add_outside(report, 1, report->program, NULL);
    }
    return TRUE;
}
