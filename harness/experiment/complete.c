/*
 * Bringing one subject up to date: load the versions that lack trials, store what was measured, and run those trials.
 * Storing may show earlier rows to be outdated, as when a test turns out to be flaky; their versions are loaded next.
 */
#include <math.h>

#include "core/error.h"
#include "harness/experiment/commits.h"
#include "harness/experiment/trials.h"
#include "harness/record/chain.h"
#include "harness/record/troubles.h"

enum { MOST_LOADS = 3 };

struct RtsCompletion {
    sqlite3 *database;
    const RtsSubjectWork *work;
    gboolean is_complete;
    GHashTable *pending; /* the names of the versions that lack trials */
    GHashTable *wanted;  /* those, and the single-fault versions that they are made of */
    GHashTable *failed;

    /* What the last load gave. */
    RtsRecord *record;
    RtsChain *start;     /* or, of a chain: opened at the shard's first commit, */
    RtsCommits *commits; /* and the results from the first pending one on */
    GPtrArray *failures;
    GError *error; /* what is wrong with the subject */
};

/* Deletes all rows of those whose programs failed, and notes why. *left counts the others. */
static gboolean drop_failed(const RtsCompletion *c, guint *left, GError **error)
{
    *left = 0;
    for (guint i = 0; i < c->work->contenders->len; i++) {
        const RtsContender *contender = c->work->contenders->pdata[i];
        if (!rts_contender_failed(contender))
            ++*left;
        else if (!rts_technique_leave_out(c->database, contender->name, contender->orders, contender->failure->message,
                                          error))
            return FALSE;
    }
    return TRUE;
}

gboolean rts_pool_size_check(guint size, GError **error)
{
    return size <= RTS_MOST_POOL_TESTS ||
           rts_fail(error, RTS_ERROR_INPUT, "its pool has %u tests, and an experiment takes at most %d", size,
                    RTS_MOST_POOL_TESTS);
}

static gboolean find_pending(RtsCompletion *c, GError **error)
{
    const RtsSubjectWork *work = c->work;
    guint kind_count = 0;
    for (guint i = 0; work->plan->kinds[i] != NULL; i++)
        kind_count += work->kinds[i] != 0;
    g_hash_table_remove_all(c->pending);
    for (guint i = work->first; i < work->end; i++)
        if (!g_hash_table_contains(c->failed, work->identity->names->pdata[i]))
            g_hash_table_add(c->pending, work->identity->names->pdata[i]);
    guint contenders = 0;
    const gboolean found =
        drop_failed(c, &contenders, error) &&
        rts_versions_find_pending(c->database, work->name, kind_count, contenders, c->pending, &c->is_complete, error);
    c->is_complete &= g_hash_table_size(c->pending) == 0;
    return found;
}

static gboolean is_wanted(const char *version, G_GNUC_UNUSED guint index, G_GNUC_UNUSED guint count, gpointer wanted)
{
    return g_hash_table_contains(wanted, version);
}

/* Returns whether that is more than was wanted before. */
static gboolean want_faults(const RtsCompletion *c, const RtsRecord *record)
{
    const guint before = g_hash_table_size(c->wanted);
    for (guint i = 0; i < record->versions->len; i++) {
        const RtsVersion *version = record->versions->pdata[i];
        for (char **fault = version->faults; *fault != NULL && g_hash_table_contains(c->pending, version->name);
             fault++)
            if (g_hash_table_contains(c->work->positions, *fault))
                g_hash_table_add(c->wanted, g_strdup(*fault));
    }
    return g_hash_table_size(c->wanted) > before;
}

