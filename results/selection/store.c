#include "results/selection/store.h"

#include <gsl/gsl_statistics_double.h>

#include "core/embed.h"
#include "core/error.h"
#include "results/selection/analyses.h"
#include "results/store.h"

RTS_EMBED(rts_prune_sql, "results/selection/prune.sql");
RTS_EMBED(rts_merge_sql, "results/selection/merge.sql");

static void call_holds(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments)
{
    const void *bytes = sqlite3_value_blob(arguments[0]);
    g_autoptr(GBytes) seen = g_bytes_new(bytes, (gsize)sqlite3_value_bytes(arguments[0]));
    sqlite3_result_int(context, ((RtsHolds)sqlite3_user_data(context))(seen));
}

static void register_holds(sqlite3 *database, RtsHolds holds)
{
    sqlite3_create_function(database, "holds", 1, SQLITE_UTF8, (gpointer)holds, call_holds, NULL, NULL);
}

gboolean rts_selection_holds(sqlite3 *database, RtsHolds holds)
{
    register_holds(database, holds);
    return !rts_results_have(
        database, "SELECT 1 FROM unbuilt WHERE retried UNION ALL SELECT 1 FROM dependency WHERE NOT holds(seen)");
}

gboolean rts_selection_prune(sqlite3 *database, const GArray *wanted, RtsHolds holds, RtsHash build, GError **error)
{
    register_holds(database, holds);
    gboolean done = rts_database_execute(database,
                                         "BEGIN; CREATE TEMP TABLE wanted(type TEXT, subject TEXT, name TEXT,"
                                         " position INTEGER, identity INTEGER, PRIMARY KEY (type, subject, name))",
                                         error);
    g_autoptr(sqlite3_stmt) insert = NULL;
    for (guint i = 0; done && i < wanted->len; i++) {
        const RtsWanted *one = &g_array_index(wanted, RtsWanted, i);
        done = rts_database_add(database, &insert, "wanted",
                                RTS_ROW(RTS_TEXT("type", one->type), RTS_TEXT("subject", one->subject),
                                        RTS_TEXT("name", one->name), RTS_INTEGER("position", one->position),
                                        RTS_INTEGER("identity", one->identity)),
                                error);
    }
    /* Someone who edits a technique and rebuilds must not be given its old trials. */
    g_autofree char *ours = g_strdup_printf("%016" G_GINT64_MODIFIER "x", build);
    const char *forget = rts_setting_is(database, "build", ours)
                             ? ""
                             : "DELETE FROM trial_block; DELETE FROM subject_detail; DELETE FROM technique; "
                               "DELETE FROM ordering_detail";
    return done && rts_analyses_clear(database, error) && rts_database_execute(database, forget, error) &&
           rts_setting_put(database, "build", ours, error) && rts_database_execute(database, rts_prune_sql, error) &&
           rts_database_execute(database, "COMMIT", error);
}

gboolean rts_technique_store(sqlite3 *database, const RtsTechniqueRow *technique, GError **error)
{
    const RtsValue position = RTS_INTEGER("position", technique->position),
                   identity = RTS_INTEGER("identity", technique->identity),
                   summary = RTS_TEXT("summary", technique->summary),
                   clairvoyant = RTS_INTEGER("clairvoyant", technique->clairvoyant);
    if (technique->orders)
        return rts_database_add(
            database, NULL, "ordering_detail",
            RTS_ROW(RTS_TEXT("ordering", technique->name), position, identity, summary, clairvoyant), error);
    const int profiles = technique->needs == 0 ? 0 : technique->needs == RTS_PROFILE_EDGES ? 1 : 2;
    const RtsValue *row = RTS_ROW(RTS_TEXT("technique", technique->name), position, identity, summary, clairvoyant,
                                  RTS_INTEGER("analyses", technique->analyses), RTS_INTEGER("safe", technique->safe),
                                  RTS_INTEGER("minimizes", technique->minimizes),
                                  RTS_INTEGER("by_chance", technique->by_chance), RTS_INTEGER("profiles", profiles));
    return rts_database_add(database, NULL, "technique", row, error);
}

gboolean rts_technique_leave_out(sqlite3 *database, const char *name, gboolean orders, const char *message,
                                 GError **error)
{
    g_autofree char *part = g_strconcat(orders ? "the ordering " : "the technique ", name, NULL);
    const char *sql =
        orders ? "DELETE FROM ordering_detail WHERE ordering = ?" : "DELETE FROM technique WHERE technique = ?";
    return rts_database_run(database, error, sql, "s", name) && rts_failure_add(database, part, message, error);
}

