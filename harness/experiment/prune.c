/* The wanted rows go into a temporary table, and the stored ones that are not among them are deleted. */
#include "harness/experiment/work.h"
#include "results/selection/analyses.h"
#include "techniques/technique.h"

RtsHash rts_work_version_identity(const RtsSubjectWork *work, const char *version)
{
    const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(work->places, version));
    return place > 0 ? g_array_index(work->identity->identities, RtsHash, place - 1) : 0;
}

static gboolean want(sqlite3_stmt *insert, const char *type, const char *subject, const char *name, guint place,
                     RtsHash identity, GError **error)
{
    return rts_database_rerun(insert, error, "sssul", type, subject, name, place, (gint64)identity);
}

static gboolean want_subject(sqlite3_stmt *insert, const RtsSubjectWork *work, GError **error)
{
    gboolean done = want(insert, "subject", work->name, "", work->place, work->identity->base, error);
    for (guint i = 0; done && work->plan->kinds[i] != NULL; i++)
        done = want(insert, "suites", work->name, work->plan->kinds[i], i, work->kinds[i], error);
    for (guint i = 0; done && i < work->identity->names->len; i++) {
        const char *version = work->identity->names->pdata[i];
        const RtsHash identity = rts_work_version_identity(work, version);
        done = want(insert, "fault", work->name, version, i, identity, error) &&
               (i < work->first || i >= work->end || want(insert, "version", work->name, version, i, identity, error));
    }
    return done;
}

static gboolean want_all(sqlite3 *database, const RtsPlan *plan, const RtsSubjectWork *subjects, GError **error)
{
    g_autoptr(sqlite3_stmt) insert = rts_database_prepare(database, error, "INSERT INTO wanted VALUES (?,?,?,?,?)", "");
    gboolean done = insert != NULL;
    for (guint i = 0; done && plan->subjects[i] != NULL; i++)
        done = subjects[i].identity == NULL || !subjects[i].in_shard || want_subject(insert, &subjects[i], error);
    for (guint i = 0; done && plan->kinds[i] != NULL; i++)
        done = want(insert, "kind", "", plan->kinds[i], i, 0, error);
    for (guint i = 0; done && plan->techniques[i] != NULL; i++) {
        const RtsTechnique *technique = rts_technique_find(plan->techniques[i], NULL);
        done = want(insert, "technique", "", plan->techniques[i], i, 0, error) &&
               rts_database_run(database, error, "INSERT OR IGNORE INTO technique VALUES (?, 0, ?, ?, ?)", "suus",
                                plan->techniques[i], (guint)(technique->analyse != NULL), (guint)technique->safe,
                                technique->summary);
    }
    for (guint i = 0; done && plan->levels[i] != NULL; i++)
        done =
            rts_database_run(database, error, "INSERT OR IGNORE INTO level VALUES (? / 100.0)", "s", plan->levels[i]);
    return done;
}

static const char keep_wanted[] =
    "DELETE FROM subject_detail WHERE (subject, identity) NOT IN"
    " (SELECT subject, identity FROM wanted WHERE type = 'subject');"
    "DELETE FROM technique WHERE technique NOT IN (SELECT name FROM wanted WHERE type = 'technique');"
    "DELETE FROM suite_kind WHERE suite_kind NOT IN (SELECT name FROM wanted WHERE type = 'kind');"
    "DELETE FROM suite_set WHERE (subject, suite_kind, identity) NOT IN"
    " (SELECT subject, name, identity FROM wanted WHERE type = 'suites');"
    "DELETE FROM version_detail WHERE (subject, version, identity) NOT IN"
    " (SELECT subject, name, identity FROM wanted WHERE type = 'version');"
    "DELETE FROM version_detail WHERE (subject, version) IN (SELECT subject, version FROM fault WHERE identity !="
    " coalesce((SELECT identity FROM wanted WHERE (type, subject, name) = ('fault', fault.subject, fault.fault)), 0));"
    "INSERT OR IGNORE INTO suite_kind SELECT name, place FROM wanted WHERE type = 'kind';"
    "UPDATE suite_kind SET place = w.place FROM wanted AS w WHERE type = 'kind' AND name = suite_kind;"
    "UPDATE technique SET place = w.place FROM wanted AS w WHERE type = 'technique' AND name = technique;"
    "UPDATE subject_detail AS s SET place = w.place FROM wanted AS w WHERE type = 'subject' AND w.subject = s.subject;"
    "UPDATE version_detail AS v SET place = w.place FROM wanted AS w"
    " WHERE type = 'version' AND w.subject = v.subject AND name = version;"
    "DROP TABLE wanted";

gboolean rts_work_prune(sqlite3 *database, const RtsPlan *plan, const RtsSubjectWork *subjects,
                        const RtsRunOptions *options, GError **error)
{
    /* Someone who edits a technique and rebuilds must not be given its old trials. */
    g_autofree char *build = g_strdup_printf("%016" G_GINT64_MODIFIER "x", options->build);
    const char *forget = rts_setting_is(database, "build", build)
                             ? ""
                             : "DELETE FROM trial_block; DELETE FROM subject_detail; DELETE FROM technique";
    return rts_database_execute(database,
                                "BEGIN; DELETE FROM level; INSERT INTO level VALUES (0.5);"
                                "CREATE TEMP TABLE wanted(type TEXT, subject TEXT, name TEXT, place INTEGER,"
                                " identity INTEGER, PRIMARY KEY (type, subject, name))",
                                error) &&
           rts_analyses_clear(database, error) && rts_database_execute(database, forget, error) &&
           rts_setting_put(database, "build", build, error) && want_all(database, plan, subjects, error) &&
           rts_database_execute(database, keep_wanted, error) && rts_database_execute(database, "COMMIT", error);
}
