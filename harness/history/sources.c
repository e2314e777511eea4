#include "harness/history/sources.h"

#include "core/error.h"
#include "core/text.h"
#include "harness/history/read/reports.h"
#include "harness/history/store.h"
#include "harness/history/synthetic.h"
#include "harness/history/test_list.h"

typedef struct {
    RtsIntake *intake;
    const RtsReadOptions *reading;
    gboolean laid_out; /* the order met is that of a store, or of a matrix's columns */
    gboolean stored;
} Sources;

static gboolean read_file(Sources *sources, const char *path, GError **error)
{
    sources->laid_out = sources->stored = rts_is_history_store(path);
    if (sources->stored)
        return rts_history_store_read(sources->intake, path, error);
    g_autofree char *text = rts_text_read(path, NULL, error);
    return text != NULL && rts_read_sheet(sources->intake, path, text, sources->reading, &sources->laid_out, error);
}

/* The intake is made to forget the earlier sources' sessions, so that this one's cannot merge with them. */
static gboolean read_apart(Sources *sources, const char *path, const char *report_session, GHashTable *origins,
                           GError **error)
{
    RtsIntake *intake = sources->intake;
    const guint before = intake->sessions->len;
    g_hash_table_remove_all(intake->session_names);
    if (!(report_session != NULL ? rts_read_reports(intake, path, report_session, error)
                                 : read_file(sources, path, error)))
        return FALSE;
    if (intake->sessions->len == before && report_session == NULL)
        return rts_fail(error, RTS_ERROR_INPUT, "%s: holds no test result", path);
    for (guint i = before; i < intake->sessions->len; i++) {
        char *name = ((RtsSession *)intake->sessions->pdata[i])->name;
        const char *other = g_hash_table_lookup(origins, name);
        if (other != NULL)
            return rts_fail(error, RTS_ERROR_INPUT, "%s and %s both hold a session '%s'", other, path, name);
        g_hash_table_insert(origins, name, g_strdup(path));
    }
    return TRUE;
}

static gboolean end_alike(const GPtrArray *paths)
{
    g_autofree char *first = g_path_get_basename(paths->pdata[0]);
    gboolean differ = FALSE;
    for (guint i = 1; i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        if (!g_str_equal(name, first))
            return FALSE;
        differ |= !g_str_equal(paths->pdata[i], paths->pdata[0]);
    }
    return differ && !g_str_equal(first, "/");
}

/* The last part in which the paths differ, so that night-1/junit.xml and night-2/junit.xml are named by the night. */
static GPtrArray *name_sessions(const GPtrArray *paths)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(names, g_canonicalize_filename(paths->pdata[i], NULL));
    for (gboolean named = FALSE; !named;) {
        named = !end_alike(names);
        for (guint i = 0; i < names->len; i++) {
            g_autofree char *path = names->pdata[i];
            names->pdata[i] = named ? rts_reports_name(path) : g_path_get_dirname(path);
        }
    }
    return names;
}

static gboolean read_all(Sources *sources, const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (; *paths != NULL; paths++)
        if (!rts_reports_list_sessions(*paths, parts, error))
            return FALSE;
    g_autoptr(GPtrArray) names = name_sessions(parts);
    g_autoptr(GHashTable) origins = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < parts->len; i++)
        if (!read_apart(sources, parts->pdata[i], rts_is_reports(parts->pdata[i]) ? names->pdata[i] : NULL, origins,
                        error))
            return FALSE;
    sources->laid_out &= parts->len == 1;
    sources->stored &= parts->len == 1;
    return TRUE;
}