gboolean rts_versions_find_pending(sqlite3 *database, const char *subject, guint kinds, guint contenders,
                                   GHashTable *pending, gboolean *has_suites, GError **error)
{
    g_autoptr(sqlite3_stmt) stored =
        rts_database_prepare(database, error,
                             "SELECT version FROM version_detail AS v WHERE subject = ?1 AND"
                             " (SELECT count(*) FROM cell WHERE subject = ?1 AND version = v.version) +"
                             " (SELECT count(*) FROM order_cell WHERE subject = ?1 AND version = v.version) = ?2 * ?3"
                             " UNION ALL SELECT version FROM unbuilt WHERE subject = ?1"
                             " UNION ALL SELECT NULL FROM subject_detail"
                             " WHERE subject = ?1 AND (SELECT count(*) FROM suite_set WHERE subject = ?1) = ?2",
                             "suu", subject, kinds, contenders);
    *has_suites = FALSE;
    while (stored != NULL && rts_database_next(stored)) {
        *has_suites |= sqlite3_column_type(stored, 0) == SQLITE_NULL;
        g_hash_table_remove(pending, rts_database_text(stored, 0));
    }
    return stored != NULL && rts_database_done(stored, error);
}

static gboolean store_dependencies(sqlite3 *database, const char *subject, const char *version, GBytes *seen,
                                   GError **error)
{
    return seen == NULL ||
           rts_database_add(database, NULL, "dependency",
                            RTS_ROW(RTS_TEXT("subject", subject), RTS_TEXT("version", version),
                                    RTS_BLOB("seen", g_bytes_get_data(seen, NULL), g_bytes_get_size(seen))),
                            error);
}

/* A chain keeps track of flaky tests itself, as their numbers change from commit to commit. */
static gboolean store_tests(sqlite3 *database, const char *subject, const RtsRecord *record, gboolean is_chain,
                            GError **error)
{
    g_autoptr(sqlite3_stmt) tests = NULL, flaky = NULL;
    gboolean done = TRUE;
    for (guint test = 0; done && test < record->pool_size; test++) {
        const RtsValue of = RTS_TEXT("subject", subject), number = RTS_INTEGER("test", test + 1);
        done = rts_database_add(database, &tests, "test",
                                RTS_ROW(of, number, RTS_TEXT("name", record->test_names->pdata[test]),
                                        RTS_REAL("seconds", record->test_seconds[test])),
                                error) &&
               (is_chain || !rts_test_set_contains(record->flaky, test) ||
                rts_database_add(database, &flaky, "flaky", RTS_ROW(of, number), error));
    }
    return done;
}

gboolean rts_trouble_store(sqlite3 *database, const char *subject, const char *trouble, const char *consequence,
                           const RtsTestSet *tests, GError **error)
{
    g_autoptr(sqlite3_stmt) insert = NULL;
    gboolean done = TRUE;
    for (guint test = rts_test_set_next(tests, 0); done && test < tests->pool_size;
         test = rts_test_set_next(tests, test + 1))
        done = rts_database_add(database, &insert, "trouble",
                                RTS_ROW(RTS_TEXT("subject", subject), RTS_TEXT("trouble", trouble),
                                        RTS_INTEGER("test", test + 1), RTS_TEXT("consequence", consequence)),
                                error);
    return done;
}

/* A test that was ever seen to be flaky reveals nothing: not the versions just loaded, nor those stored before. */
static gboolean share_flaky(sqlite3 *database, const char *subject, RtsTestSet *flaky, GError **error)
{
    g_autoptr(sqlite3_stmt) stored =
        rts_database_prepare(database, error, "SELECT test - 1 FROM flaky WHERE subject = ? AND test BETWEEN 1 AND ?",
                             "su", subject, flaky->pool_size);
    while (stored != NULL && rts_database_next(stored))
        rts_test_set_add(flaky, (guint)sqlite3_column_int(stored, 0));
    return stored != NULL && rts_database_done(stored, error) &&
           rts_database_run(database, error,
                            "DELETE FROM version_detail AS v WHERE subject = ? AND EXISTS (SELECT 1 FROM flaky CROSS"
                            " JOIN revealing USING (subject, test) WHERE subject = v.subject AND version = v.version)",
                            "s", subject);
}

