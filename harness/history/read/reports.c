#include "harness/history/read/reports.h"

#include <stdio.h>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

typedef enum { OTHER, XML, TAP, TRS, MESON_LOG } Form;

#define MESONS_XML ".junit.xml"

static Form form_by_name(const char *path)
{
    static const char *const extensions[] = {[XML] = ".xml", [TAP] = ".tap", [TRS] = ".trs"};
    const char *dot = strrchr(path, '.');
    for (Form form = XML; dot != NULL && form <= TRS; form++)
        if (g_ascii_strcasecmp(dot, extensions[form]) == 0)
            return form;
    g_autofree char *name = g_path_get_basename(path);
    return g_pattern_match_simple("testlog*.json", name) ? MESON_LOG : OTHER;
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
            form = XML;
        else if (g_str_has_prefix(start, "{\"name\": "))
            form = MESON_LOG;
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
    return g_strndup(path, form_by_name(path) != OTHER || g_str_has_suffix(path, ".json")
                               ? (gsize)(strrchr(path, '.') - path)
                               : strlen(path));
}

char *rts_reports_name(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return without_extension(name);
}

/* The other of NAME.junit.xml and NAME.json, if it exists. */
static char *mesons_partner(const char *path, const char *suffix, const char *other)
{
    g_autofree char *stem = g_str_has_suffix(path, suffix) ? g_strndup(path, strlen(path) - strlen(suffix)) : NULL;
    g_autofree char *partner = stem != NULL ? g_strconcat(stem, other, NULL) : NULL;
    return partner != NULL && g_file_test(partner, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&partner) : NULL;
}

static gboolean parse(RtsReport *report, Form form, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (form != XML) {
        text = rts_text_read(report->path, NULL, error);
        return text != NULL && (form == TAP   ? rts_read_tap
                                : form == TRS ? rts_read_trs
                                              : rts_read_meson_log)(report, text, error);
    }
    /* XML says itself how it is encoded. */
    if (!g_file_get_contents(report->path, &text, &size, error) || !rts_read_xml(report, text, size, error))
        return FALSE;
    g_autofree char *log = report->meson_mark != NULL ? mesons_partner(report->path, MESONS_XML, ".json") : NULL;
    const char *path = report->path;
    report->path = log;
    const gboolean read = log == NULL || parse(report, MESON_LOG, error);
    report->path = path;
    return read;
}

/* Automake's name for a test is its path from the top of the build, if that is still there. */
static char *automakes_name(const char *path, const char *fallback)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    for (char *slash = absolute + strlen(absolute); (slash = g_strrstr_len(absolute, slash - absolute, "/")) != NULL;) {
        g_autofree char *status = g_strdup_printf("%.*s/config.status", (int)(slash - absolute), absolute);
        if (g_file_test(status, G_FILE_TEST_EXISTS))
            return without_extension(slash + 1);
    }
    return without_extension(fallback);
}

