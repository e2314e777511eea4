/* Section 4.3 of Graves et al. for one version at a time. break_even.sql pools the versions. */
#include <math.h>

#include "core/parallel.h"
#include "results/selection/analyses.h"
#include "results/selection/random_rule.h"

enum { MIXTURE, EXACT, RULES };
static const char *const rule_names[RULES] = {"mixture", "exact"};
static const char *const level_names[] = {"random25", "random50", "random75", "retest-all"};

/* A technique with an accepted shortfall p, if it has an analysis, and the answers for it. */
typedef struct {
    const char *technique;
    double p, size, loss;
    double k[RULES], shortfall[RULES];
} Question;

/* One version with the suites of one kind and scope. */
typedef struct {
    const char *subject, *version, *kind, *scope; /* equal texts have equal addresses */
    gint64 cell;
    guint suites, mean_size;
    const GArray *suite_sizes;
    RtsRuleLevel levels[1 + G_N_ELEMENTS(level_names)];
    guint levels_found;
    GArray *questions;
} Case;

typedef struct {
    sqlite3 *database;
    GArray *cases;
    GPtrArray *sizes; /* a GArray of guint for each set of suites */
    GStringChunk *texts;
} Cases;

static void case_clear(gpointer data)
{
    g_array_unref(((Case *)data)->questions);
}

static gboolean read_sizes(Cases *all, const Case *one, GError **error)
{
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(guint));
    g_ptr_array_add(all->sizes, sizes);
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(
        all->database, error, "SELECT size FROM suite WHERE subject = ? AND suite_kind = ? ORDER BY suite", "ss",
        one->subject, one->kind);
    while (rows != NULL && rts_database_next(rows))
        g_array_append_vals(sizes, &(guint){(guint)sqlite3_column_int(rows, 0)}, 1);
    return rows != NULL && rts_database_done(rows, error);
}

static const char *intern(Cases *all, sqlite3_stmt *row, int column)
{
    return g_string_chunk_insert_const(all->texts, rts_database_text(row, column));
}

/* The case that the row belongs to: the last one, or a new one. */
static Case *case_of(Cases *all, sqlite3_stmt *row, GError **error)
{
    Case next = {.subject = intern(all, row, 0),
                 .kind = intern(all, row, 1),
                 .version = intern(all, row, 2),
                 .scope = intern(all, row, 3),
                 .cell = sqlite3_column_int64(row, 4),
                 .suites = (guint)sqlite3_column_int(row, 5),
                 .mean_size = (guint)sqlite3_column_int(row, 11),
                 .levels = {{0, sqlite3_column_double(row, 6)}}};
    Case *last = all->cases->len > 0 ? &g_array_index(all->cases, Case, all->cases->len - 1) : NULL;
    const gboolean same_suites = last != NULL && last->subject == next.subject && last->kind == next.kind;
    if (same_suites && last->version == next.version && last->scope == next.scope)
        return last;
    if (!same_suites && !read_sizes(all, &next, error))
        return NULL;
    next.suite_sizes = all->sizes->pdata[all->sizes->len - 1];
    next.questions = g_array_new(FALSE, FALSE, sizeof(Question));
    g_array_append_val(all->cases, next);
    return &g_array_index(all->cases, Case, all->cases->len - 1);
}

static gboolean read_cases(Cases *all, GError **error)
{
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(
        all->database, error,
        "SELECT subject, suite_kind, version, scope, id, suites, 1.0 * (kept + lost) / suites,"
        " technique, p, selected, 1.0 * lost / suites, suite_size"
        " FROM summary_detail LEFT JOIN accepted_shortfall USING (technique) WHERE unrevealed < suites"
        " ORDER BY subject, suite_kind, version, scope, technique, p",
        "");
    while (rows != NULL && rts_database_next(rows)) {
        Case *one = case_of(all, rows, error);
        if (one == NULL)
            return FALSE;
        const Question question = {.technique = intern(all, rows, 7),
                                   .p = sqlite3_column_double(rows, 8),
                                   .size = sqlite3_column_double(rows, 9),
                                   .loss = sqlite3_column_double(rows, 10)};
        if (sqlite3_column_type(rows, 8) != SQLITE_NULL)
            g_array_append_val(one->questions, question);
        for (guint i = 0; i < G_N_ELEMENTS(level_names); i++) {
            if (g_str_equal(question.technique, level_names[i])) {
                one->levels[i + 1] = (RtsRuleLevel){question.size, question.loss};
                one->levels_found++;
            }
        }
    }
    return rows != NULL && rts_database_done(rows, error);
}

