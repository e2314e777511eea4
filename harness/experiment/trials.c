/*
 * Most selections need not be made trial by trial. A technique without an analysis knows nothing of the version, so it
 * selects from each suite once, for all versions. One without a `select` keeps the same tests of the pool in every
 * suite, so it selects once for each version.
 */
#include "harness/experiment/trials.h"

#include <math.h>

#include "harness/core/parallel.h"
#include "harness/core/progress.h"

/* A technique's selection from each suite of a set. */
typedef struct {
    GPtrArray *tests; /* RtsTestSet */
    guint *sizes;
    double seconds; /* their mean */
} Selections;

typedef struct {
    const RtsSubjectWork *work;
    const RtsRecord *record;
    const GPtrArray *versions, *sets;
    guint technique_count;
    gint64 *cells;      /* [version][set][technique]: the id of a cell to write, or 0 */
    Selections *shared; /* [set][technique], for the techniques without an analysis */
    RtsSuite pool;
    RtsTrialWriter *writer;
    RtsProgress *progress;
} Run;

/* What all techniques share for one version and one set. */
typedef struct {
    const RtsVersion *version;
    const RtsSuiteSet *set;
    GPtrArray *faults; /* RtsTestSet: for each known fault, the tests that reveal both it and the version */
    RtsTrial *trials;  /* with suite_size and suite_revealing */
} Setting;

const RtsVersion *rts_record_version_named(const RtsRecord *record, const char *name)
{
    for (guint i = 0; i < record->versions->len; i++)
        if (g_str_equal(((const RtsVersion *)record->versions->pdata[i])->name, name))
            return record->versions->pdata[i];
    return NULL;
}

static double sum_over(const RtsTestSet *tests, const double *values)
{
    double sum = 0;
    for (guint i = 0; i < tests->word_count; i++)
        for (guint64 word = tests->words[i]; word != 0; word &= word - 1)
            sum += values[i * 64 + (guint)__builtin_ctzll(word)];
    return sum;
}

static RtsFindings *analyse(const Run *run, const char *technique, const RtsProgram *version)
{
    const RtsRecord *record = run->record;
    return rts_technique_analyse(technique, &(RtsChange){record->base, version, record->profile, record->pool_size});
}

static gboolean select_for_all_versions(guint index, G_GNUC_UNUSED guint worker, gpointer data,
                                        G_GNUC_UNUSED GError **error)
{
    const Run *run = data;
    const RtsSuiteSet *set = run->sets->pdata[index / run->technique_count];
    const char *technique = run->work->plan->techniques[index % run->technique_count];
    if (rts_technique_find(technique, NULL)->analyse != NULL)
        return TRUE;
    g_autoptr(RtsFindings) findings = analyse(run, technique, run->record->base);
    g_autoptr(gsl_rng) random =
        rts_random_new(run->work->plan->seed, "selection", run->work->name, set->kind, technique, NULL);
    Selections *shared = &run->shared[index];
    *shared = (Selections){g_ptr_array_new_full(set->count, g_free), g_new(guint, set->count), 0};
    for (guint i = 0; i < set->count; i++) {
        RtsTestSet *selected = rts_test_set_new(run->record->pool_size);
        rts_technique_select(findings, &set->suites[i], random, selected);
        g_ptr_array_add(shared->tests, selected);
        shared->sizes[i] = rts_test_set_count(selected);
        shared->seconds += sum_over(selected, run->record->test_seconds) / set->count;
    }
    return TRUE;
}

/* Of the version's known faults that the suite reveals, the share that the selection reveals; NaN if there is none. */
static double share_of_faults(const GPtrArray *faults, const RtsTestSet *suite, const RtsTestSet *selected)
{
    guint revealed = 0, found = 0;
    for (guint i = 0; i < faults->len; i++) {
        revealed += rts_test_set_count_common(faults->pdata[i], suite) > 0;
        found += rts_test_set_count_common(faults->pdata[i], selected) > 0;
    }
    return revealed > 0 ? (double)found / revealed : (double)NAN;
}

