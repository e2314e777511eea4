/*
 * A contender selects from those tests of the parent that the commit still has. Its trial counts the commit's own
 * suite, in which the new and changed tests are always selected, and come first in an order.
 */
#include "harness/experiment/commits.h"

#include <math.h>

#include "core/profile.h"
#include "harness/record/chain.h"
#include "suites/generator.h"
#include "techniques/findings.h"

typedef struct {
    RtsTrialCell cell; /* without an id; of no technique if its contender failed */
    RtsTrial trial;
    RtsFirstRevealing first;
} Result;

typedef struct {
    RtsVersion *version; /* with no more than results hold; or only its failure */
    GPtrArray *revealing_names;
    RtsCommitRow row;
    RtsTestSet *crashed;
    GArray *results; /* Result, by contender */
} Commit;

struct RtsCommits {
    const RtsSubjectWork *work;
    char *machine;
    GArray *commits; /* Commit */
};

static void result_clear(gpointer result)
{
    g_free(((Result *)result)->cell.missed);
}

static void commit_clear(gpointer data)
{
    Commit *commit = data;
    rts_version_free(commit->version);
    g_clear_pointer(&commit->revealing_names, g_ptr_array_unref);
    g_clear_pointer(&commit->results, g_array_unref);
    g_free(commit->crashed);
}

void rts_commits_free(RtsCommits *commits)
{
    g_array_unref(commits->commits);
    g_free(commits->machine);
    g_free(commits);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsCommits, rts_commits_free)

static RtsTestSet *surviving_tests(const RtsRecord *parent, const RtsVersion *version)
{
    g_autofree guint *counterparts = rts_version_counterparts(parent, version);
    RtsTestSet *tests = rts_test_set_new(parent->pool_size);
    for (guint i = 0; i < version->as_base->pool_size; i++)
        if (counterparts[i] < parent->pool_size)
            rts_test_set_add(tests, counterparts[i]);
    return tests;
}

/* Returns their time, and counts them if asked to. */
static double own_seconds(const RtsRecord *parent, const RtsVersion *version, const RtsTestSet *selected, guint *count)
{
    g_autoptr(RtsTestSet) own = rts_version_own_tests(parent, version, selected, NULL);
    if (count != NULL)
        *count = rts_test_set_count(own);
    return rts_tests_sum(own, version->as_base->test_seconds);
}

static RtsCommitRow describe(const RtsRecord *parent, const RtsVersion *version, const RtsTestSet *suite)
{
    const RtsRecord *own = version->as_base;
    const RtsChange change = {parent->base, version->program, parent->profile, parent->pool_size};
    g_autoptr(GPtrArray) units = rts_changed_ambients(&change, RTS_AMBIENT_UNIT);
    g_autoptr(RtsFindings) safe = rts_technique_analyse("safe", &change);
    g_autoptr(RtsTestSet) none = rts_test_set_new(parent->pool_size);
    RtsCommitRow row = {.tests = own->pool_size,
                        .changes_code = version->functions_modified > 0 || units->len > 0,
                        .build_seconds = version->build_seconds,
                        .test_seconds = own_seconds(parent, version, suite, NULL),
                        .traced_seconds = own_seconds(parent, version, safe->tests, NULL),
                        .profile_seconds = own->profile_seconds,
                        .facts_seconds = own->facts_seconds};
    own_seconds(parent, version, none, &row.new_tests);
    return row;
}

/* The parent's tests that are selected in any case, since the commit changed their command or properties. */
static void add_changed_tests(const RtsRecord *parent, const RtsVersion *version, RtsTestSet *selected)
{
    g_autofree guint *counterparts = rts_version_counterparts(parent, version);
    g_autoptr(RtsTestSet) own = rts_version_own_tests(parent, version, selected, NULL);
    for (guint i = rts_test_set_next(own, 0); i < own->pool_size; i = rts_test_set_next(own, i + 1))
        if (counterparts[i] < parent->pool_size)
            rts_test_set_add(selected, counterparts[i]);
}

static Result judge(const RtsRecord *parent, const Commit *commit, const RtsSuite *suite, const RtsContender *contender,
                    RtsAttempt *attempt)
{
    const RtsVersion *version = parent->versions->pdata[0];
    rts_attempt_begin(attempt, 0);
    Result result = {
        .cell = {.technique = contender->name,
                 .analysis_seconds = rts_attempt_seconds(attempt),
                 .analysis_machine = rts_attempt_machine(attempt),
                 .suite_seconds = commit->row.test_seconds,
                 .faults_found = NAN,
                 .count = 1},
        .trial = {.suite_size = commit->row.tests, .suite_revealing = rts_test_set_count(version->revealing)}};
    if (contender->orders) {
        result.first = rts_attempt_order(attempt, 0);
        result.first.position += result.first.position > 0 ? commit->row.tests - suite->size : 0;
        return result;
    }
    g_autoptr(RtsTestSet) selected = rts_test_set_copy(rts_attempt_select(attempt, 0, &result.trial.selected));
    add_changed_tests(parent, version, selected);
    result.cell.selected_seconds = own_seconds(parent, version, selected, &result.trial.selected);
    result.trial.selected_revealing = rts_test_set_count_common(selected, version->revealing);
    if (contender->safe && result.trial.selected_revealing < result.trial.suite_revealing) {
        result.cell.missed = rts_test_set_copy(version->revealing);
        rts_test_set_remove_all(result.cell.missed, selected);
    }
    return result;
}

