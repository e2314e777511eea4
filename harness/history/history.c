#include "harness/history/history.h"

#include "core/error.h"
#include "core/text.h"

static void session_free(gpointer data)
{
    RtsSession *session = data;
    g_free(session->name);
    g_free(session->statuses);
    g_free(session->durations);
    g_free(session);
}

static void address_free(gpointer data)
{
    RtsCaseAddress *address = data;
    g_free(address->program);
    g_free(address->filter);
    g_free(address);
}

void rts_history_free(RtsHistory *history)
{
    g_hash_table_unref(history->cases);
    g_ptr_array_unref(history->tests);
    g_ptr_array_unref(history->sessions);
    g_free(history);
}

RtsIntake *rts_intake_new(void)
{
    RtsIntake *intake = g_new0(RtsIntake, 1);
    intake->cases = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, address_free);
    intake->tests = g_ptr_array_new_with_free_func(g_free);
    intake->sessions = g_ptr_array_new_with_free_func(session_free);
    intake->test_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    intake->session_names = g_hash_table_new(g_str_hash, g_str_equal);
    return intake;
}

void rts_intake_free(RtsIntake *intake)
{
    g_hash_table_unref(intake->cases);
    g_hash_table_unref(intake->test_numbers);
    g_hash_table_unref(intake->session_names);
    g_ptr_array_unref(intake->tests);
    g_ptr_array_unref(intake->sessions);
    g_free(intake);
}

void rts_colours_strip(char *text)
{
    char *end = text;
    while (*text != '\0') {
        const gsize length = g_str_has_prefix(text, "\033[") ? 2 + strspn(text + 2, "0123456789;") : 0;
        if (length > 0 && text[length] == 'm')
            text += length + 1;
        else
            *end++ = *text++;
    }
    *end = '\0';
}

