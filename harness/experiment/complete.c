/* Bringing one subject up to date: load what lacks trials, store what was measured of it, and run those trials. */
#include <gsl/gsl_statistics_double.h>

#include "core/error.h"
#include "harness/experiment/trials.h"

/* A load may show stored rows to be outdated, whose versions the next round then loads. */
enum { MOST_ROUNDS = 4 };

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
    GError *error;
};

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
    /* The row without a version tells that the subject and its suites are stored. */
    g_autoptr(sqlite3_stmt) stored =
        rts_database_prepare(c->database, error,
                             "SELECT version FROM version_detail AS v WHERE subject = ?1 AND"
                             " (SELECT count(*) FROM cell WHERE subject = ?1 AND version = v.version) = ?2 * ?3"
                             " UNION ALL SELECT NULL FROM subject_detail"
                             " WHERE subject = ?1 AND (SELECT count(*) FROM suite_set WHERE subject = ?1) = ?2",
                             "suu", work->name, kind_count, g_strv_length(work->plan->techniques));
    c->is_complete = FALSE;
    while (stored != NULL && rts_database_next(stored)) {
        c->is_complete |= sqlite3_column_type(stored, 0) == SQLITE_NULL;
        g_hash_table_remove(c->pending, rts_database_text(stored, 0));
    }
    c->is_complete &= g_hash_table_size(c->pending) == 0;
    return stored != NULL && rts_database_done(stored, error);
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
            if (g_hash_table_contains(c->work->places, *fault))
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
            g_autofree char *part = g_strjoin(" ", c->work->name, name, NULL);
            g_hash_table_add(c->failed, name);
            if (g_hash_table_contains(c->pending, name) &&
                (!rts_database_run(c->database, error, "DELETE FROM version_detail WHERE subject = ? AND version = ?",
                                   "ss", c->work->name, name) ||
                 !rts_failure_add(c->database, part, failure != NULL ? failure->message : "it vanished", error)))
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
    if (record != NULL && record->pool_size > RTS_MOST_POOL_TESTS) {
        rts_fail(error, RTS_ERROR_INPUT, "an experiment takes pools of at most %d tests", RTS_MOST_POOL_TESTS);
        return NULL;
    }
    return g_steal_pointer(&record);
}

/* Runs the statement, whose last parameter is a test's number, for each test. */
static gboolean insert_tests(sqlite3_stmt *insert, const RtsTestSet *tests, GError **error)
{
    guint count = 0;
    g_autofree guint *members = rts_test_set_members(tests, &count);
    gboolean done = insert != NULL;
    for (guint i = 0; done && i < count; i++) {
        sqlite3_bind_int64(insert, sqlite3_bind_parameter_count(insert), members[i] + 1);
        done = rts_database_rerun(insert, error, "");
    }
    sqlite3_finalize(insert);
    return done;
}

static gboolean store_subject(const RtsCompletion *c, const RtsRecord *record, GError **error)
{
    const RtsOrigin *origin = &record->origin;
    const char *name = c->work->name;
    return rts_database_run(c->database, error, "DELETE FROM subject_detail WHERE subject = ? AND compiler != ?", "ss",
                            name, origin->compiler) &&
           rts_database_run(c->database, error,
                            "INSERT OR IGNORE INTO subject_detail"
                            " VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,printf('%016x', ?),printf('%016x', ?),?,?)",
                            "suluuuusssssslldd", name, c->work->place, (gint64)c->work->identity->base,
                            record->functions, record->lines, record->pool_size, record->groups->len, origin->note,
                            origin->rtslab, origin->compiler, origin->libclang, origin->flags, origin->machine,
                            (gint64)origin->sources, (gint64)origin->pool, record->profile_seconds,
                            gsl_stats_mean(record->test_seconds, 1, record->pool_size)) &&
           insert_tests(
               rts_database_prepare(c->database, error, "INSERT OR IGNORE INTO varying VALUES (?, ?)", "s", name),
               record->flaky, error);
}

