/*
 * Bringing one subject up to date: load the versions that lack trials, store what was measured, and run those trials.
 * Storing may show earlier rows to be outdated, as when a test turns out to be flaky; their versions are loaded next.
 */
#include "core/error.h"
#include "harness/experiment/trials.h"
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
    GPtrArray *failures;
    GError *error; /* what is wrong with the subject */
};

RtsWanted rts_work_version(const RtsSubjectWork *work, const char *name)
{
    const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(work->positions, name));
    return (RtsWanted){"version", work->name, name, number - 1,
                       number > 0 ? g_array_index(work->identity->identities, RtsHash, number - 1) : 0};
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
    const gboolean found = rts_versions_find_pending(
        c->database, work->name, kind_count, g_strv_length(work->plan->techniques), c->pending, &c->is_complete, error);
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

static RtsRecord *load(const RtsCompletion *c, RtsJobs jobs, GError **error)
{
    g_ptr_array_set_size(c->failures, 0);
    RtsLoadOptions options = {
        .jobs = jobs, .parts = RTS_PROFILE_EDGES, .wants = is_wanted, .data = c->wanted, .failures = c->failures};
    for (char **technique = c->work->plan->techniques; *technique != NULL; technique++)
        options.parts |= rts_technique_find(*technique, NULL)->needs;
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
    gboolean done = rts_subject_store(
        c->database, &(RtsWanted){"subject", work->name, "", work->position, work->identity->base}, record, error);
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
                                    rts_work_version(c->work, version->faults[i])};
    return rts_version_store(c->database, record, &(RtsVersionRow){version, rts_work_version(c->work, version->name)},
                             faults, error);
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
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    for (guint i = 0; i < record->versions->len; i++) {
        RtsVersion *version = record->versions->pdata[i];
        rts_version_leave_out_flaky(version, record->flaky);
        if (!g_hash_table_contains(c->pending, version->name))
            continue;
        g_ptr_array_add(versions, version);
        if (!store_version(c, record, version, error))
            return FALSE;
    }
    return rts_trials_run(c->database, writer, c->work, record, versions, sets, jobs, error) &&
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
    g_ptr_array_unref(c->failures);
    g_clear_error(&c->error);
    g_free(c);
}

void rts_completion_load(RtsCompletion *c, RtsJobs jobs)
{
    if (!c->is_complete)
        c->record = load(c, jobs, &c->error);
}

gboolean rts_completion_store(RtsCompletion *c, RtsJobs jobs, GError **error)
{
    for (guint loads = 1; !c->is_complete && c->error == NULL; loads++) {
        if (!store_load(c, jobs, error) || !find_pending(c, error))
            return FALSE;
        if (c->error == NULL && !c->is_complete && loads == MOST_LOADS)
            rts_fail(&c->error, RTS_ERROR_INPUT, "its measurements differ each time that it is loaded");
        if (c->error == NULL)
            rts_completion_load(c, jobs);
    }
    return c->error == NULL || rts_selection_leave_out(c->database, c->work->name, NULL, c->error->message, error);
}
