#include "harness/history/read/reports.h"

#include <stdio.h>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

typedef enum { OTHER, JUNIT, TAP, TRS } Form;

enum { EXTENSION_LENGTH = 4 };

static Form form_by_name(const char *path)
{
    static const char *const extensions[] = {[JUNIT] = ".xml", [TAP] = ".tap", [TRS] = ".trs"};
    const char *dot = strrchr(path, '.');
    for (Form form = JUNIT; dot != NULL && form <= TRS; form++)
        if (g_ascii_strcasecmp(dot, extensions[form]) == 0)
            return form;
    return OTHER;
}

static Form form_of_file(const char *path)
{
    Form form = form_by_name(path);
    FILE *file = form == OTHER && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (file == NULL)
        return form;
    char start[32] = "";
    if (fgets(start, sizeof start, file) != NULL) {
        if (g_regex_match_simple("^(TAP version |1\\.\\.\\d|(not )?ok( \\d|\\s*$))", start, G_REGEX_RAW, 0))
            form = TAP;
        else if (g_str_has_prefix(start, "<?xml") || g_str_has_prefix(start, "<testsuite"))
            form = JUNIT;
    }
    fclose(file);
    return form;
}

static gboolean is_folder(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

gboolean rts_is_reports(const char *path)
{
    return is_folder(path) || form_of_file(path) != OTHER;
}

static char *without_extension(const char *path)
{
    return g_strndup(path, strlen(path) - (form_by_name(path) != OTHER ? EXTENSION_LENGTH : 0));
}

char *rts_reports_name(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return without_extension(name);
}

static gboolean read_report(RtsReport *report, Form form, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (form == JUNIT) /* XML says itself how it is encoded */
        return g_file_get_contents(report->path, &text, &size, error) && rts_read_junit(report, text, size, error);
    text = rts_text_read(report->path, NULL, error);
    if (text == NULL || !(form == TAP ? rts_read_tap : rts_read_trs)(report, text, error))
        return FALSE;
    if (report->is_cut_short && report->session->name != NULL)
        rts_warn("%s ends before its plan does; the tests that it does not name count as not run", report->path);
    return report->is_report || rts_fail(error, RTS_ERROR_INPUT, "%s: holds no test result", report->path);
}

/* Other files, other XML among them, are passed over. */
static gboolean read_folder(RtsIntake *intake, RtsSession *session, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) files = rts_tree_list(folder, error);
    for (guint i = 0; files != NULL && i < files->len; i++) {
        g_autofree char *path = g_build_filename(folder, files->pdata[i], NULL);
        g_autofree char *stem = without_extension(files->pdata[i]), *name = g_path_get_basename(path);
        RtsReport report = {.intake = intake, .session = session, .path = path, .stem = stem};
        const Form form = *name == '.' ? OTHER : form_by_name(name);
        if (form != OTHER && !is_folder(path) && !read_report(&report, form, error))
            return FALSE;
    }
    return files != NULL;
}

static gboolean read_any(RtsIntake *intake, RtsSession *session, const char *path, GError **error)
{
    if (is_folder(path))
        return read_folder(intake, session, path, error);
    g_autofree char *stem = rts_reports_name(path);
    RtsReport report = {.intake = intake, .session = session, .path = path, .stem = stem, .alone = TRUE};
    return read_report(&report, form_of_file(path), error);
}

gboolean rts_read_reports(RtsIntake *intake, const char *path, const char *session_name, GError **error)
{
    RtsSession *session = rts_intake_session(intake, session_name, error);
    if (session == NULL) {
        g_prefix_error(error, "%s: ", path);
        return FALSE;
    }
    return read_any(intake, session, path, error) &&
           (session->length > 0 ||
            rts_fail(error, RTS_ERROR_INPUT, "%s: holds no test in JUnit XML (.xml), TAP (.tap) or a .trs file", path));
}

/* Whether the entries' names count something: "12", "2024-05-01", "night-3", but not "py39" or "shard-2". */
static gboolean are_named_as_sessions(const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *name = rts_reports_name(entries->pdata[i]);
        if (!g_regex_match_simple(
                "^[^a-z]*\\d[^a-z]*$|\\d{4}-?\\d\\d-?\\d\\d|(night|nightly|build|run|session|cycle|day)"
                "[-_. #]?\\d",
                name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return FALSE;
    }
    return TRUE;
}

/*
 * Keeps the entries that hold tests, and says whether they repeat each other's: if at least half of the tests of most
 * entries stood in an earlier one. The parts of one session hold different tests.
 */
static gboolean compare_entries(GPtrArray *entries, gboolean *repeat, GError **error)
{
    g_autoptr(RtsIntake) intake = rts_intake_new();
    guint repeating = 0;
    for (guint i = 0; i < entries->len;) {
        const guint known = intake->tests->len;
        RtsSession session = {0}; /* without a name, as this is only a look */
        const gboolean read = read_any(intake, &session, entries->pdata[i], error);
        guint tests = 0;
        for (guint test = 0; test < session.length; test++)
            tests += session.statuses[test] != RTS_STATUS_UNKNOWN;
        g_free(session.statuses);
        g_free(session.durations);
        if (!read)
            return FALSE;
        repeating += tests > 0 && 2 * (intake->tests->len - known) <= tests;
        if (tests > 0)
            i++;
        else
            g_ptr_array_remove_index(entries, i);
    }
    *repeat = repeating > 0 && 2 * repeating + 1 >= entries->len;
    return TRUE;
}

/* Folders and XML files. A TAP or .trs file names its tests after itself, so it cannot repeat another. */
static GPtrArray *list_entries(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = rts_folder_list(folder, error);
    if (names == NULL)
        return NULL;
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const Form form = form_by_name(name);
        if (*name == '.' || (is_folder(path) && g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
            continue;
        if (form == TAP || form == TRS) {
            g_ptr_array_set_size(entries, 0);
            break;
        }
        if (form == JUNIT || is_folder(path))
            g_ptr_array_add(entries, g_steal_pointer(&path));
    }
    return entries;
}

gboolean rts_reports_list_sessions(const char *path, GPtrArray *sessions, GError **error)
{
    g_autoptr(GPtrArray) entries = is_folder(path) ? list_entries(path, error) : g_ptr_array_new();
    gboolean repeat = FALSE;
    if (entries == NULL || (entries->len > 1 && !compare_entries(entries, &repeat, error)))
        return FALSE;
    if (!repeat) {
        g_ptr_array_add(sessions, g_strdup(path));
        return TRUE;
    }
    if (!are_named_as_sessions(entries))
        return rts_fail(error, RTS_ERROR_INPUT,
                        "%s: its entries hold the same tests, so they could be several sessions or one; name each of "
                        "them, oldest first, or give --session NAME",
                        path);
    g_ptr_array_extend_and_steal(sessions, g_steal_pointer(&entries));
    return TRUE;
}
