/*
 * Most selections need not be made trial by trial. A technique without an analysis knows nothing of the version, so it
 * selects from each suite once, for all versions. One without a `select` keeps the same tests of the pool in every
 * suite, so it selects once for each version.
 */
#include "harness/experiment/trials.h"

#include <math.h>

#include "core/clock.h"
#include "core/profile.h"
#include "core/progress.h"
#include "harness/record/origin.h"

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
    GHashTable *stored;  /* the keys of the cells that need no writing */
    gint64 last_id;      /* of any stored cell */
    const char *machine; /* this one, if the record was measured on another */
    Selections *shared;  /* [set][technique], for the techniques without an analysis */
    RtsTrialWriter *writer;
    RtsProgress *progress;
} Run;

/* A technique's findings on one version. */
typedef struct {
    RtsFindings *findings;
    RtsTestSet *from_pool; /* its selection with the whole pool as the suite */
    double seconds;
} Analysis;

/* What all techniques share for one version and one set. */
typedef struct {
    const RtsVersion *version;
    const RtsSuiteSet *set;
    const GPtrArray *faults;    /* RtsTestSet: the tests that reveal each of its known faults alone */
    const GPtrArray *revealing; /* RtsTestSet: each suite's tests that reveal the version */
} Target;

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
        rts_random_new(run->work->plan->seed, "selection", run->work->name, set->row.kind, technique, NULL);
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
} Source;