gboolean rts_subject_store(sqlite3 *database, const RtsWanted *subject, const RtsRecord *record, gboolean is_chain,
                           GError **error)
{
    const RtsOrigin *origin = &record->origin;
    const char *name = subject->subject;
    g_autofree char *sources = g_strdup_printf("%016" G_GINT64_MODIFIER "x", origin->sources);
    g_autofree char *pool = g_strdup_printf("%016" G_GINT64_MODIFIER "x", origin->pool);
    const RtsValue *row = RTS_ROW(
        RTS_TEXT("subject", name), RTS_INTEGER("position", subject->position),
        RTS_INTEGER("identity", subject->identity), RTS_INTEGER("functions", record->functions),
        RTS_INTEGER("lines", record->lines), RTS_INTEGER("pool_size", record->pool_size),
        RTS_INTEGER("groups", record->groups->len), RTS_TEXT("note", origin->note), RTS_TEXT("rtslab", origin->rtslab),
        RTS_TEXT("compiler", origin->compiler), RTS_TEXT("libclang", origin->libclang),
        RTS_TEXT("flags", origin->flags), RTS_TEXT("machine", origin->machine), RTS_TEXT("sources_hash", sources),
        RTS_TEXT("pool_hash", pool), RTS_REAL("profile_seconds", record->profile_seconds),
        RTS_REAL("facts_seconds", record->facts_seconds), RTS_INTEGER("is_chain", is_chain),
        RTS_REAL("test_seconds", gsl_stats_mean(record->test_seconds, 1, record->pool_size)));
    return rts_database_run(database, error,
                            "DELETE FROM subject_detail WHERE subject = ? AND (compiler, pool_size) != (?, ?)", "ssu",
                            name, origin->compiler, record->pool_size) &&
           rts_database_add(database, NULL, "subject_detail", row, error) &&
           store_dependencies(database, name, "", record->dependencies, error) &&
           store_tests(database, name, record, is_chain, error) && share_flaky(database, name, record->flaky, error);
}

static gboolean store_revealing(sqlite3 *database, const RtsVersionRow *row, GError **error)
{
    const RtsVersion *version = row->measured;
    g_autoptr(sqlite3_stmt) insert = NULL;
    guint count = 0;
    g_autofree guint *tests = rts_test_set_members(version->revealing, &count);
    gboolean done = TRUE;
    for (guint i = 0; done && i < count; i++) {
        const char *outcome = i < version->symptoms->len ? rts_symptom_name(version->symptoms->data[i]) : NULL;
        done = rts_database_add(
            database, &insert, "revealing",
            RTS_ROW(RTS_TEXT("subject", row->wanted.subject), RTS_TEXT("version", version->name),
                    RTS_INTEGER("test", tests[i] + 1), RTS_TEXT("outcome", outcome),
                    RTS_INTEGER("by_steps", outcome != NULL && rts_symptom_is_by_steps(version->symptoms->data[i])),
                    RTS_TEXT("name", row->commit != NULL ? row->revealing_names->pdata[i] : NULL)),
            error);
    }
    return done;
}

static gboolean store_commit(sqlite3 *database, const RtsVersionRow *version, GError **error)
{
    const RtsCommitRow *commit = version->commit;
    const RtsValue *row =
        RTS_ROW(RTS_TEXT("subject", version->wanted.subject), RTS_TEXT("version", version->wanted.name),
                RTS_INTEGER("tests", commit->tests), RTS_INTEGER("new_tests", commit->new_tests),
                RTS_INTEGER("changes_code", commit->changes_code), RTS_REAL("build_seconds", commit->build_seconds),
                RTS_REAL("test_seconds", commit->test_seconds), RTS_REAL("traced_seconds", commit->traced_seconds),
                RTS_REAL("profile_seconds", commit->profile_seconds), RTS_REAL("facts_seconds", commit->facts_seconds));
    return rts_database_add(database, NULL, "commit_detail", row, error);
}

static gboolean delete_version(sqlite3 *database, const char *subject, const char *version, GError **error)
{
    return rts_database_run(database, error, "DELETE FROM version_detail WHERE subject = ? AND version = ?", "ss",
                            subject, version);
}

gboolean rts_unbuilt_store(sqlite3 *database, const RtsVersionRow *commit, gboolean retried, GError **error)
{
    const RtsWanted *wanted = &commit->wanted;
    const RtsValue *row = RTS_ROW(RTS_TEXT("subject", wanted->subject), RTS_TEXT("version", wanted->name),
                                  RTS_INTEGER("position", wanted->position),
                                  RTS_TEXT("message", commit->measured->failure), RTS_INTEGER("retried", retried));
    return delete_version(database, wanted->subject, wanted->name, error) &&
           rts_database_insert(database, "unbuilt", row, error);
}