static gboolean read_one_session(Sources *sources, const char *const *paths, GError **error)
{
    for (; *paths != NULL; paths++) {
        if (!g_file_test(*paths, G_FILE_TEST_EXISTS))
            return rts_fail_errno(error, "%s", *paths);
        if (!rts_is_reports(*paths))
            return rts_fail(error, RTS_ERROR_USAGE, "--session names a session of test reports, and %s is none",
                            *paths);
        if (!rts_read_reports(sources->intake, *paths, sources->reading->session, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean put_in_order(const Sources *sources, const char *path, GError **error)
{
    if (sources->reading->keep_order || sources->stored)
        return TRUE;
    const char *odd = NULL;
    const RtsSessionOrder order = rts_sessions_order(sources->intake->sessions, &odd);
    if (order == RTS_ORDER_NUMBERED)
        g_ptr_array_sort(sources->intake->sessions, rts_sessions_compare);
    else if (order == RTS_ORDER_AMBIGUOUS && !sources->laid_out)
        return rts_fail(error, RTS_ERROR_INPUT,
                        "%s: cannot tell where the session '%s' belongs in time; name sessions by plain numbers or as "
                        "2024-12-31, or give --order given if the oldest comes first",
                        path, odd);
    else
        rts_warn("names such as '%s' give the sessions no order, so the first one met is taken as the oldest", odd);
    return TRUE;
}

/* As when the files of one session were named one by one. */
static void warn_of_strangers(const RtsHistory *history)
{
    guint64 cells = 0;
    for (guint i = 0; i < history->sessions->len && cells <= history->tests->len; i++)
        for (guint test = 0; test < history->tests->len; test++)
            cells += rts_history_session(history, i)->statuses[test] != RTS_STATUS_UNKNOWN;
    if (history->sessions->len > 1 && cells == history->tests->len)
        rts_warn("no test is in more than one of the %u sessions; if they are parts of one, give --session NAME",
                 history->sessions->len);
}

static gboolean share_a_session(const RtsHistory *history, guint a, guint b)
{
    for (guint i = 0; i < history->sessions->len; i++) {
        const guint8 *statuses = rts_history_session(history, i)->statuses;
        if (rts_status_is_alive(statuses[a]) && rts_status_is_alive(statuses[b]))
            return TRUE;
    }
    return FALSE;
}

/* Tests may well be named so, which is why they are not merged. */
static void warn_of_twins(const RtsHistory *history)
{
    g_autoptr(GHashTable) tests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint test = 0; test < history->tests->len; test++) {
        g_autofree char *plain = g_utf8_normalize(history->tests->pdata[test], -1, G_NORMALIZE_NFKC);
        char *folded = g_utf8_casefold(plain, (gssize)strlen(plain) - (g_str_has_suffix(plain, ".") ? 1 : 0));
        const guint twin = GPOINTER_TO_UINT(g_hash_table_lookup(tests, folded));
        g_hash_table_insert(tests, folded, GUINT_TO_POINTER(test + 1));
        if (twin > 0 && !share_a_session(history, twin - 1, test)) {
            rts_warn("'%s' and '%s' count as two tests; if they are one, spell them alike",
                     (const char *)history->tests->pdata[twin - 1], (const char *)history->tests->pdata[test]);
            return;
        }
    }
}

RtsHistory *rts_history_read(const char *const *paths, const RtsReadOptions *reading, GError **error)
{
    g_autoptr(RtsIntake) intake = rts_intake_new();
    Sources sources = {.intake = intake, .reading = reading};
    if (!(reading->session != NULL ? read_one_session : read_all)(&sources, paths, error))
        return NULL;
    if (intake->sessions->len == 0) {
        rts_fail(error, RTS_ERROR_INPUT, "%s%s: holds no test result", paths[0],
                 paths[1] != NULL ? " and the rest" : "");
        return NULL;
    }
    if (!put_in_order(&sources, paths[0], error) ||
        (reading->listed != NULL && !rts_test_list_match(reading->listed, intake, error)))
        return NULL;
    RtsHistory *history = rts_intake_finish(g_steal_pointer(&intake));
    warn_of_strangers(history);
    warn_of_twins(history);
    return history;
}

RtsHistory *rts_history_load(const RtsHistorySettings *settings, GError **error)
{
    RtsHistory *history = settings->sources != NULL
                              ? rts_history_read((const char *const *)settings->sources, &settings->reading, error)
                              : rts_history_synthesize(RTS_THESIS_TESTS, RTS_THESIS_SESSIONS, settings->seed, error);
    if (history != NULL)
        rts_history_pass_groups(history);
    return history;
}
