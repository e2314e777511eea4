/*
 * Most selections need not be made trial by trial. A technique without an analysis knows nothing of the version, so it
 * selects from each suite once, for all versions. One without a `select` keeps the same tests of the pool in every
 * suite, so it selects once for each version.
 */
#include "harness/experiment/trials.h"

#include <math.h>

#include "core/parallel.h"
#include "core/progress.h"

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
    RtsTrialWriter *writer;
    RtsProgress *progress;
} Run;

/* What all techniques share for one version and one set. */
typedef struct {
    const RtsVersion *version;
    const RtsSuiteSet *set;
    const GPtrArray *faults;    /* RtsTestSet: the tests that reveal each of its known faults alone */
    const GPtrArray *revealing; /* RtsTestSet: each suite's tests that reveal the version */
} Setting;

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

/* What a technique's selections from a set come from: exactly one of the three is given. */
typedef struct {
    const Selections *shared;
    const RtsTestSet *kept; /* the tests of the pool that it keeps in any suite */
    const RtsFindings *findings;
    gsl_rng *random;
    RtsTestSet *scratch;
} Selector;

/* Counts the selection from suite i, and returns a set that has just the selected tests in common with the suite. */
static const RtsTestSet *select_from(const Run *run, const Selector *selector, const RtsSuiteSet *set, guint i,
                                     RtsTrialCell *cell)
{
    if (selector->shared != NULL) {
        cell->trials[i].selected = selector->shared->sizes[i];
        return selector->shared->tests->pdata[i];
    }
    if (selector->kept != NULL) {
        cell->trials[i].selected = rts_test_set_count_common(selector->kept, set->suites[i].tests);
        return selector->kept;
    }
    rts_technique_select(selector->findings, &set->suites[i], selector->random, selector->scratch);
    cell->trials[i].selected = rts_test_set_count(selector->scratch);
    cell->selected_seconds += sum_over(selector->scratch, run->record->test_seconds) / set->count;
    return selector->scratch;
}

/* Of the version's known faults that the suite reveals, the share that the selection reveals; NaN if there is none. */
static double share_of_faults(const GPtrArray *faults, const RtsTestSet *revealing, const RtsTestSet *chosen,
                              RtsTestSet *scratch)
{
    guint revealed = 0, found = 0;
    for (guint i = 0; i < faults->len; i++) {
        rts_test_set_intersect(scratch, faults->pdata[i], revealing);
        revealed += rts_test_set_count(scratch) > 0;
        found += rts_test_set_count_common(scratch, chosen) > 0;
    }
    return revealed > 0 ? (double)found / revealed : (double)NAN;
}

static void run_trials(const Run *run, const Setting *setting, const Selector *selector, RtsTrialCell *cell)
{
    const RtsTestSet *revealing = setting->version->revealing;
    const gboolean keeps_all_revealing =
        selector->kept != NULL && rts_test_set_count_common(selector->kept, revealing) == rts_test_set_count(revealing);
    g_autoptr(RtsTestSet) scratch = rts_test_set_new(run->record->pool_size);
    double faults_found = 0;
    guint with_faults = 0;
    for (guint i = 0; i < cell->count; i++) {
        RtsTrial *trial = &cell->trials[i];
        const RtsTestSet *chosen = select_from(run, selector, setting->set, i, cell);
        const gboolean loses_none =
            keeps_all_revealing || trial->suite_revealing == 0 || trial->selected == trial->suite_size;
        trial->selected_revealing =
            loses_none ? trial->suite_revealing : rts_test_set_count_common(chosen, setting->revealing->pdata[i]);
        const double share = share_of_faults(setting->faults, setting->revealing->pdata[i], chosen, scratch);
        if (!isnan(share)) {
            faults_found += share;
            with_faults++;
        }
    }
    cell->faults_found = with_faults > 0 ? faults_found / with_faults : (double)NAN;
}