static gboolean note_failures(const RtsCompletion *c, const RtsRecord *record, GError **error)
{
    const GPtrArray *names = c->work->identity->names, *failures = c->failures;
    for (guint i = 0, loaded = 0, failed = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        const RtsVersion *next = loaded < record->versions->len ? record->versions->pdata[loaded] : NULL;
        if (next != NULL && g_str_equal(next->name, name)) {
            loaded++;
        } else if (g_hash_table_contains(c->wanted, name)) {
            const GError *failure = failed < failures->len ? failures->pdata[failed++] : NULL;
            g_hash_table_add(c->failed, name);
            if (g_hash_table_contains(c->pending, name) &&
                !rts_selection_leave_out(c->database, c->work->name, name,
                                         failure != NULL ? failure->message : "it vanished", error))
                return FALSE;
        }
    }
    return TRUE;
}

static RtsProfileParts needed_parts(const RtsSubjectWork *work)
{
    RtsProfileParts parts = RTS_PROFILE_EDGES;
    for (guint i = 0; i < work->contenders->len; i++)
        parts |= ((const RtsContender *)work->contenders->pdata[i])->needs;
    return parts;
}

/* A commit that is measured again may be the parent of those after it, so all of them are taken. */
static void load_chain(RtsCompletion *c, RtsJobs jobs)
{
    const RtsSubjectWork *work = c->work;
    const RtsLoadOptions options = {.jobs = jobs, .parts = needed_parts(work)};
    guint first = work->first;
    while (first < work->end && !g_hash_table_contains(c->pending, work->identity->names->pdata[first]))
        first++;
    c->commits = rts_commits_run(work, first < work->end ? first : work->first, &options, &c->error);
    c->start = c->commits != NULL ? rts_chain_open(work->folder, work->first, &options, &c->error) : NULL;
}

static RtsRecord *load(const RtsCompletion *c, RtsJobs jobs, GError **error)
{
    g_ptr_array_set_size(c->failures, 0);
    const RtsLoadOptions options = {
        .jobs = jobs, .parts = needed_parts(c->work), .wants = is_wanted, .data = c->wanted, .failures = c->failures};
    g_hash_table_remove_all(c->wanted);
    for (guint i = c->work->first; i < c->work->end; i++)
        if (g_hash_table_contains(c->pending, c->work->identity->names->pdata[i]))
            g_hash_table_add(c->wanted, g_strdup(c->work->identity->names->pdata[i]));

    g_autoptr(RtsRecord) record = rts_record_load(c->work->folder, &options, error);
    if (record != NULL && want_faults(c, record)) {
        g_clear_pointer(&record, rts_record_free);
        g_ptr_array_set_size(c->failures, 0);
        record = rts_record_load(c->work->folder, &options, error);
    }
    return record != NULL && rts_pool_size_check(record->pool_size, error) ? g_steal_pointer(&record) : NULL;
}

static gboolean store_subject(const RtsCompletion *c, const RtsRecord *record, const GPtrArray *sets, GError **error)
{
    const RtsSubjectWork *work = c->work;
    const RtsWanted subject = rts_work_subject(work);
    gboolean done = rts_subject_store(c->database, &subject, record, work->identity->is_chain, error);
    g_autoptr(GArray) troubles = rts_troubles(record);
    for (guint i = 0; done && i < troubles->len; i++) {
        const RtsTrouble *trouble = &g_array_index(troubles, RtsTrouble, i);
        done = rts_trouble_store(c->database, work->name, trouble->what, trouble->consequence, trouble->tests, error);
    }
    for (guint i = 0; done && i < sets->len; i++)
        done = rts_suite_set_store(c->database, work->name, &((const RtsSuiteSet *)sets->pdata[i])->row, error);
    return done;
}

static gboolean store_version(const RtsCompletion *c, const RtsRecord *record, const RtsVersion *version,
                              GError **error)
{
    g_autofree RtsVersionRow *faults = g_new(RtsVersionRow, g_strv_length(version->faults));
    for (guint i = 0; version->faults[i] != NULL; i++)
        faults[i] = (RtsVersionRow){rts_version_find(record, version->faults[i]),
                                    .wanted = rts_work_version(c->work, version->faults[i])};
    return rts_version_store(c->database, record->origin.machine,
                             &(RtsVersionRow){version, .wanted = rts_work_version(c->work, version->name)}, faults,
                             error);
}

