/* The experiment of Graves et al.: subjects, suites and techniques, all crossed. */
#include "core/error.h"
#include "core/files.h"
#include "harness/experiment/study.h"
#include "harness/experiment/work.h"
#include "harness/watch/dependencies.h"
#include "results/selection/analyses.h"
#include "suites/generator.h"

/* A subject may come to have a worker for each job, and each takes one of the 128 inotify instances that a user has. */
enum { MOST_SUBJECTS_AT_ONCE = 8, MOST_WORKERS = 96 };

typedef struct {
    RtsPlan plan; /* the settings', but with kinds of its own */
    GPtrArray *contenders;
    RtsSubjectWork *subjects;
    guint count;
    sqlite3 *database; /* during a run */
} Experiment;

static Experiment *experiment_new(const RtsPlan *plan, GPtrArray *contenders)
{
    Experiment *experiment = g_new(Experiment, 1);
    const guint count = g_strv_length(plan->subjects);
    *experiment = (Experiment){*plan, contenders, g_new0(RtsSubjectWork, count), count, NULL};
    for (guint i = 0; i < count; i++)
        experiment->subjects[i] = (RtsSubjectWork){.plan = &experiment->plan,
                                                   .contenders = contenders,
                                                   .name = plan->subjects[i],
                                                   .folder = plan->folders[i],
                                                   .position = i,
                                                   .positions = g_hash_table_new(g_str_hash, g_str_equal)};
    return experiment;
}

static void free_experiment(gpointer data)
{
    Experiment *experiment = data;
    g_strfreev(experiment->plan.kinds);
    g_ptr_array_unref(experiment->contenders);
    for (RtsSubjectWork *work = experiment->subjects; work < experiment->subjects + experiment->count; work++) {
        g_clear_pointer(&work->completion, rts_completion_free);
        g_clear_pointer(&work->identity, rts_subject_identity_free);
        g_clear_error(&work->error);
        g_free(work->kinds);
        g_hash_table_unref(work->positions);
    }
    g_free(experiment->subjects);
    g_free(experiment);
}

static gboolean identify_kind(const RtsSubjectWork *work, const char *kind, RtsHash *identity, GError **error)
{
    g_autofree char *given = rts_given_suites_folder(work->folder, kind);
    const RtsSuiteGenerator *generator = rts_suite_generator_find(kind);
    if ((given == NULL && generator == NULL) || (work->identity->is_chain && !g_str_equal(kind, RTS_POOL_KIND)))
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
    if (work->identity != NULL && !rts_pool_size_check(work->identity->pool_size, &work->error))
        g_clear_pointer(&work->identity, rts_subject_identity_free);
    for (guint i = 0; work->identity != NULL && i < work->identity->names->len; i++)
        g_hash_table_insert(work->positions, work->identity->names->pdata[i], GUINT_TO_POINTER(i + 1));
    return TRUE;
}

/* Unless the user lists them, the kinds are the usual ones for programs with versions, and the pool for chains. */
static GStrv choose_kinds(const Experiment *experiment, gboolean are_typed)
{
    gboolean has_chain = FALSE, has_other = FALSE;
    for (guint i = 0; i < experiment->count; i++)
        if (experiment->subjects[i].identity != NULL)
            *(experiment->subjects[i].identity->is_chain ? &has_chain : &has_other) = TRUE;
    g_autoptr(GStrvBuilder) kinds = g_strv_builder_new();
    for (char **kind = experiment->plan.kinds; *kind != NULL && (are_typed || has_other || !has_chain); kind++)
        g_strv_builder_add(kinds, *kind);
    if (has_chain && !are_typed)
        g_strv_builder_add(kinds, RTS_POOL_KIND);
    return g_strv_builder_end(kinds);
}

static gboolean identify_kinds(RtsSubjectWork *work, GError **error)
{
    char *const *kinds = work->plan->kinds;
    work->kinds = g_new0(RtsHash, g_strv_length(work->plan->kinds));
    for (guint i = 0; kinds[i] != NULL; i++)
        if (!identify_kind(work, kinds[i], &work->kinds[i], error))
            return FALSE;
    return !work->identity->is_chain || g_strv_contains((const char *const *)kinds, RTS_POOL_KIND) ||
           rts_fail(error, RTS_ERROR_INPUT,
                    "each of its commits has its own tests, so a chain needs 'pool' among the suite-kinds");
}

static RtsHash hash_list(RtsHash hash, char *const *texts, guint count)
{
    for (guint i = 0; i < count; i++)
        hash = rts_hash_text(hash, texts[i]);
    return rts_hash_number(hash, count);
}