/* A test that was ever seen to vary reveals nothing: not the versions just loaded, nor those stored before. */
static gboolean discount_varying(const RtsCompletion *c, const RtsRecord *record, GError **error)
{
    g_autoptr(sqlite3_stmt) varying = rts_database_prepare(
        c->database, error, "SELECT test - 1 FROM varying WHERE subject = ? AND test BETWEEN 1 AND ?", "su",
        c->work->name, record->pool_size);
    while (varying != NULL && rts_database_next(varying))
        for (guint i = 0; i < record->versions->len; i++)
            rts_test_set_remove(((RtsVersion *)record->versions->pdata[i])->revealing,
                                (guint)sqlite3_column_int(varying, 0));
    return varying != NULL && rts_database_done(varying, error) &&
           rts_database_run(c->database, error,
                            "DELETE FROM version_detail AS v WHERE subject = ? AND EXISTS (SELECT 1 FROM varying CROSS"
                            " JOIN revealing USING (subject, test) WHERE subject = v.subject AND version = v.version)",
                            "s", c->work->name);
}

static gboolean store_version(const RtsCompletion *c, const RtsRecord *record, const RtsVersion *version,
                              GError **error)
{
    const RtsSubjectWork *work = c->work;
    const guint revealing = rts_test_set_count(version->revealing);
    /* Trials that are added to a version must rest on the same measurement of it as those that it has. */
    if (!rts_database_run(
            c->database, error,
            "DELETE FROM version_detail WHERE subject = ? AND version = ? AND (revealing, machine) != (?, ?)", "ssus",
            work->name, version->name, revealing, record->origin.machine) ||
        !rts_database_run(c->database, error, "INSERT OR IGNORE INTO version_detail VALUES (?,?,?,?,?,?,?,?)",
                          "ssuluuus", work->name, version->name,
                          GPOINTER_TO_UINT(g_hash_table_lookup(work->places, version->name)) - 1,
                          (gint64)rts_work_version_identity(work, version->name), version->functions_modified,
                          version->lines_changed, revealing, record->origin.machine))
        return FALSE;
    if (sqlite3_changes(c->database) == 0)
        return TRUE;
    for (char **fault = version->faults; *fault != NULL; fault++)
        if (!rts_database_run(c->database, error, "INSERT OR IGNORE INTO fault VALUES (?,?,?,?)", "sssl", work->name,
                              version->name, *fault, (gint64)rts_work_version_identity(work, *fault)))
            return FALSE;
    return insert_tests(rts_database_prepare(c->database, error, "INSERT INTO revealing VALUES (?, ?, ?)", "ss",
                                             work->name, version->name),
                        version->revealing, error);
}

static gboolean store_round(RtsCompletion *c, RtsJobs jobs, GError **error)
{
    g_autoptr(RtsRecord) record = g_steal_pointer(&c->record);
    if (record == NULL) {
        g_propagate_error(error, g_steal_pointer(&c->error));
        return FALSE;
    }
    g_autoptr(GPtrArray) sets = note_failures(c, record, error) ? rts_suite_sets_make(c->work, record, error) : NULL;
    g_autoptr(RtsTrialWriter) writer = sets != NULL ? rts_trial_writer_new(c->database, error) : NULL;
    if (writer == NULL || !store_subject(c, record, error) || !discount_varying(c, record, error))
        return FALSE;
    for (guint i = 0; i < sets->len; i++)
        if (!rts_suite_set_store(c->database, c->work->name, sets->pdata[i], error))
            return FALSE;
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    for (guint i = 0; i < record->versions->len; i++) {
        RtsVersion *version = record->versions->pdata[i];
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
    for (guint round = 1; !c->is_complete; round++) {
        if (round == MOST_ROUNDS)
            return rts_fail(error, RTS_ERROR_INPUT, "its measurements differ each time that it is loaded");
        if (round > 1)
            rts_completion_load(c, jobs);
        if (!store_round(c, jobs, error) || !find_pending(c, error))
            return FALSE;
    }
    return TRUE;
}
