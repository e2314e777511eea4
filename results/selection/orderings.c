/* What is made of the positions of the first revealing tests: APFD, the curves, and the tests that match a technique.
 */
#include <gsl/gsl_sort_uint.h>

#include "results/selection/analyses.h"
#include "results/selection/trials.h"

enum { STEPS = 200 }; /* of a curve */

typedef struct {
    guint size;
    guint versions;     /* that it reveals */
    double apfd, apfdc; /* sums over those */
} Suite;

typedef struct {
    sqlite3 *database;
    sqlite3_stmt *first, *apfd, *matching;
    /* The current rows: */
    const char *kind, *ordering;
    char *subject;
    GArray *suites;
    double found[STEPS + 1]; /* sums over versions: the share of their suites that find them at just this step */
    guint versions;
} Analysis;

static gboolean read_suites(Analysis *analysis, GError **error)
{
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(
        analysis->database, error, "SELECT size FROM suite WHERE subject = ? AND suite_kind = ? ORDER BY suite", "ss",
        analysis->subject, analysis->kind);
    g_array_set_size(analysis->suites, 0);
    while (rows != NULL && rts_database_next(rows))
        g_array_append_vals(analysis->suites, &(Suite){.size = (guint)sqlite3_column_int(rows, 0)}, 1);
    return rows != NULL && rts_database_done(rows, error);
}

/* Writes the suites' figures under numbers from `first` on, and empties them. */
static gboolean write_apfd(Analysis *analysis, guint first, GError **error)
{
    gboolean done = TRUE;
    for (guint i = 0; done && i < analysis->suites->len; i++) {
        Suite *suite = &g_array_index(analysis->suites, Suite, i);
        done = suite->versions == 0 ||
               rts_database_add(analysis->database, &analysis->apfd, "apfd",
                                RTS_ROW(RTS_TEXT("subject", analysis->subject), RTS_TEXT("suite_kind", analysis->kind),
                                        RTS_INTEGER("suite", first + i), RTS_TEXT("ordering", analysis->ordering),
                                        RTS_INTEGER("versions", suite->versions),
                                        RTS_REAL("apfd", suite->apfd / suite->versions),
                                        RTS_REAL("apfdc", suite->apfdc / suite->versions)),
                                error);
        *suite = (Suite){.size = suite->size};
    }
    return done;
}

/* `positions` are those of the revealing suites, ascending: the kth of them tests find the version in k suites. */
static gboolean write_matches(Analysis *analysis, const char *version, const guint *positions, guint count,
                              GError **error)
{
    g_autoptr(sqlite3_stmt) techniques =
        rts_database_prepare(analysis->database, error,
                             "SELECT technique, kept, selected FROM summary_detail JOIN technique USING (technique)"
                             " WHERE (subject, version, suite_kind) = (?, ?, ?) AND scope = 'all' AND NOT by_chance",
                             "sss", analysis->subject, version, analysis->kind);
    gboolean done = techniques != NULL;
    while (done && rts_database_next(techniques)) {
        const guint kept = MIN((guint)sqlite3_column_int(techniques, 1), count);
        done =
            rts_database_add(analysis->database, &analysis->matching, "matching",
                             RTS_ROW(RTS_TEXT("subject", analysis->subject), RTS_TEXT("version", version),
                                     RTS_TEXT("suite_kind", analysis->kind), RTS_TEXT("ordering", analysis->ordering),
                                     RTS_TEXT("technique", rts_database_text(techniques, 0)),
                                     RTS_INTEGER("tests", kept > 0 ? positions[kept - 1] : 0),
                                     RTS_REAL("selected", sqlite3_column_double(techniques, 2))),
                             error);
    }
    return done && rts_database_done(techniques, error);
}

