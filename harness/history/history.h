/*
 * A history: what became of each test in each session. This is the "raw status data" of Augustsson (2012).
 *
 * Vocabulary: a session is one run of a test suite, such as a night's; a cell is one test in one session; a test is
 * alive from its first cell to its last, but for cells that say otherwise; an alive cell without a verdict is null.
 */
#pragma once

#include <glib.h>

/* Where a cell is given several times, the later of these wins. */
typedef enum {
    RTS_STATUS_UNKNOWN, /* nothing was said: null between two alive cells, and else not alive */
    RTS_STATUS_NOT_ALIVE,
    RTS_STATUS_NOT_APPLICABLE,
    RTS_STATUS_NULL,
    RTS_STATUS_SKIPPED, /* a null of which a report told */
    RTS_STATUS_PASSED,
    RTS_STATUS_FAILED,
    RTS_STATUS_COUNT,
} RtsStatus;

static inline gboolean rts_status_is_alive(RtsStatus status)
{
    return status >= RTS_STATUS_NULL;
}

static inline gboolean rts_status_is_verdict(RtsStatus status)
{
    return status >= RTS_STATUS_PASSED;
}

/* The thesis's symbol: X, N, 0, P or F. */
static inline char rts_status_symbol(RtsStatus status)
{
    return "XXN00PF"[status];
}

#define RTS_NO_DURATION (-1.0F)

enum {
    RTS_MOST_HISTORY_TESTS = 1000 * 1000,
    RTS_MOST_SESSIONS = 100 * 1000,
    RTS_MOST_CELLS = 200 * 1000 * 1000,
    RTS_LONGEST_NAME = 10 * 1000,
};

gboolean rts_history_check_size(guint64 tests, guint64 sessions, GError **error);

/* A session's cells, by test. */
typedef struct {
    char *name;
    guint length;     /* in a history, the number of tests; in an intake, tests past it are unknown */
    guint8 *statuses; /* RtsStatus */
    float *durations; /* NULL if the session has none */
    guint64 notes;    /* in an intake: how many executions were noted */
} RtsSession;

static inline float rts_session_duration(const RtsSession *session, guint test)
{
    return session->durations != NULL ? session->durations[test] : RTS_NO_DURATION;
}

/* A case is named PROGRAM/CASE, where PROGRAM is what the runner calls the program that holds it. */
typedef struct {
    char *program;
    char *filter; /* the settings NAME=VALUE, a line each, with which the program runs it alone; or NULL */
} RtsCaseAddress;

/* Ends the name of what stands for a failure of a group of tests as a whole, such as that of its set-up. */
#define RTS_OUTSIDE "(outside any test)"

typedef struct {
    GPtrArray *tests;    /* names, in natural order */
    GPtrArray *sessions; /* RtsSession, oldest first */
    GHashTable *cases;   /* RtsCaseAddress, by the test's name */
    const char *runner;  /* "ctest", "meson" or "automake", where reports told; else NULL */
} RtsHistory;

static inline const RtsSession *rts_history_session(const RtsHistory *history, guint index)
{
    return g_ptr_array_index(history->sessions, index);
}

void rts_history_free(RtsHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsHistory, rts_history_free)

/* Removes the codes that colour a terminal's text. */
void rts_colours_strip(char *text);

/*
 * A name as a history has it: with spaces for control characters, as names are printed one a line, and with one
 * spelling of each accent. `kind` is "test" or "session", for the error. The caller frees it.
 */
char *rts_name_clean(const char *name, const char *kind, GError **error);

/* What readers fill: cells in any order. */
typedef struct {
    GPtrArray *tests;    /* names, in the order met */
    GPtrArray *sessions; /* RtsSession, in the order met */
    GHashTable *test_numbers;
    GHashTable *session_names;
    GHashTable *cases;
    const char *runner; /* interned */
} RtsIntake;

RtsIntake *rts_intake_new(void);
void rts_intake_free(RtsIntake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsIntake, rts_intake_free)

/* These find the test or session of that name, or add it. The caller says in an error where the name stood. */
gboolean rts_intake_test(RtsIntake *intake, const char *name, guint *test, GError **error);
RtsSession *rts_intake_session(RtsIntake *intake, const char *name, GError **error);

void rts_intake_case(RtsIntake *intake, guint test, const char *program, const char *filter);

/* The set of the programs that cases lie in. Its names belong to `cases`. */
GHashTable *rts_case_programs(GHashTable *cases);

/* Of several executions in one cell, a fail counts, and the longest duration. */
void rts_session_note(RtsSession *session, guint test, RtsStatus status, float duration);

/* Frees the intake, and returns the history of its sessions in their present order. */
RtsHistory *rts_intake_finish(RtsIntake *intake);

/* Reports name a failure outside any test only when it happens. This passes it where the group's tests ran without. */
void rts_history_pass_groups(RtsHistory *history);

/* What the names of sessions say about their order in time. */
typedef enum {
    RTS_ORDER_NUMBERED, /* they differ only in their numbers, the first of which counts most: 12, night-3, 2024-05-01 */
    RTS_ORDER_UNTOLD,   /* nothing: commit hashes, words */
    RTS_ORDER_AMBIGUOUS, /* they hold an order that cannot be told: 01/02/2024, or 999 beside 1,000 */
} RtsSessionOrder;

/* Of an array of RtsSession. Unless they are numbered, *odd is a name that shows why. */
RtsSessionOrder rts_sessions_order(const GPtrArray *sessions, const char **odd);

/* For g_ptr_array_sort over numbered sessions. */
int rts_sessions_compare(gconstpointer a, gconstpointer b);