static void run_cell(const Run *run, const Setting *setting, const RtsFindings *findings, const Selections *shared,
                     RtsTrialCell *cell)
{
    const RtsSuiteSet *set = setting->set;
    g_autoptr(gsl_rng) random = rts_random_new(run->work->plan->seed, "selection", cell->subject, cell->version,
                                               cell->kind, cell->technique, NULL);
    g_autoptr(RtsTestSet) own = rts_test_set_new(run->record->pool_size), kept = NULL;
    if (shared->tests != NULL) {
        cell->selected_seconds = shared->seconds;
    } else if (rts_technique_find(cell->technique, NULL)->select == NULL) {
        kept = rts_test_set_new(run->record->pool_size);
        rts_technique_select(findings, &run->pool, random, kept);
        cell->selected_seconds = sum_over(kept, set->test_seconds);
    }
    double faults_found = 0;
    guint with_faults = 0;
    for (guint i = 0; i < set->count; i++) {
        RtsTrial *trial = &cell->trials[i];
        const RtsTestSet *selected = shared->tests != NULL ? shared->tests->pdata[i] : own;
        if (kept != NULL) {
            rts_test_set_intersect(own, kept, set->suites[i].tests);
        } else if (shared->tests == NULL) {
            rts_technique_select(findings, &set->suites[i], random, own);
            cell->selected_seconds += sum_over(own, run->record->test_seconds) / set->count;
        }
        trial->selected = shared->tests != NULL ? shared->sizes[i] : rts_test_set_count(own);
        trial->selected_revealing =
            trial->suite_revealing > 0 ? rts_test_set_count_common(selected, setting->version->revealing) : 0;
        const double share = share_of_faults(setting->faults, set->suites[i].tests, selected);
        if (!isnan(share)) {
            faults_found += share;
            with_faults++;
        }
    }
    cell->faults_found = with_faults > 0 ? faults_found / with_faults : (double)NAN;
}

static double analysis_seconds(const RtsVersion *version, const char *technique)
{
    for (guint i = 0; i < version->analysis_costs->len; i++) {
        const RtsAnalysisCost *cost = &g_array_index(version->analysis_costs, RtsAnalysisCost, i);
        if (g_str_equal(cost->technique, technique))
            return version->graph_seconds + cost->seconds;
    }
    return (double)NAN;
}

/* Empty unless the version is made of several faults, all of them versions of the record. */
static GPtrArray *known_faults(const RtsRecord *record, const RtsVersion *version)
{
    GPtrArray *faults = g_ptr_array_new_with_free_func(g_free);
    for (char **name = version->faults; *name != NULL; name++) {
        const RtsVersion *fault = rts_record_version_named(record, *name);
        if (fault != NULL) {
            g_ptr_array_add(faults, rts_test_set_new(record->pool_size));
            rts_test_set_intersect(faults->pdata[faults->len - 1], fault->revealing, version->revealing);
        }
    }
    if (faults->len < 2 || faults->len < g_strv_length(version->faults))
        g_ptr_array_set_size(faults, 0);
    return faults;
}

static gboolean run_set(const Run *run, guint version_index, guint set_index, GPtrArray *findings, GError **error)
{
    const RtsVersion *version = run->versions->pdata[version_index];
    const RtsSuiteSet *set = run->sets->pdata[set_index];
    g_autoptr(GPtrArray) faults = known_faults(run->record, version);
    g_autofree RtsTrial *trials = g_new0(RtsTrial, set->count);
    for (guint i = 0; i < set->count; i++) {
        trials[i].suite_size = set->suites[i].size;
        trials[i].suite_revealing = rts_test_set_count_common(set->suites[i].tests, version->revealing);
    }
    const Setting setting = {version, set, faults, trials};
    const double suite_seconds = sum_over(run->pool.tests, set->test_seconds);
    for (guint i = 0; i < run->technique_count; i++) {
        const char *technique = run->work->plan->techniques[i];
        const Selections *shared = &run->shared[set_index * run->technique_count + i];
        RtsTrialCell cell = {
            .id = run->cells[(version_index * run->sets->len + set_index) * run->technique_count + i],
            .subject = run->work->name,
            .version = version->name,
            .kind = set->kind,
            .technique = technique,
            .analysis_seconds = shared->tests != NULL ? 0 : analysis_seconds(version, technique),
            .suite_seconds = suite_seconds,
            .trials = trials,
            .count = set->count,
        };
        if (cell.id == 0)
            continue;
        if (shared->tests == NULL && findings->pdata[i] == NULL)
            findings->pdata[i] = analyse(run, technique, version->program);
        run_cell(run, &setting, findings->pdata[i], shared, &cell);
        if (!rts_trial_writer_add(run->writer, &cell, error))
            return FALSE;
    }
    return TRUE;
}