static void keep_verdicts(Commit *commit, const RtsRecord *parent, const RtsVersion *version)
{
    RtsVersion *kept = commit->version;
    kept->origin = rts_version_origin_copy(&version->origin);
    kept->parent = g_strdup(version->parent);
    kept->functions_modified = version->functions_modified;
    kept->lines_changed = version->lines_changed;
    kept->dependencies = version->dependencies != NULL ? g_bytes_ref(version->dependencies) : NULL;
    kept->revealing = rts_test_set_copy(version->revealing);
    g_byte_array_append(kept->symptoms, version->symptoms->data, version->symptoms->len);
    commit->crashed = rts_test_set_copy(parent->profile->crashed);
    commit->revealing_names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = rts_test_set_next(kept->revealing, 0); i < parent->pool_size;
         i = rts_test_set_next(kept->revealing, i + 1))
        g_ptr_array_add(commit->revealing_names, g_strdup(parent->test_names->pdata[i]));
}

static Commit run_commit(const RtsSubjectWork *work, const RtsRecord *parent, RtsJobs jobs)
{
    const RtsVersion *version = parent->versions->pdata[0];
    Commit commit = {.version = rts_version_new(version->name)};
    if (version->failure != NULL || version->as_base->pool_size == 0 ||
        version->as_base->pool_size > RTS_MOST_POOL_TESTS) {
        commit.version->failure =
            g_strdup(version->failure != NULL ? version->failure : "it has no tests, or too many");
        return commit;
    }
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func(g_free),
                         sets = g_ptr_array_new_with_free_func(rts_suite_set_free);
    g_ptr_array_add(suites, surviving_tests(parent, version));
    g_ptr_array_add(sets, rts_suite_set_new(parent, RTS_POOL_KIND, suites));
    keep_verdicts(&commit, parent, version);
    commit.row = describe(parent, version, suites->pdata[0]);
    commit.results = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Result)), work->contenders->len);
    g_array_set_clear_func(commit.results, result_clear);

    /* Under its own name, each commit draws its own random numbers. */
    g_autofree char *name = g_strjoin(" ", work->name, version->name, NULL);
    RtsSubjectWork step = *work;
    step.name = name;
    g_autoptr(RtsContest) contest = rts_contest_new(&step, parent, sets, NULL, jobs);
    for (guint i = 0; i < work->contenders->len; i++) {
        const RtsContender *contender = work->contenders->pdata[i];
        g_autoptr(RtsAttempt) attempt = rts_contender_failed(contender) ? NULL : rts_attempt_new(contest, i, 0);
        if (attempt != NULL)
            g_array_index(commit.results, Result, i) =
                judge(parent, &commit, ((const RtsSuiteSet *)sets->pdata[0])->suites, contender, attempt);
    }
    return commit;
}

RtsCommits *rts_commits_run(const RtsSubjectWork *work, guint first, const RtsLoadOptions *options, GError **error)
{
    g_autoptr(RtsCommits) commits = g_new(RtsCommits, 1);
    *commits = (RtsCommits){work, NULL, g_array_new(FALSE, FALSE, sizeof(Commit))};
    g_array_set_clear_func(commits->commits, commit_clear);
    g_autoptr(RtsChain) chain = rts_chain_open(work->folder, first, options, error);
    if (chain == NULL)
        return NULL;
    commits->machine = g_strdup(rts_chain_record(chain)->origin.machine);
    for (guint i = first; i < work->end; i++) {
        if (!rts_chain_step(chain, error))
            return NULL;
        if (rts_chain_commit(chain) == NULL)
            break;
        const Commit commit = run_commit(work, rts_chain_record(chain), options->jobs);
        g_array_append_val(commits->commits, commit);
    }
    return g_steal_pointer(&commits);
}

static gboolean store_commit(const RtsCommits *commits, const Commit *commit, sqlite3 *database, GError **error)
{
    const RtsSubjectWork *work = commits->work;
    const RtsVersionRow row = {commit->version, rts_work_version(work, commit->version->name), &commit->row,
                               commit->revealing_names};
    return commit->version->failure != NULL
               ? rts_unbuilt_store(database, &row, !rts_subject_is_stored(work->folder), error)
               : rts_version_store(database, commits->machine, &row, NULL, error);
}

gboolean rts_commits_store(const RtsCommits *commits, sqlite3 *database, RtsTrialWriter *writer, GError **error)
{
    const RtsSubjectWork *work = commits->work;
    for (guint i = 0; i < commits->commits->len; i++)
        if (!store_commit(commits, &g_array_index(commits->commits, Commit, i), database, error))
            return FALSE;
    gint64 id = 0;
    g_autoptr(GHashTable) stored = rts_cells_list(database, work->name, &id, error);
    for (guint i = 0; stored != NULL && i < commits->commits->len * work->contenders->len; i++) {
        const Commit *commit = &g_array_index(commits->commits, Commit, i / work->contenders->len);
        const RtsContender *contender = work->contenders->pdata[i % work->contenders->len];
        g_autofree char *key = rts_cell_key(commit->version->name, RTS_POOL_KIND, contender->name, contender->orders);
        if (commit->results == NULL || rts_contender_failed(contender) || g_hash_table_contains(stored, key))
            continue;
        Result result = g_array_index(commit->results, Result, i % work->contenders->len);
        result.cell.id = ++id;
        result.cell.subject = work->name;
        result.cell.version = commit->version->name;
        result.cell.kind = RTS_POOL_KIND;
        result.cell.trials = &result.trial;
        result.cell.firsts = contender->orders ? &result.first : NULL;
        result.cell.crashed = commit->crashed;
        if (!rts_trial_writer_add(writer, &result.cell, error))
            return FALSE;
    }
    return stored != NULL;
}