char *rts_name_clean(const char *name, const char *kind, GError **error)
{
    g_autofree char *clean = g_strndup(name, MIN(strlen(name), RTS_LONGEST_NAME + 1));
    if (strlen(clean) > RTS_LONGEST_NAME) {
        rts_fail(error, RTS_ERROR_INPUT, "the name of a %s is longer than %d bytes", kind, RTS_LONGEST_NAME);
        return NULL;
    }
    rts_colours_strip(clean);
    for (char *c = clean; *c != '\0'; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    if (*g_strstrip(clean) == '\0')
        rts_fail(error, RTS_ERROR_INPUT, "a %s has no name", kind);
    else if (!g_utf8_validate(clean, -1, NULL))
        rts_fail(error, RTS_ERROR_INPUT, "the name of a %s is not in UTF-8; save the file as UTF-8", kind);
    else
        return g_utf8_normalize(clean, -1, G_NORMALIZE_NFC);
    return NULL;
}

gboolean rts_history_check_size(guint64 tests, guint64 sessions, GError **error)
{
    return (tests <= RTS_MOST_HISTORY_TESTS && sessions <= RTS_MOST_SESSIONS && tests * sessions <= RTS_MOST_CELLS) ||
           rts_fail(error, RTS_ERROR_INPUT,
                    "%u tests in %u sessions: a history holds at most %d tests, %d sessions and %d cells", (guint)tests,
                    (guint)sessions, RTS_MOST_HISTORY_TESTS, RTS_MOST_SESSIONS, RTS_MOST_CELLS);
}

gboolean rts_intake_test(RtsIntake *intake, const char *name, guint *test, GError **error)
{
    gpointer number = NULL;
    if (!g_hash_table_lookup_extended(intake->test_numbers, name, NULL, &number)) {
        g_autofree char *clean = rts_name_clean(name, "test", error);
        if (clean == NULL)
            return FALSE;
        if (!g_hash_table_lookup_extended(intake->test_numbers, clean, NULL, &number)) {
            if (!rts_history_check_size(intake->tests->len + 1, intake->sessions->len, error))
                return FALSE;
            number = GUINT_TO_POINTER(intake->tests->len);
            g_hash_table_insert(intake->test_numbers, clean, number);
            g_ptr_array_add(intake->tests, g_steal_pointer(&clean));
        }
    }
    *test = GPOINTER_TO_UINT(number);
    return TRUE;
}

void rts_intake_case(RtsIntake *intake, guint test, const char *program, const char *filter)
{
    /* A case that lies in two groups has no one filter. */
    const RtsCaseAddress *known = g_hash_table_lookup(intake->cases, intake->tests->pdata[test]);
    const RtsCaseAddress address = {g_strdup(program),
                                    known == NULL || g_strcmp0(known->filter, filter) == 0 ? g_strdup(filter) : NULL};
    g_hash_table_insert(intake->cases, intake->tests->pdata[test], g_memdup2(&address, sizeof address));
}

GHashTable *rts_case_programs(GHashTable *cases)
{
    GHashTable *programs = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    g_hash_table_iter_init(&each, cases);
    for (gpointer address = NULL; g_hash_table_iter_next(&each, NULL, &address);)
        g_hash_table_add(programs, ((RtsCaseAddress *)address)->program);
    return programs;
}

RtsSession *rts_intake_session(RtsIntake *intake, const char *name, GError **error)
{
    RtsSession *session = g_hash_table_lookup(intake->session_names, name);
    if (session != NULL)
        return session;
    g_autofree char *clean = rts_name_clean(name, "session", error);
    if (clean == NULL)
        return NULL;
    session = g_hash_table_lookup(intake->session_names, clean);
    if (session == NULL && rts_history_check_size(intake->tests->len, intake->sessions->len + 1, error)) {
        session = g_new0(RtsSession, 1);
        session->name = g_steal_pointer(&clean);
        g_hash_table_insert(intake->session_names, session->name, session);
        g_ptr_array_add(intake->sessions, session);
    }
    return session;
}

static void extend_durations(RtsSession *session, guint from)
{
    session->durations = g_renew(float, session->durations, session->length);
    for (guint test = from; test < session->length; test++)
        session->durations[test] = RTS_NO_DURATION;
}

static void extend_session(RtsSession *session, guint length)
{
    const guint old_length = session->length;
    session->length = length;
    session->statuses = g_realloc(session->statuses, length);
    memset(session->statuses + old_length, RTS_STATUS_UNKNOWN, length - old_length);
    if (session->durations != NULL)
        extend_durations(session, old_length);
}

void rts_session_note(RtsSession *session, guint test, RtsStatus status, float duration)
{
    if (test >= session->length)
        extend_session(session, test + test / 4 + 16);
    session->notes++;
    session->statuses[test] = (guint8)MAX(session->statuses[test], status);
    if (duration < 0 || !rts_status_is_verdict(status))
        return;
    if (session->durations == NULL)
        extend_durations(session, 0);
    session->durations[test] = MAX(session->durations[test], duration);
}

/* Test i of the result is test sources[i] of the session. */
static void renumber_tests(RtsSession *session, const guint *sources, guint count)
{
    guint8 *statuses = g_new(guint8, count);
    float *durations = session->durations != NULL ? g_new(float, count) : NULL;
    for (guint test = 0; test < count; test++) {
        const gboolean known = sources[test] < session->length;
        statuses[test] = known ? session->statuses[sources[test]] : RTS_STATUS_UNKNOWN;
        if (durations != NULL)
            durations[test] = known ? session->durations[sources[test]] : RTS_NO_DURATION;
    }
    g_free(session->statuses);
    g_free(session->durations);
    *session = (RtsSession){.name = session->name, .length = count, .statuses = statuses, .durations = durations};
}

/* An X before a test's first cell says nothing, and would make a matrix that has gained a row differ in old sessions.
 */
static void forget_unborn(const RtsHistory *history)
{
    g_autofree guint8 *born = g_new0(guint8, history->tests->len);
    for (guint i = 0; i < history->sessions->len; i++) {
        guint8 *statuses = rts_history_session(history, i)->statuses;
        for (guint test = 0; test < history->tests->len; test++) {
            born[test] |= statuses[test] > RTS_STATUS_NOT_ALIVE;
            if (!born[test])
                statuses[test] = RTS_STATUS_UNKNOWN;
        }
    }
}

RtsHistory *rts_intake_finish(RtsIntake *intake)
{
    RtsHistory *history = g_new(RtsHistory, 1);
    *history = (RtsHistory){.tests = g_ptr_array_ref(intake->tests),
                            .sessions = g_ptr_array_ref(intake->sessions),
                            .cases = g_hash_table_ref(intake->cases),
                            .runner = intake->runner};
    g_ptr_array_sort(history->tests, rts_text_compare_names);
    g_autofree guint *sources = g_new(guint, history->tests->len);
    for (guint test = 0; test < history->tests->len; test++)
        sources[test] = GPOINTER_TO_UINT(g_hash_table_lookup(intake->test_numbers, history->tests->pdata[test]));
    for (guint i = 0; i < history->sessions->len; i++)
        renumber_tests(history->sessions->pdata[i], sources, history->tests->len);
    forget_unborn(history);
    rts_intake_free(intake);
    return history;
}

static void pass_group(const RtsHistory *history, guint group, const char *prefix)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint test = 0; test < history->tests->len; test++)
        if (g_str_has_prefix(history->tests->pdata[test], prefix))
            g_array_append_val(members, test);
    gboolean born = FALSE;
    for (guint i = 0; i < history->sessions->len; i++) {
        guint8 *statuses = rts_history_session(history, i)->statuses;
        born |= statuses[group] != RTS_STATUS_UNKNOWN;
        for (guint j = 0; born && statuses[group] == RTS_STATUS_UNKNOWN && j < members->len; j++)
            if (rts_status_is_verdict(statuses[g_array_index(members, guint, j)]))
                statuses[group] = RTS_STATUS_PASSED;
    }
}