/* Counts the selection from suite i, and returns a set that has just the selected tests in common with the suite. */
static const RtsTestSet *select_from(const Run *run, const Source *source, const RtsSuiteSet *set, guint i,
                                     RtsTrialCell *cell)
{
    if (source->shared != NULL) {
        cell->trials[i].selected = source->shared->sizes[i];
        return source->shared->tests->pdata[i];
    }
    if (source->kept != NULL) {
        cell->trials[i].selected = rts_test_set_count_common(source->kept, set->suites[i].tests);
        return source->kept;
    }
    rts_technique_select(source->findings, &set->suites[i], source->random, source->scratch);
    cell->trials[i].selected = rts_test_set_count(source->scratch);
    cell->selected_seconds += sum_over(source->scratch, run->record->test_seconds) / set->count;
    return source->scratch;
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

static void run_trials(const Run *run, const Target *target, const Source *source, RtsTrialCell *cell)
{
    const RtsTestSet *revealing = target->version->revealing;
    const gboolean keeps_all_revealing =
        source->kept != NULL && rts_test_set_count_common(source->kept, revealing) == rts_test_set_count(revealing);
    g_autoptr(RtsTestSet) scratch = rts_test_set_new(run->record->pool_size);
    double faults_found = 0;
    guint with_faults = 0;
    for (guint i = 0; i < cell->count; i++) {
        RtsTrial *trial = &cell->trials[i];
        const RtsTestSet *chosen = select_from(run, source, target->set, i, cell);
        const gboolean loses_none =
            keeps_all_revealing || trial->suite_revealing == 0 || trial->selected == trial->suite_size;
        trial->selected_revealing =
            loses_none ? trial->suite_revealing : rts_test_set_count_common(chosen, target->revealing->pdata[i]);
        if (cell->missed != NULL && trial->selected_revealing < trial->suite_revealing) {
            rts_test_set_intersect(scratch, target->revealing->pdata[i], revealing);
            rts_test_set_remove_all(scratch, chosen);
            rts_test_set_add_all(cell->missed, scratch);
        }
        const double share = share_of_faults(target->faults, target->revealing->pdata[i], chosen, scratch);
        if (!isnan(share)) {
            faults_found += share;
            with_faults++;
        }
    }
    cell->faults_found = with_faults > 0 ? faults_found / with_faults : (double)NAN;
}

/* The cost is that of one use in earnest: to build the version's graphs, to analyse them, and to select from the pool.
 */
static Analysis time_analysis(const Run *run, const char *technique, const RtsVersion *version)
{
    g_autoptr(gsl_rng) random = rts_random_new(run->work->plan->seed, NULL);
    const double start = rts_thread_seconds();
    RtsFindings *findings = analyse(run, technique, version->program);
    RtsTestSet *from_pool = rts_technique_select_from_pool(findings, random);
    return (Analysis){findings, from_pool, version->graph_seconds + rts_thread_seconds() - start};
}

static void analysis_clear(gpointer data)
{
    Analysis *analysis = data;
    g_clear_pointer(&analysis->findings, rts_findings_free);
    g_free(analysis->from_pool);
}

static gboolean run_cell(const Run *run, const Target *target, Analysis *analysis, const Selections *shared,
                         RtsTrialCell cell, GError **error)
{
    const RtsTechnique *technique = rts_technique_find(cell.technique, NULL);
    g_autoptr(gsl_rng) random =
        rts_random_new(run->work->plan->seed, "selection", cell.subject, cell.version, cell.kind, cell.technique, NULL);
    g_autoptr(RtsTestSet) scratch = rts_test_set_new(run->record->pool_size),
                          missed = rts_test_set_new(run->record->pool_size);
    if (shared->tests == NULL && analysis->findings == NULL)
        *analysis = time_analysis(run, cell.technique, target->version);
    cell.analysis_seconds = analysis->seconds;
    cell.analysis_machine = shared->tests == NULL ? run->machine : NULL;
    cell.missed = technique->safe ? missed : NULL;
    Source source = {0};
    if (shared->tests != NULL) {
        source.shared = shared;
        cell.selected_seconds = shared->seconds;
    } else if (technique->select == NULL) {
        source.kept = analysis->from_pool;
        cell.selected_seconds = sum_over(source.kept, target->set->test_seconds);
    } else {
        source = (Source){.findings = analysis->findings, .random = random, .scratch = scratch};
    }
    run_trials(run, target, &source, &cell);
    return rts_trial_writer_add(run->writer, &cell, error);
}

const RtsVersion *rts_version_find(const RtsRecord *record, const char *name)
{
    for (guint i = 0; i < record->versions->len; i++)
        if (g_str_equal(((const RtsVersion *)record->versions->pdata[i])->name, name))
            return record->versions->pdata[i];
    return NULL;
}

/* Empty unless the version is made of several faults, all of them versions of the record. */
static GPtrArray *known_faults(const RtsRecord *record, const RtsVersion *version)
{
    GPtrArray *faults = g_ptr_array_new();
    for (char **name = version->faults; *name != NULL; name++) {
        const RtsVersion *fault = rts_version_find(record, *name);
        if (fault != NULL)
            g_ptr_array_add(faults, fault->revealing);
    }
    if (faults->len < 2 || faults->len < g_strv_length(version->faults))
        g_ptr_array_set_size(faults, 0);
    return faults;
}

/* `revealing` is room for the Target's. */
static gboolean run_set(const Run *run, guint version_index, guint set_index, Analysis *analyses, GPtrArray *revealing,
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
    const Target target = {version, set, faults, revealing};
    for (guint i = 0; i < run->technique_count; i++) {
        const char *technique = run->work->plan->techniques[i];
        const guint column = set_index * run->technique_count + i;
        /* Ids follow from the position, so that rows come in the same order whichever thread is first. */
        const RtsTrialCell cell = {
            .id = run->last_id + 1 + (gint64)version_index * run->sets->len * run->technique_count + column,
            .subject = run->work->name,
            .version = version->name,
            .kind = set->row.kind,
            .technique = technique,
            .suite_seconds = set->seconds,
            .trials = trials,
            .count = set->count,
            .crashed = run->record->profile->crashed,
        };
        g_autofree char *key = rts_cell_key(cell.version, cell.kind, technique);
        if (!g_hash_table_contains(run->stored, key) &&
            !run_cell(run, &target, &analyses[i], &run->shared[column], cell, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean run_version(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Run *run = data;
    g_autoptr(GArray) analyses = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Analysis)), run->technique_count);
    g_array_set_clear_func(analyses, analysis_clear);
    g_autoptr(GPtrArray) revealing = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < run->sets->len; i++)
        if (!run_set(run, index, i, &g_array_index(analyses, Analysis, 0), revealing, error))
            return FALSE;
    rts_progress_advance(run->progress, 1);
    return TRUE;
}

gboolean rts_trials_run(sqlite3 *database, RtsTrialWriter *writer, const RtsSubjectWork *work, const RtsRecord *record,
                        const GPtrArray *versions, const GPtrArray *sets, RtsJobs jobs, GError **error)
{
    const guint technique_count = g_strv_length(work->plan->techniques), shared_count = sets->len * technique_count;
    gint64 last_id = 0;
    g_autoptr(GHashTable) stored = rts_cells_list(database, work->name, &last_id, error);
    g_autofree char *machine = rts_machine_describe();
    g_autofree Selections *shared = g_new0(Selections, shared_count);
    g_autoptr(RtsProgress) progress = rts_progress_start(versions->len, "%s: trials", work->name);
    Run run = {work,
               record,
               versions,
               sets,
               technique_count,
               stored,
               last_id,
               g_str_equal(machine, record->origin.machine) ? NULL : machine,
               shared,
               writer,
               progress};

    const gboolean done = stored != NULL &&
                          rts_parallel_for(jobs, shared_count, select_for_all_versions, &run, error) &&
                          rts_parallel_for(jobs, versions->len, run_version, &run, error);
    for (guint i = 0; i < shared_count; i++) {
        g_clear_pointer(&shared[i].tests, g_ptr_array_unref);
        g_free(shared[i].sizes);
    }
    return done;
}