static gpointer identify(const RtsSettings *settings, guint jobs, RtsHash *identity, GError **error)
{
    GPtrArray *contenders = rts_contenders_new(&settings->plan, error);
    if (contenders == NULL)
        return NULL;
    Experiment *experiment = experiment_new(&settings->plan, contenders);
    const RtsPlan *plan = &experiment->plan;
    rts_parallel_for(RTS_JOBS(jobs), experiment->count, identify_subject, experiment, NULL);
    experiment->plan.kinds = choose_kinds(experiment, g_hash_table_contains(settings->typed, "suite-kinds"));
    RtsHash hash = rts_hash_number(rts_hash_number(*identity, plan->seed), plan->suites);
    for (const GStrv *list = (const GStrv[]){plan->subjects, plan->kinds, plan->levels, NULL}; *list != NULL; list++)
        hash = hash_list(hash, *list, g_strv_length(*list));
    for (guint i = 0; i < contenders->len; i++) {
        const RtsContender *contender = contenders->pdata[i];
        hash = rts_hash_number(rts_hash_text(hash, contender->name), contender->identity + (guint)contender->orders);
    }
    for (RtsSubjectWork *work = experiment->subjects; work < experiment->subjects + experiment->count; work++) {
        if (work->identity != NULL && !identify_kinds(work, &work->error))
            g_clear_pointer(&work->identity, rts_subject_identity_free);
        if (work->identity == NULL)
            continue;
        const guint count = work->identity->names->len;
        hash = hash_list(rts_hash_number(hash, work->identity->base), (char **)work->identity->names->pdata, count);
        hash = rts_hash_bytes(hash, work->identity->identities->data, count * sizeof(RtsHash));
        hash = rts_hash_bytes(hash, work->kinds, g_strv_length(plan->kinds) * sizeof(RtsHash));
    }
    *identity = hash;
    return experiment;
}

static gboolean holds(sqlite3 *database)
{
    return rts_selection_holds(database, rts_dependencies_hold);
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

static void want_names(GArray *wanted, const char *type, const char *subject, char *const *names,
                       const RtsHash *identities)
{
    for (guint i = 0; names[i] != NULL; i++)
        g_array_append_vals(wanted, &(RtsWanted){type, subject, names[i], i, identities != NULL ? identities[i] : 0},
                            1);
}

/* A version outside the shard may still be a fault that one inside is made of. */
static void want_subject(GArray *wanted, const RtsSubjectWork *work)
{
    const RtsWanted subject = rts_work_subject(work);
    g_array_append_val(wanted, subject);
    want_names(wanted, "suites", work->name, work->plan->kinds, work->kinds);
    for (guint i = 0; i < version_count(work); i++) {
        RtsWanted version = rts_work_version(work, work->identity->names->pdata[i]);
        if (i >= work->first && i < work->end)
            g_array_append_val(wanted, version);
        version.type = "fault";
        g_array_append_val(wanted, version);
    }
}

/* Deletes every row that does not follow from the plan and the subjects as they are now, and adds the techniques. */
static gboolean prune(const Experiment *experiment, RtsHash build, GError **error)
{
    const RtsPlan *plan = &experiment->plan;
    const GPtrArray *contenders = experiment->contenders;
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(RtsWanted));
    want_names(wanted, "kind", "", plan->kinds, NULL);
    for (guint i = 0; i < contenders->len; i++) {
        const RtsContender *contender = contenders->pdata[i];
        const RtsWanted one = {contender->orders ? "ordering" : "technique", "", contender->name, i,
                               contender->identity};
        g_array_append_val(wanted, one);
    }
    want_names(wanted, "level", "", plan->levels, NULL);
    for (const RtsSubjectWork *work = experiment->subjects; work < experiment->subjects + experiment->count; work++)
        if (work->identity != NULL && work->in_shard)
            want_subject(wanted, work);
    gboolean done = rts_selection_prune(experiment->database, wanted, rts_dependencies_hold, build, error);
    for (guint i = 0; done && i < contenders->len; i++) {
        const RtsContender *contender = contenders->pdata[i];
        const RtsTechniqueRow row = {.name = contender->name,
                                     .summary = contender->summary,
                                     .position = i,
                                     .identity = contender->identity,
                                     .orders = contender->orders,
                                     .needs = contender->needs,
                                     .analyses = contender->knows_change || contender->needs != 0,
                                     .safe = contender->safe,
                                     .minimizes = contender->technique != NULL && contender->technique->minimizes,
                                     .by_chance = contender->by_chance,
                                     .clairvoyant = contender->ordering != NULL && contender->ordering->clairvoyant};
        done = rts_technique_store(experiment->database, &row, error);
    }
    return done;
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
    RtsSubjectWork *work = &experiment->subjects[index];
    if (work->completion == NULL)
        return !work->in_shard ||
               rts_selection_leave_out(experiment->database, work->name, NULL, work->error->message, error);
    const gboolean stored = rts_completion_store(work->completion, jobs, error);
    g_clear_pointer(&work->completion, rts_completion_free);
    return stored;
}

/* Subjects are measured side by side, since each has stretches that use one core; but their rows come in order. */
static gboolean run(gpointer data, G_GNUC_UNUSED const RtsSettings *settings, sqlite3 *database,
                    const RtsRunOptions *options, GError **error)
{
    Experiment *experiment = data;
    experiment->database = database;
    assign_shard(experiment, options);
    if (!prune(experiment, options->build, error))
        return FALSE;
    for (RtsSubjectWork *work = experiment->subjects; work < experiment->subjects + experiment->count; work++)
        if (work->in_shard && work->identity != NULL &&
            (work->completion = rts_completion_new(database, work, error)) == NULL)
            return FALSE;
    const RtsPipeline steps = {load_subject, store_subject,
                               CLAMP(MOST_WORKERS / options->jobs, 1, MOST_SUBJECTS_AT_ONCE)};
    return rts_parallel_pipeline(options->jobs, experiment->count, &steps, experiment, error);
}

const RtsStudy rts_selection_study = {
    .name = RTS_SELECTION_STUDY,
    .key = "subjects",
    .settings = RTS_SETS_SUBJECTS,
    .identify = identify,
    .free = free_experiment,
    .holds = holds,
    .run = run,
    .analyse = rts_analyses_run,
    .merge = rts_selection_merge,
    .outline = &rts_selection_outline,
};
