/* The experiment of Graves et al.: subjects, suites and techniques, all crossed. */
#include "core/embed.h"
#include "core/error.h"
#include "core/files.h"
#include "core/parallel.h"
#include "harness/experiment/work.h"
#include "plots/selection/report.h"
#include "results/selection/analyses.h"
#include "results/selection/tables.h"
#include "results/selection/trials.h"
#include "suites/generator.h"

RTS_EMBED(rts_selection_schema, "results/selection/schema.sql");

/* A subject may come to have a worker for each job, and each takes one of the 128 inotify instances that a user has. */
enum { MOST_SUBJECTS_AT_ONCE = 8, MOST_WORKERS = 96 };

typedef struct {
    RtsPlan *plan;
    RtsSubjectWork *subjects;
    guint count;
    sqlite3 *database; /* during a run */
} Experiment;

static gpointer read_section(const RtsIni *ini, const char *section, const char *folder, GError **error)
{
    RtsPlan *plan = rts_plan_read(ini, section, folder, error);
    if (plan == NULL)
        return NULL;
    Experiment *experiment = g_new(Experiment, 1);
    const guint count = g_strv_length(plan->subjects);
    *experiment = (Experiment){plan, g_new0(RtsSubjectWork, count), count, NULL};
    for (guint i = 0; i < count; i++)
        experiment->subjects[i] = (RtsSubjectWork){.plan = plan,
                                                   .name = plan->subjects[i],
                                                   .folder = plan->folders[i],
                                                   .place = i,
                                                   .kinds = g_new0(RtsHash, g_strv_length(plan->kinds)),
                                                   .places = g_hash_table_new(g_str_hash, g_str_equal)};
    return experiment;
}

static void free_experiment(gpointer data)
{
    Experiment *experiment = data;
    for (RtsSubjectWork *work = experiment->subjects; work < experiment->subjects + experiment->count; work++) {
        g_clear_pointer(&work->completion, rts_completion_free);
        g_clear_pointer(&work->identity, rts_subject_identity_free);
        g_clear_error(&work->error);
        g_free(work->kinds);
        g_hash_table_unref(work->places);
    }
    g_free(experiment->subjects);
    rts_plan_free(experiment->plan);
    g_free(experiment);
}

static gboolean identify_kind(const RtsSubjectWork *work, const char *kind, RtsHash *identity, GError **error)
{
    g_autofree char *given = rts_given_suites_folder(work->folder, kind);
    const RtsSuiteGenerator *generator = rts_suite_generator_find(kind);
    if (given == NULL && generator == NULL)
        return TRUE;
    *identity = rts_hash_number(rts_hash_number(*identity, work->plan->seed), work->plan->suites);
    if (given != NULL)
        return rts_tree_hash(given, identity, error);
    return !generator->follows_coverage || identify_kind(work, RTS_COVERAGE_KIND, identity, error);
}

static gboolean identify_subject(guint index, G_GNUC_UNUSED guint worker, gpointer data, G_GNUC_UNUSED GError **error)
{
    RtsSubjectWork *work = &((Experiment *)data)->subjects[index];
    work->identity = rts_subject_identify(work->folder, &work->error);
    for (guint i = 0; work->identity != NULL && work->plan->kinds[i] != NULL; i++)
        if (!identify_kind(work, work->plan->kinds[i], &work->kinds[i], &work->error))
            g_clear_pointer(&work->identity, rts_subject_identity_free);
    for (guint i = 0; work->identity != NULL && i < work->identity->names->len; i++)
        g_hash_table_insert(work->places, work->identity->names->pdata[i], GUINT_TO_POINTER(i + 1));
    return TRUE;
}

static RtsHash hash_list(RtsHash hash, char *const *texts, guint count)
{
    for (guint i = 0; i < count; i++)
        hash = rts_hash_text(hash, texts[i]);
    return rts_hash_number(hash, count);
}

static gboolean identify(gpointer data, guint jobs, RtsHash *identity, GError **error)
{
    const Experiment *experiment = data;
    const RtsPlan *plan = experiment->plan;
    if (!rts_parallel_for(RTS_JOBS(jobs), experiment->count, identify_subject, data, error))
        return FALSE;
    RtsHash hash = rts_hash_number(rts_hash_number(*identity, plan->seed), plan->suites);
    for (const GStrv *list = (const GStrv[]){plan->subjects, plan->kinds, plan->techniques, plan->levels, NULL};
         *list != NULL; list++)
        hash = hash_list(hash, *list, g_strv_length(*list));
    for (const RtsSubjectWork *work = experiment->subjects; work < experiment->subjects + experiment->count; work++) {
        if (work->identity == NULL)
            continue;
        const guint count = work->identity->names->len;
        hash = hash_list(rts_hash_number(hash, work->identity->base), (char **)work->identity->names->pdata, count);
        hash = rts_hash_bytes(hash, work->identity->identities->data, count * sizeof(RtsHash));
        hash = rts_hash_bytes(hash, work->kinds, g_strv_length(plan->kinds) * sizeof(RtsHash));
    }
    *identity = hash;
    return TRUE;
}