void rts_history_pass_groups(RtsHistory *history)
{
    g_autoptr(GHashTable) programs = rts_case_programs(history->cases);
    for (guint test = 0; test < history->tests->len; test++) {
        const char *name = history->tests->pdata[test];
        g_autofree char *prefix = g_str_has_suffix(name, RTS_OUTSIDE)
                                      ? g_strndup(name, strlen(name) - strlen(RTS_OUTSIDE))
                                  : g_hash_table_contains(programs, name) ? g_strconcat(name, "/", NULL)
                                                                          : NULL;
        if (prefix != NULL)
            pass_group(history, test, prefix);
    }
}

#define DIGITS "0123456789"

static const char *name_at(const GPtrArray *sessions, guint index)
{
    return ((const RtsSession *)sessions->pdata[index])->name;
}

static gboolean differ_only_in_numbers(const char *a, const char *b)
{
    while (*a != '\0') {
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            a += strspn(a, DIGITS);
            b += strspn(b, DIGITS);
        } else if (*a++ != *b++) {
            return FALSE;
        }
    }
    return *b == '\0';
}

RtsSessionOrder rts_sessions_order(const GPtrArray *sessions, const char **odd)
{
    g_autoptr(GRegex) year_last = g_regex_new("^\\D*(\\d\\d?/\\d\\d?/\\d\\d|\\d\\d?[-._ ]\\d\\d?[-._ ]\\d{4}|"
                                              "\\d\\d[-.]\\d\\d[-.]\\d\\d(?!\\d))",
                                              0, 0, NULL);
    gboolean has_letters = FALSE;
    *odd = NULL;
    for (guint i = 0; sessions->len > 1 && i < sessions->len; i++) {
        const char *name = name_at(sessions, i);
        if (g_regex_match(year_last, name, 0, NULL)) {
            *odd = name;
            return RTS_ORDER_AMBIGUOUS;
        }
        if (*odd == NULL && !differ_only_in_numbers(name, name_at(sessions, 0)))
            *odd = name;
        for (; *name != '\0'; name++)
            has_letters |= g_ascii_isalpha(*name);
    }
    return *odd == NULL ? RTS_ORDER_NUMBERED : has_letters ? RTS_ORDER_UNTOLD : RTS_ORDER_AMBIGUOUS;
}

/* Not strverscmp, which takes a number with a leading zero for a fraction, and so puts 010 before 09. */
int rts_sessions_compare(gconstpointer a, gconstpointer b)
{
    const char *x = (*(const RtsSession *const *)a)->name, *y = (*(const RtsSession *const *)b)->name;
    while (*x != '\0') {
        x += strcspn(x, DIGITS);
        y += strcspn(y, DIGITS);
        x += strspn(x, "0");
        y += strspn(y, "0");
        const gsize x_length = strspn(x, DIGITS), y_length = strspn(y, DIGITS);
        const int order = x_length != y_length ? (x_length < y_length ? -1 : 1) : memcmp(x, y, x_length);
        if (order != 0)
            return order;
        x += x_length;
        y += y_length;
    }
    return 0;
}