static gboolean add_version(Analysis *analysis, gint64 cell, const char *version, GError **error)
{
    const guint count = analysis->suites->len;
    g_autofree RtsFirstRevealing *firsts = g_new(RtsFirstRevealing, count);
    g_autofree guint *positions = g_new(guint, count);
    if (!rts_firsts_read(analysis->database, cell, firsts, count, error))
        return FALSE;
    guint revealed = 0, steps[STEPS + 1] = {0};
    double position_sum = 0, share_sum = 0;
    for (guint i = 0; i < count; i++) {
        Suite *suite = &g_array_index(analysis->suites, Suite, i);
        const guint position = MIN(firsts[i].position, suite->size);
        if (position == 0)
            continue;
        positions[revealed++] = position;
        position_sum += position;
        share_sum += (double)position / suite->size;
        steps[((guint64)position * STEPS + suite->size - 1) / suite->size]++;
        suite->versions++;
        suite->apfd += 1 - (position - 0.5) / suite->size;
        suite->apfdc += 1 - firsts[i].time;
    }
    if (revealed == 0)
        return TRUE;
    analysis->versions++;
    for (guint step = 0; step <= STEPS; step++)
        analysis->found[step] += (double)steps[step] / revealed;
    gsl_sort_uint(positions, 1, revealed);
    const RtsValue *row = RTS_ROW(RTS_TEXT("subject", analysis->subject), RTS_TEXT("version", version),
                                  RTS_TEXT("suite_kind", analysis->kind), RTS_TEXT("ordering", analysis->ordering),
                                  RTS_INTEGER("suites", revealed), RTS_REAL("position", position_sum / revealed),
                                  RTS_REAL("share", share_sum / revealed));
    return rts_database_add(analysis->database, &analysis->first, "first_revealing", row, error) &&
           write_matches(analysis, version, positions, revealed, error);
}

static gboolean add_row(Analysis *analysis, sqlite3_stmt *cell, GError **error)
{
    if (g_strcmp0(analysis->subject, rts_database_text(cell, 0)) != 0) {
        if (!write_apfd(analysis, 1, error))
            return FALSE;
        g_free(analysis->subject);
        analysis->subject = g_strdup(rts_database_text(cell, 0));
        if (!read_suites(analysis, error))
            return FALSE;
    }
    const gboolean is_commit = sqlite3_column_type(cell, 3) != SQLITE_NULL && analysis->suites->len == 1;
    if (is_commit)
        g_array_index(analysis->suites, Suite, 0).size = (guint)sqlite3_column_int(cell, 3);
    return add_version(analysis, sqlite3_column_int64(cell, 2), rts_database_text(cell, 1), error) &&
           (!is_commit || write_apfd(analysis, (guint)sqlite3_column_int(cell, 4), error));
}

static gboolean write_curve(const Analysis *analysis, GError **error)
{
    g_autoptr(sqlite3_stmt) insert = NULL;
    gboolean done = TRUE;
    double found = 0;
    for (guint step = 0; done && analysis->versions > 0 && step <= STEPS; step++) {
        found += analysis->found[step];
        done = rts_database_add(
            analysis->database, &insert, "order_curve",
            RTS_ROW(RTS_TEXT("suite_kind", analysis->kind), RTS_TEXT("ordering", analysis->ordering),
                    RTS_REAL("share", (double)step / STEPS), RTS_REAL("found", found / analysis->versions)),
            error);
    }
    return done;
}

static gboolean analyse(sqlite3 *database, const char *kind, const char *ordering, GError **error)
{
    g_autoptr(GArray) suites = g_array_new(FALSE, FALSE, sizeof(Suite));
    Analysis analysis = {.database = database, .kind = kind, .ordering = ordering, .suites = suites};
    g_autoptr(sqlite3_stmt) cells = rts_database_prepare(
        database, error,
        "SELECT subject, version, id, tests, position + 1 FROM order_cell JOIN version_detail USING (subject, version)"
        " LEFT JOIN commit_detail USING (subject, version) WHERE suite_kind = ? AND ordering = ? ORDER BY subject, "
        "position",
        "ss", kind, ordering);
    gboolean done = cells != NULL;
    while (done && rts_database_next(cells))
        done = add_row(&analysis, cells, error);
    done = done && rts_database_done(cells, error) && write_apfd(&analysis, 1, error) && write_curve(&analysis, error);
    sqlite3_finalize(analysis.first);
    sqlite3_finalize(analysis.apfd);
    sqlite3_finalize(analysis.matching);
    g_free(analysis.subject);
    return done;
}

gboolean rts_orderings_fill(sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) pairs =
        rts_database_prepare(database, error, "SELECT suite_kind, ordering FROM suite_kind, ordering_detail", "");
    gboolean done = pairs != NULL;
    while (done && rts_database_next(pairs))
        done = analyse(database, rts_database_text(pairs, 0), rts_database_text(pairs, 1), error);
    return done && rts_database_done(pairs, error);
}