static guint version_count(const RtsSubjectWork *work)
{
    return work->identity != NULL ? work->identity->names->len : 0;
}

/* A shard takes a run of neighbouring versions, so that few shards have to observe the same base. */
static void assign_shard(const Experiment *experiment, const RtsRunOptions *options)
{
    guint64 total = 0, before = 0;
    for (guint i = 0; i < experiment->count; i++)
        total += version_count(&experiment->subjects[i]);
    const guint64 first = total * options->shard / options->shard_count;
    const guint64 end = total * (options->shard + 1) / options->shard_count;
    for (RtsSubjectWork *work = experiment->subjects; work < experiment->subjects + experiment->count; work++) {
        const guint count = version_count(work);
        work->first = (guint)(CLAMP(first, before, before + count) - before);
        work->end = (guint)(CLAMP(end, before, before + count) - before);
        work->in_shard = count > 0 ? work->first < work->end : options->shard == 0;
        before += count;
    }
}

static gboolean store_settings(sqlite3 *database, const RtsPlan *plan, GError **error)
{
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, plan->seed);
    g_autofree char *suites = g_strdup_printf("%" G_GUINT64_FORMAT, plan->suites);
    g_autofree char *kinds = g_strjoinv(", ", plan->kinds), *techniques = g_strjoinv(", ", plan->techniques);
    return rts_database_run(
        database, error,
        "REPLACE INTO setting VALUES ('seed', ?), ('suites', ?), ('suite-kinds', ?), ('techniques', ?)", "ssss", seed,
        suites, kinds, techniques);
}

static void load_subject(guint index, RtsJobs jobs, gpointer data)
{
    const RtsSubjectWork *work = &((const Experiment *)data)->subjects[index];
    if (work->completion != NULL)
        rts_completion_load(work->completion, jobs);
}

/* What is wrong with one subject costs that subject alone; only a results database that fails ends the run. */
static gboolean store_subject(guint index, RtsJobs jobs, gpointer data, GError **error)
{
    const Experiment *experiment = data;
    sqlite3 *database = experiment->database;
    RtsSubjectWork *work = &experiment->subjects[index];
    const gboolean stored = work->completion != NULL && rts_completion_store(work->completion, jobs, &work->error);
    g_clear_pointer(&work->completion, rts_completion_free);
    if (stored || !work->in_shard)
        return TRUE;
    if (g_str_has_prefix(work->error->message, sqlite3_db_filename(database, "main"))) {
        g_propagate_error(error, g_steal_pointer(&work->error));
        return FALSE;
    }
    return rts_database_run(database, error, "DELETE FROM subject_detail WHERE subject = ?", "s", work->name) &&
           rts_failure_add(database, work->name, work->error->message, error);
}

/* Subjects are measured side by side, since each has stretches that use one core; but their rows come in order. */
static gboolean run(gpointer data, sqlite3 *database, const RtsRunOptions *options, GError **error)
{
    Experiment *experiment = data;
    experiment->database = database;
    assign_shard(experiment, options);
    if (!store_settings(database, experiment->plan, error) ||
        !rts_work_prune(database, experiment->plan, experiment->subjects, options, error))
        return FALSE;
    for (RtsSubjectWork *work = experiment->subjects; work < experiment->subjects + experiment->count; work++)
        if (work->in_shard && work->identity != NULL &&
            (work->completion = rts_completion_new(database, work, error)) == NULL)
            return FALSE;
    const RtsPipeline steps = {load_subject, store_subject,
                               CLAMP(MOST_WORKERS / options->jobs, 1, MOST_SUBJECTS_AT_ONCE)};
    return rts_parallel_pipeline(options->jobs, experiment->count, &steps, experiment, error);
}

static void warn(sqlite3 *database)
{
    g_auto(GStrv) warnings = rts_selection_warnings(database, NULL);
    for (guint i = 0; warnings != NULL && warnings[i] != NULL; i++)
        rts_warn("%s", warnings[i]);
}

const RtsStudy rts_selection_study = {
    .name = "selection",
    .key = "subjects",
    .schema = rts_selection_schema,
    .read = read_section,
    .free = free_experiment,
    .identify = identify,
    .run = run,
    .analyse = rts_analyses_run,
    .merge = rts_trials_merge,
    .warn = warn,
    .tables = rts_selection_tables,
    .findings = rts_selection_findings,
    .describe = rts_selection_describe,
};