/* The program that wrote the file `relative` of a session's folder, or NULL where the name is no program's. */
static char *program_of(const char *path, const char *relative, Form form)
{
    if (form != XML)
        return form == TRS ? automakes_name(path, relative) : without_extension(relative);
    if (g_regex_match_simple(
            "(^|/)([-_.\\d]|junit|xunit|gtest|cmocka|check|tests?|detail|reports?|results?|output|shard)+\\.xml$",
            relative, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return NULL;
    /* GoogleTest writes NAME_1.xml where NAME.xml is taken. */
    g_autoptr(GRegex) counter = g_regex_new("_\\d+(?=\\.xml$)", G_REGEX_RAW, 0, NULL);
    g_autofree char *first = g_regex_replace_literal(counter, path, -1, 0, "", 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(counter, relative, -1, 0, "", 0, NULL);
    return without_extension(g_file_test(first, G_FILE_TEST_EXISTS) ? plain : relative);
}

/* A session without a name is only being looked at. A file that was not named itself costs no more than itself. */
static gboolean read_report(RtsIntake *intake, RtsSession *session, const char *path, const char *relative,
                            GError **error)
{
    const Form form = relative != NULL ? form_by_name(path) : form_of_file(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *program =
        relative != NULL || form == TRS ? program_of(path, relative != NULL ? relative : name, form) : NULL;
    g_auto(RtsReport) report = {.path = path, .program = program, .quiet = session->name == NULL};
    g_autoptr(GError) fault = NULL;
    if (!parse(&report, form, relative != NULL ? &fault : error) && relative == NULL)
        return FALSE;
    if (fault != NULL && !report.quiet)
        rts_warn("%s; %s", fault->message, report.tests != NULL ? "the rest is read" : "the file is left out");
    else if (report.tests == NULL && relative != NULL && !report.quiet)
        rts_warn("%s: holds no test result", path);
    return rts_report_note(&report, intake, session, error);
}

static gboolean read_any(RtsIntake *intake, RtsSession *session, const char *path, GError **error)
{
    if (!is_folder(path))
        return read_report(intake, session, path, NULL, error);
    g_autoptr(GPtrArray) files = rts_tree_list(path, error);
    for (guint i = 0; files != NULL && i < files->len; i++) {
        g_autofree char *file = g_build_filename(path, files->pdata[i], NULL), *name = g_path_get_basename(file);
        const Form form = *name == '.' ? OTHER : form_by_name(name);
        g_autofree char *read_with = form == MESON_LOG ? mesons_partner(file, ".json", MESONS_XML) : NULL;
        if (form != OTHER && read_with == NULL && !is_folder(file) &&
            !read_report(intake, session, file, files->pdata[i], error))
            return FALSE;
    }
    return files != NULL;
}

gboolean rts_read_reports(RtsIntake *intake, const char *path, const char *session_name, GError **error)
{
    RtsSession *session = rts_intake_session(intake, session_name, error);
    if (session == NULL) {
        g_prefix_error(error, "%s: ", path);
        return FALSE;
    }
    const guint64 before = session->notes;
    if (!read_any(intake, session, path, error))
        return FALSE;
    if (session->notes == before)
        rts_warn("%s: holds no test result in XML (.xml), TAP (.tap), a .trs file or Meson's log", path);
    if (session->notes == 0) {
        g_hash_table_remove(intake->session_names, session->name);
        g_ptr_array_remove(intake->sessions, session);
    }
    return TRUE;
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
 * Lists the entries that hold tests, and says whether they repeat each other's: if at least half of the tests of most
 * entries stood in an earlier one. The parts of one session hold different tests.
 */
static gboolean repeat_each_other(const GPtrArray *entries, GPtrArray *with_tests)
{
    g_autoptr(RtsIntake) intake = rts_intake_new();
    guint repeating = 0;
    for (guint i = 0; i < entries->len; i++) {
        const guint known = intake->tests->len;
        RtsSession session = {0};
        read_any(intake, &session, entries->pdata[i], NULL);
        guint tests = 0;
        for (guint test = 0; test < session.length; test++)
            tests += session.statuses[test] != RTS_STATUS_UNKNOWN;
        g_free(session.statuses);
        g_free(session.durations);
        repeating += tests > 0 && 2 * (intake->tests->len - known) <= tests;
        if (tests > 0)
            g_ptr_array_add(with_tests, entries->pdata[i]);
    }
    return repeating > 0 && 2 * repeating + 1 >= with_tests->len;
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
        if (form == XML || is_folder(path))
            g_ptr_array_add(entries, g_steal_pointer(&path));
    }
    return entries;
}

static void warn_of_unread(const char *path)
{
    g_auto(RtsReport) report = {.path = path, .quiet = TRUE};
    g_autoptr(GError) fault = NULL;
    if (!is_folder(path) && !parse(&report, XML, &fault))
        rts_warn("%s; the file is left out", fault->message);
    else
        rts_warn("%s: holds no test result, and is left out", path);
}

gboolean rts_reports_list_sessions(const char *path, GPtrArray *sessions, GError **error)
{
    g_autoptr(GPtrArray) entries = is_folder(path) ? list_entries(path, error) : g_ptr_array_new();
    if (entries == NULL)
        return FALSE;
    g_autoptr(GPtrArray) with_tests = g_ptr_array_new();
    if (entries->len < 2 || !repeat_each_other(entries, with_tests)) {
        g_ptr_array_add(sessions, g_strdup(path));
        return TRUE;
    }
    if (!are_named_as_sessions(with_tests))
        return rts_fail(error, RTS_ERROR_INPUT,
                        "%s: its entries hold the same tests, so they could be several sessions or one; name each of "
                        "them, oldest first, or give --session NAME",
                        path);
    for (guint i = 0; i < entries->len; i++) {
        if (g_ptr_array_find(with_tests, entries->pdata[i], NULL))
            g_ptr_array_add(sessions, g_strdup(entries->pdata[i]));
        else
            warn_of_unread(entries->pdata[i]);
    }
    return TRUE;
}