static void findings_free(gpointer findings)
{
    if (findings != NULL)
        rts_findings_free(findings);
}

static gboolean run_version(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Run *run = data;
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(findings_free);
    g_ptr_array_set_size(findings, (int)run->technique_count);
    for (guint i = 0; i < run->sets->len; i++)
        if (!run_set(run, index, i, findings, error))
            return FALSE;
    rts_progress_advance(run->progress, 1);
    return TRUE;
}

/* Ids are given out beforehand, so that rows come in the same order whichever thread is first. */
static gboolean number_missing_cells(sqlite3 *database, const Run *run, GError **error)
{
    g_autoptr(sqlite3_stmt) query = rts_database_prepare(
        database, error,
        "SELECT (SELECT max(id) FROM cell) WHERE NOT EXISTS"
        " (SELECT 1 FROM cell WHERE subject = ? AND version = ? AND suite_kind = ? AND technique = ?)",
        "s", run->work->name);
    gboolean done = query != NULL;
    for (guint i = 0; done && i < run->versions->len * run->sets->len * run->technique_count; i++) {
        const RtsVersion *version = run->versions->pdata[i / run->technique_count / run->sets->len];
        const RtsSuiteSet *set = run->sets->pdata[i / run->technique_count % run->sets->len];
        sqlite3_bind_text(query, 2, version->name, -1, SQLITE_STATIC);
        sqlite3_bind_text(query, 3, set->kind, -1, SQLITE_STATIC);
        sqlite3_bind_text(query, 4, run->work->plan->techniques[i % run->technique_count], -1, SQLITE_STATIC);
        run->cells[i] = rts_database_next(query) ? sqlite3_column_int64(query, 0) + i + 1 : 0;
        done = rts_database_done(query, error);
    }
    return done;
}

gboolean rts_trials_run(sqlite3 *database, RtsTrialWriter *writer, const RtsSubjectWork *work, const RtsRecord *record,
                        const GPtrArray *versions, const GPtrArray *sets, guint jobs, GError **error)
{
    const guint technique_count = g_strv_length(work->plan->techniques), shared_count = sets->len * technique_count;
    g_autoptr(RtsTestSet) pool = rts_test_set_new(record->pool_size);
    rts_test_set_fill(pool);
    guint pool_size = 0;
    g_autofree guint *members = rts_test_set_members(pool, &pool_size);
    g_autofree gint64 *cells = g_new0(gint64, versions->len * shared_count);
    g_autofree Selections *shared = g_new0(Selections, shared_count);
    g_autoptr(RtsProgress) progress = rts_progress_start(versions->len, "%s: trials", work->name);
    Run run = {work,   record,  versions, sets, technique_count, cells, shared, {pool, members, pool_size},
               writer, progress};

    const gboolean done = number_missing_cells(database, &run, error) &&
                          rts_parallel_for(jobs, shared_count, select_for_all_versions, &run, error) &&
                          rts_parallel_for(jobs, versions->len, run_version, &run, error);
    for (guint i = 0; i < shared_count; i++) {
        g_clear_pointer(&shared[i].tests, g_ptr_array_unref);
        g_free(shared[i].sizes);
    }
    return done;
}