gboolean rts_version_store(sqlite3 *database, const char *machine, const RtsVersionRow *version,
                           const RtsVersionRow *faults, GError **error)
{
    const RtsVersion *measured = version->measured;
    const RtsVersionOrigin *origin = &measured->origin;
    const char *subject = version->wanted.subject, *name = measured->name;
    const guint revealing = rts_test_set_count(measured->revealing);
    const RtsValue *row = RTS_ROW(
        RTS_TEXT("subject", subject), RTS_TEXT("version", name), RTS_INTEGER("position", version->wanted.position),
        RTS_INTEGER("identity", version->wanted.identity),
        RTS_INTEGER("functions_modified", measured->functions_modified),
        RTS_INTEGER("lines_changed", measured->lines_changed), RTS_INTEGER("revealing", revealing),
        RTS_TEXT("machine", machine), RTS_TEXT("parent", measured->parent), RTS_TEXT("origin", origin->kind),
        RTS_TEXT("operator", origin->mutation_operator), RTS_TEXT("file", origin->file),
        measured->skipped != NULL ? RTS_INTEGER("skipped", rts_test_set_count(measured->skipped)) : RTS_NULL("skipped"),
        origin->line > 0 ? RTS_INTEGER("line", origin->line) : RTS_NULL("line"));
    /* Trials that are added to a version must rest on the same measurement of it as those that it has. */
    if (!rts_database_run(database, error,
                          "DELETE FROM version_detail WHERE subject = ? AND version = ? AND "
                          "(revealing, machine, parent) IS NOT (?, ?, ?)",
                          "ssuss", subject, name, revealing, machine, measured->parent) ||
        !rts_database_add(database, NULL, "version_detail", row, error))
        return FALSE;
    gboolean done =
        sqlite3_changes(database) == 0 || (store_revealing(database, version, error) &&
                                           (version->commit == NULL || store_commit(database, version, error)));
    for (guint i = 0; done && measured->faults[i] != NULL; i++)
        done = rts_database_add(database, NULL, "fault",
                                RTS_ROW(RTS_TEXT("subject", subject), RTS_TEXT("version", name),
                                        RTS_TEXT("fault", measured->faults[i]),
                                        RTS_INTEGER("identity", faults[i].wanted.identity)),
                                error) &&
               (faults[i].measured == NULL ||
                store_dependencies(database, subject, name, faults[i].measured->dependencies, error));
    return done && store_dependencies(database, subject, name, measured->dependencies, error);
}

gboolean rts_selection_leave_out(sqlite3 *database, const char *subject, const char *version, const char *message,
                                 GError **error)
{
    g_autofree char *part = g_strjoin(" ", subject, version, NULL);
    const gboolean deleted =
        version != NULL
            ? delete_version(database, subject, version, error)
            : rts_database_run(database, error, "DELETE FROM subject_detail WHERE subject = ?", "s", subject);
    return deleted && rts_failure_add(database, part, message, error);
}

gboolean rts_suite_set_store(sqlite3 *database, const char *subject, const RtsSuiteSetRow *set, GError **error)
{
    const RtsValue *row =
        RTS_ROW(RTS_TEXT("subject", subject), RTS_TEXT("suite_kind", set->kind), RTS_INTEGER("identity", set->identity),
                RTS_INTEGER("content", set->content), RTS_INTEGER("given", set->given),
                RTS_INTEGER("suites", set->tests->len), RTS_REAL("predicted_size", set->predicted_size));
    gboolean done =
        rts_database_run(database, error, "DELETE FROM suite_set WHERE subject = ? AND suite_kind = ? AND content != ?",
                         "ssl", subject, set->kind, (gint64)set->content) &&
        rts_database_add(database, NULL, "suite_set", row, error);
    const guint count = sqlite3_changes(database) > 0 ? set->tests->len : 0;
    g_autoptr(sqlite3_stmt) insert = NULL;
    for (guint i = 0; done && i < count; i++) {
        const RtsTestSet *tests = set->tests->pdata[i];
        done = rts_database_add(database, &insert, "suite",
                                RTS_ROW(RTS_TEXT("subject", subject), RTS_TEXT("suite_kind", set->kind),
                                        RTS_INTEGER("suite", i + 1), RTS_INTEGER("size", rts_test_set_count(tests)),
                                        RTS_BLOB("members", tests->words, rts_test_set_byte_count(tests->pool_size))),
                                error);
    }
    return done;
}

gboolean rts_selection_merge(sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) clash = rts_database_prepare(
        database, error,
        "SELECT subject FROM main.suite_set AS a JOIN shard.suite_set AS b USING (subject, suite_kind)"
        " WHERE a.content != b.content UNION ALL SELECT subject"
        " FROM main.subject_detail AS a JOIN shard.subject_detail AS b USING (subject) WHERE a.compiler != b.compiler",
        "");
    if (clash == NULL)
        return FALSE;
    if (rts_database_next(clash))
        return rts_fail(error, RTS_ERROR_INPUT,
                        "the shards measured %s with different compilers, or found different coverage; "
                        "run them on one record of it (rtslab subject record)",
                        rts_database_text(clash, 0));
    return rts_database_done(clash, error) && rts_database_execute(database, rts_merge_sql, error);
}