/* Techniques that are equally effective, as all safe ones are, share the search for the rule's size. */
static void answer_by_rule(GArray *questions, const RtsRandomRule *rule, guint which)
{
    Question *first = &g_array_index(questions, Question, 0);
    for (Question *question = first; question < first + questions->len; question++) {
        const Question *like = first;
        while (like->loss != question->loss || like->p != question->p)
            like++;
        if (rule == NULL)
            question->k[which] = NAN;
        else if (like < question)
            question->k[which] = like->k[which] + like->size - question->size;
        else
            question->k[which] = rts_random_rule_size(rule, question->loss + question->p) - question->size;
        if (rule != NULL && question->p == 0)
            question->shortfall[which] = rts_random_rule_loss(rule, question->size) - question->loss;
    }
}

static gboolean answer(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Cases *all = data;
    const Case *one = &g_array_index(all->cases, Case, index);
    if (one->questions->len == 0)
        return TRUE;
    const guint count = MIN(one->suites, one->suite_sizes->len);
    g_autofree RtsTrial *trials = g_new0(RtsTrial, count);
    sqlite3_mutex_enter(sqlite3_db_mutex(all->database));
    const gboolean read = rts_trials_read(all->database, one->cell, trials, count, error);
    sqlite3_mutex_leave(sqlite3_db_mutex(all->database));
    if (!read)
        return FALSE;
    for (guint i = 0; i < count; i++) /* a commit's one suite is its own */
        trials[i].suite_size = count == 1 ? one->mean_size : g_array_index(one->suite_sizes, guint, i);
    g_autoptr(RtsRandomRule) exact = rts_exact_rule_new(trials, count), mixture = NULL;
    if (one->levels_found == G_N_ELEMENTS(level_names))
        mixture = rts_mixture_rule_new(one->levels, G_N_ELEMENTS(one->levels));
    answer_by_rule(one->questions, mixture, MIXTURE);
    answer_by_rule(one->questions, exact, EXACT);
    return TRUE;
}

static gboolean write_case(sqlite3 *database, const Case *one, sqlite3_stmt **k, sqlite3_stmt **shortfall,
                           GError **error)
{
    gboolean done = TRUE;
    for (guint i = 0; done && i < one->questions->len * RULES; i++) {
        const Question *question = &g_array_index(one->questions, Question, i / RULES);
        const guint rule = i % RULES;
        if (isnan(question->k[rule]))
            continue;
#define KEY                                                                                                       \
    RTS_TEXT("scope", one->scope), RTS_TEXT("technique", question->technique), RTS_TEXT("suite_kind", one->kind), \
        RTS_TEXT("rule", rule_names[rule]), RTS_TEXT("subject", one->subject), RTS_TEXT("version", one->version)
        done = rts_database_add(database, k, "own_k",
                                RTS_ROW(KEY, RTS_REAL("p", question->p), RTS_REAL("k", question->k[rule])), error) &&
               (question->p > 0 ||
                rts_database_add(database, shortfall, "own_shortfall",
                                 RTS_ROW(KEY, RTS_REAL("shortfall", question->shortfall[rule])), error));
    }
    return done;
}

gboolean rts_own_break_even_fill(sqlite3 *database, guint jobs, GError **error)
{
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(Case));
    g_array_set_clear_func(cases, case_clear);
    g_autoptr(GPtrArray) sizes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    Cases all = {database, cases, sizes, texts};
    if (!read_cases(&all, error) || !rts_parallel_for(RTS_JOBS(jobs), cases->len, answer, &all, error))
        return FALSE;
    g_autoptr(sqlite3_stmt) k = NULL, shortfall = NULL;
    gboolean written = TRUE;
    for (guint i = 0; written && i < cases->len; i++)
        written = write_case(database, &g_array_index(cases, Case, i), &k, &shortfall, error);
    return written;
}