static void run_cell(const Run *run, const Setting *setting, const RtsFindings *findings, const Selections *shared,
                     RtsTrialCell *cell)
{
    g_autoptr(gsl_rng) random = rts_random_new(run->work->plan->seed, "selection", cell->subject, cell->version,
                                               cell->kind, cell->technique, NULL);
    g_autoptr(RtsTestSet) tests = NULL;
    Selector selector = {0};
    if (shared->tests != NULL) {
        selector.shared = shared;
        cell->selected_seconds = shared->seconds;
    } else if (rts_technique_find(cell->technique, NULL)->select == NULL) {
        selector.kept = tests = rts_technique_select_from_pool(findings, random);
        cell->selected_seconds = sum_over(tests, setting->set->test_seconds);
    } else {
        tests = rts_test_set_new(run->record->pool_size);
        selector = (Selector){.findings = findings, .random = random, .scratch = tests};
    }
    run_trials(run, setting, &selector, cell);
}

static double analysis_seconds(const RtsVersion *version, const char *technique)
{
    const RtsTechnique *row = rts_technique_find(technique, NULL);
    return row->analyse != NULL && !row->takes_percentage ? version->graph_seconds : (double)NAN;
}

/* Empty unless the version is made of several faults, all of them versions of the record. */
static GPtrArray *known_faults(const RtsRecord *record, const RtsVersion *version)
{
    GPtrArray *faults = g_ptr_array_new();
    for (char **name = version->faults; *name != NULL; name++)
        for (guint i = 0; i < record->versions->len; i++)
            if (g_str_equal(((const RtsVersion *)record->versions->pdata[i])->name, *name))
                g_ptr_array_add(faults, ((const RtsVersion *)record->versions->pdata[i])->revealing);
    if (faults->len < 2 || faults->len < g_strv_length(version->faults))
        g_ptr_array_set_size(faults, 0);
    return faults;
}

/* `revealing` is room for the Setting's. */
static gboolean run_set(const Run *run, guint version_index, guint set_index, GPtrArray *findings, GPtrArray *revealing,
                        GError **error)
{
    const RtsVersion *version = run->versions->pdata[version_index];
    const RtsSuiteSet *set = run->sets->pdata[set_index];
    g_autoptr(GPtrArray) faults = known_faults(run->record, version);
    g_autofree RtsTrial *trials = g_new0(RtsTrial, set->count);
    for (guint i = 0; i < set->count; i++) {
        if (i == revealing->len)
            g_ptr_array_add(revealing, rts_test_set_new(run->record->pool_size));
        rts_test_set_intersect(revealing->pdata[i], set->suites[i].tests, version->revealing);
        trials[i].suite_size = set->suites[i].size;
        trials[i].suite_revealing = rts_test_set_count(revealing->pdata[i]);
    }
    const Setting setting = {version, set, faults, revealing};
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
            .suite_seconds = set->seconds,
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
    g_autoptr(GPtrArray) revealing = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(findings, (int)run->technique_count);
    for (guint i = 0; i < run->sets->len; i++)
        if (!run_set(run, index, i, findings, revealing, error))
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
                        const GPtrArray *versions, const GPtrArray *sets, RtsJobs jobs, GError **error)
{
    const guint technique_count = g_strv_length(work->plan->techniques), shared_count = sets->len * technique_count;
    g_autofree gint64 *cells = g_new0(gint64, versions->len * shared_count);
    g_autofree Selections *shared = g_new0(Selections, shared_count);
    g_autoptr(RtsProgress) progress = rts_progress_start(versions->len, "%s: trials", work->name);
    Run run = {work, record, versions, sets, technique_count, cells, shared, writer, progress};

    const gboolean done = number_missing_cells(database, &run, error) &&
                          rts_parallel_for(jobs, shared_count, select_for_all_versions, &run, error) &&
                          rts_parallel_for(jobs, versions->len, run_version, &run, error);
    for (guint i = 0; i < shared_count; i++) {
        g_clear_pointer(&shared[i].tests, g_ptr_array_unref);
        g_free(shared[i].sizes);
    }
    return done;
}
