#include "harness/experiment/trials.h"

#include <math.h>

#include "core/profile.h"
#include "core/progress.h"

typedef struct {
    const RtsSubjectWork *work;
    const RtsRecord *record;
    const GPtrArray *sets;
    GHashTable *pending; /* the names of the versions to work on */
    GHashTable *stored;  /* the keys of the cells that need no writing */
    gint64 last_id;      /* of any stored cell */
    RtsContest *contest;
    RtsTrialWriter *writer;
    RtsProgress *progress;
} Run;

/* What all techniques share for one version and one set. */
typedef struct {
    const RtsVersion *version;
    const RtsSuiteSet *set;
    const GPtrArray *faults;    /* RtsTestSet: the tests that reveal each of its known faults alone */
    const GPtrArray *revealing; /* RtsTestSet: each suite's tests that reveal the version */
} Target;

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

static void run_trials(const Target *target, RtsAttempt *attempt, RtsTrialCell *cell)
{
    const RtsTestSet *revealing = target->version->revealing, *kept = rts_attempt_kept(attempt);
    const gboolean keeps_all_revealing =
        kept != NULL && rts_test_set_count_common(kept, revealing) == rts_test_set_count(revealing);
    g_autoptr(RtsTestSet) scratch = rts_test_set_new(revealing->pool_size);
    double faults_found = 0;
    guint with_faults = 0;
    for (guint i = 0; i < cell->count; i++) {
        RtsTrial *trial = &cell->trials[i];
        const RtsTestSet *chosen = rts_attempt_select(attempt, i, &trial->selected),
                         *in_suite = target->revealing->pdata[i];
        const gboolean loses_none =
            keeps_all_revealing || trial->suite_revealing == 0 || trial->selected == trial->suite_size;
        trial->selected_revealing = loses_none ? trial->suite_revealing : rts_test_set_count_common(chosen, in_suite);
        if (cell->missed != NULL && trial->selected_revealing < trial->suite_revealing) {
            rts_test_set_intersect(scratch, in_suite, revealing);
            rts_test_set_remove_all(scratch, chosen);
            rts_test_set_add_all(cell->missed, scratch);
        }
        const double share = share_of_faults(target->faults, in_suite, chosen, scratch);
        if (!isnan(share)) {
            faults_found += share;
            with_faults++;
        }
    }
    cell->faults_found = with_faults > 0 ? faults_found / with_faults : (double)NAN;
    cell->selected_seconds = rts_attempt_selected_seconds(attempt);
}

static gboolean run_cell(const Run *run, const Target *target, const RtsContender *contender, RtsAttempt *attempt,
                         RtsTrialCell cell, GError **error)
{
    g_autoptr(RtsTestSet) missed = contender->safe ? rts_test_set_new(run->record->pool_size) : NULL;
    g_autofree RtsFirstRevealing *firsts = contender->orders ? g_new(RtsFirstRevealing, cell.count) : NULL;
    cell.missed = missed;
    cell.firsts = firsts;
    cell.analysis_seconds = rts_attempt_seconds(attempt);
    cell.analysis_machine = rts_attempt_machine(attempt);
    for (guint i = 0; firsts != NULL && i < cell.count; i++)
        firsts[i] = rts_attempt_order(attempt, i);
    if (firsts == NULL)
        run_trials(target, attempt, &cell);
    return rts_trial_writer_add(run->writer, &cell, error);
}

static gboolean is_missing(const Run *run, const RtsVersion *version, const RtsSuiteSet *set,
                           const RtsContender *contender)
{
    g_autofree char *key = rts_cell_key(version->name, set->row.kind, contender->name, contender->orders);
    return g_hash_table_contains(run->pending, version->name) && !g_hash_table_contains(run->stored, key) &&
           !rts_contender_failed(contender);
}

/* `revealing` is room for the Target's. */
static gboolean run_set(const Run *run, guint version_index, guint set_index, RtsAttempt **attempts,
                        GPtrArray *revealing, GError **error)
{
    const RtsVersion *version = run->record->versions->pdata[version_index];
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
    const GPtrArray *contenders = run->work->contenders;
    for (guint i = 0; i < contenders->len; i++) {
        const RtsContender *contender = contenders->pdata[i];
        /* Ids follow from the position, so that rows come in the same order whichever thread is first. */
        const RtsTrialCell cell = {
            .id = run->last_id + 1 + ((gint64)version_index * run->sets->len + set_index) * contenders->len + i,
            .subject = run->work->name,
            .version = version->name,
            .kind = set->row.kind,
            .technique = contender->name,
            .suite_seconds = set->seconds,
            .trials = trials,
            .count = set->count,
            .crashed = run->record->profile->crashed,
        };
        if (!is_missing(run, version, set, contender))
            continue;
        if (attempts[i] == NULL)
            attempts[i] = rts_attempt_new(run->contest, i, version_index);
        rts_attempt_begin(attempts[i], set_index);
        if (!run_cell(run, &target, contender, attempts[i], cell, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean run_version(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Run *run = data;
    g_autofree RtsAttempt **attempts = g_new0(RtsAttempt *, run->work->contenders->len);
    g_autoptr(GPtrArray) revealing = g_ptr_array_new_with_free_func(g_free);
    gboolean done = TRUE;
    for (guint i = 0; done && i < run->sets->len; i++)
        done = run_set(run, index, i, attempts, revealing, error);
    for (guint i = 0; i < run->work->contenders->len; i++)
        g_clear_pointer(&attempts[i], rts_attempt_free);
    rts_progress_advance(run->progress, 1);
    return done;
}

gboolean rts_trials_run(sqlite3 *database, RtsTrialWriter *writer, const RtsSubjectWork *work, const RtsRecord *record,
                        GHashTable *pending, const GPtrArray *sets, RtsJobs jobs, GError **error)
{
    gint64 last_id = 0;
    g_autoptr(GHashTable) stored = rts_cells_list(database, work->name, &last_id, error);
    if (stored == NULL)
        return FALSE;
    g_autoptr(RtsProgress) progress = rts_progress_start(record->versions->len, "%s: trials", work->name);
    Run run = {work, record, sets, pending, stored, last_id, NULL, writer, progress};
    g_autofree gboolean *needed = g_new0(gboolean, work->contenders->len);
    for (guint i = 0; i < work->contenders->len; i++)
        for (guint j = 0; !needed[i] && j < record->versions->len * sets->len; j++)
            needed[i] = is_missing(&run, record->versions->pdata[j / sets->len], sets->pdata[j % sets->len],
                                   work->contenders->pdata[i]);
    g_autoptr(RtsContest) contest = rts_contest_new(work, record, sets, needed, jobs);
    run.contest = contest;
    return rts_parallel_for(jobs, record->versions->len, run_version, &run, error);
}