static gboolean store_chain(RtsCompletion *c, GError **error)
{
    g_autoptr(RtsChain) start = g_steal_pointer(&c->start);
    g_autoptr(GPtrArray) sets = start != NULL ? rts_suite_sets_make(c->work, rts_chain_record(start), &c->error) : NULL;
    if (sets == NULL)
        return TRUE;
    RtsSuiteSetRow *row = &((RtsSuiteSet *)sets->pdata[0])->row;
    row->content = 0; /* each commit has its own suite */
    row->predicted_size = NAN;
    g_autoptr(RtsTrialWriter) writer = rts_trial_writer_new(c->database, error);
    const gboolean stored = writer != NULL && store_subject(c, rts_chain_record(start), sets, error) &&
                            rts_commits_store(c->commits, c->database, writer, error) &&
                            rts_trial_writer_commit(writer, error);
    g_clear_pointer(&c->commits, rts_commits_free);
    return stored;
}

/* Stores what was loaded, unless c->error is or gets set. */
static gboolean store_load(RtsCompletion *c, RtsJobs jobs, GError **error)
{
    g_autoptr(RtsRecord) record = g_steal_pointer(&c->record);
    g_autoptr(GPtrArray) sets = record != NULL ? rts_suite_sets_make(c->work, record, &c->error) : NULL;
    if (sets == NULL)
        return TRUE;
    g_autoptr(RtsTrialWriter) writer = rts_trial_writer_new(c->database, error);
    if (writer == NULL || !note_failures(c, record, error) || !store_subject(c, record, sets, error))
        return FALSE;
    for (guint i = 0; i < record->versions->len; i++) {
        RtsVersion *version = record->versions->pdata[i];
        rts_version_leave_out_flaky(version, record->flaky);
        if (g_hash_table_contains(c->pending, version->name) && !store_version(c, record, version, error))
            return FALSE;
    }
    return rts_trials_run(c->database, writer, c->work, record, c->pending, sets, jobs, error) &&
           rts_trial_writer_commit(writer, error);
}

RtsCompletion *rts_completion_new(sqlite3 *database, const RtsSubjectWork *work, GError **error)
{
    RtsCompletion *c = g_new(RtsCompletion, 1);
    *c = (RtsCompletion){database,
                         work,
                         .pending = g_hash_table_new(g_str_hash, g_str_equal),
                         .wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .failed = g_hash_table_new(g_str_hash, g_str_equal),
                         .failures = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free)};
    if (!find_pending(c, error))
        g_clear_pointer(&c, rts_completion_free);
    return c;
}

void rts_completion_free(RtsCompletion *c)
{
    g_hash_table_unref(c->pending);
    g_hash_table_unref(c->wanted);
    g_hash_table_unref(c->failed);
    g_clear_pointer(&c->record, rts_record_free);
    g_clear_pointer(&c->start, rts_chain_close);
    g_clear_pointer(&c->commits, rts_commits_free);
    g_ptr_array_unref(c->failures);
    g_clear_error(&c->error);
    g_free(c);
}

void rts_completion_load(RtsCompletion *c, RtsJobs jobs)
{
    if (!c->is_complete && c->work->identity->is_chain)
        load_chain(c, jobs);
    else if (!c->is_complete)
        c->record = load(c, jobs, &c->error);
}

gboolean rts_completion_store(RtsCompletion *c, RtsJobs jobs, GError **error)
{
    for (guint loads = 1; !c->is_complete && c->error == NULL; loads++) {
        const gboolean stored = c->work->identity->is_chain ? store_chain(c, error) : store_load(c, jobs, error);
        if (!stored || !find_pending(c, error))
            return FALSE;
        if (c->error == NULL && !c->is_complete && loads == MOST_LOADS)
            rts_fail(&c->error, RTS_ERROR_INPUT, "its measurements differ each time that it is loaded");
        if (c->error == NULL)
            rts_completion_load(c, jobs);
    }
    return c->error == NULL || rts_selection_leave_out(c->database, c->work->name, NULL, c->error->message, error);
}
