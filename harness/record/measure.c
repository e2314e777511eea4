#include "harness/record/meter.h"

#include "core/clock.h"
#include "core/error.h"
#include "core/files.h"
#include "harness/frontend/frontend.h"
#include "harness/record/parse_cache.h"
#include "harness/runners/cases.h"
#include "harness/runners/command.h"
#include "harness/runners/listing.h"

RtsMeter *rts_meter_new(const RtsSubject *subject, const char *outcomes_path, RtsJobs jobs)
{
    RtsMeter *meter = g_new(RtsMeter, 1);
    *meter = (RtsMeter){subject, g_strdup(outcomes_path), .jobs = jobs};
    return meter;
}

void rts_meter_keep_builds(RtsMeter *meter, RtsHash key)
{
    meter->kept_key = key;
}

void rts_meter_free(RtsMeter *meter)
{
    g_clear_pointer(&meter->runner, rts_runner_free);
    g_clear_pointer(&meter->parsed, rts_parsed_base_free);
    g_clear_pointer(&meter->listed, rts_pool_free);
    g_clear_pointer(&meter->builder, rts_builder_free);
    g_free(meter->outcomes_path);
    g_free(meter);
}

static gboolean is_for_chain(const RtsMeter *meter)
{
    return meter->outcomes_path == NULL;
}

gboolean rts_meter_build_base(RtsMeter *meter, GError **error)
{
    if (meter->builder == NULL)
        meter->builder = meter->kept_key != 0
                             ? rts_builder_open_kept(meter->subject, meter->kept_key, meter->jobs, error)
                             : rts_builder_new(meter->subject, meter->jobs, error);
    return meter->builder != NULL;
}

/* The record, if there is one yet, tells which programs were split into cases. */
static const RtsPool *base_pool(RtsMeter *meter, const RtsRecord *record, GError **error)
{
    if (meter->subject->pool != NULL)
        return meter->subject->pool;
    if (meter->listed == NULL && rts_meter_build_base(meter, error))
        meter->listed = rts_pool_list_base(meter->subject, rts_builder_base(meter->builder),
                                           record != NULL ? record->test_names : NULL, meter->jobs, error);
    return meter->listed;
}

void rts_record_name_tests(RtsRecord *record, const RtsPool *pool)
{
    for (guint i = 0; i < record->pool_size; i++) {
        g_free(record->test_names->pdata[i]);
        record->test_names->pdata[i] = g_strdup(((const RtsTest *)pool->tests->pdata[i])->name);
        record->test_hashes[i] = rts_pool_test_hash(pool, i);
    }
}

RtsRecord *rts_meter_start_record(RtsMeter *meter, RtsOrigin *origin, GError **error)
{
    const RtsPool *pool = base_pool(meter, NULL, error);
    if (pool == NULL)
        return NULL;
    RtsRecord *record = rts_record_new(meter->subject->name, pool->tests->len);
    record->origin = *origin;
    *origin = (RtsOrigin){0};
    rts_record_name_tests(record, pool);
    return record;
}

/* The record's tests must be those of the pool, which may have been listed again since. */
static gboolean check_pool(const RtsPool *pool, const RtsRecord *record, GError **error)
{
    gboolean is_same = pool->tests->len == record->pool_size;
    for (guint i = 0; is_same && i < record->pool_size; i++)
        is_same = g_strcmp0(((const RtsTest *)pool->tests->pdata[i])->name, record->test_names->pdata[i]) == 0;
    return is_same || rts_fail(error, RTS_ERROR_INPUT, "%s: %s lists other tests each time that the base is built",
                               record->name, pool->path);
}

static gboolean read_base(RtsMeter *meter, gboolean with_probes, GError **error)
{
    if (meter->parsed != NULL)
        return TRUE;
    const RtsBuild *base = rts_builder_base(meter->builder);
    meter->parsed = rts_parsed_base_new(base, with_probes, meter->jobs, error);
    return meter->parsed != NULL;
}

/* A record that has no profile yet takes its costs and traces from these runs, so they are then made anew. */
static gboolean run_base(RtsMeter *meter, const RtsRecord *record, GError **error)
{
    if (meter->baseline != NULL)
        return TRUE;
    const RtsPool *pool = base_pool(meter, record, error);
    if (pool == NULL || !check_pool(pool, record, error))
        return FALSE;
    meter->runner = rts_runner_new(meter->subject, pool, rts_builder_base(meter->builder), meter->jobs, error);
    if (meter->runner == NULL)
        return FALSE;
    if (is_for_chain(meter)) {
        g_autoptr(RtsTestSet) changed = rts_test_set_new(record->pool_size);
        g_autoptr(GByteArray) symptoms = g_byte_array_new();
        meter->baseline = rts_runner_run_commit(meter->runner, NULL, NULL, changed, symptoms, error);
        return meter->baseline != NULL;
    }
    g_autoptr(GBytes) saved = record->profile != NULL ? rts_file_read(meter->outcomes_path, NULL) : NULL;
    if (saved != NULL && (meter->baseline = rts_runner_recall_base(meter->runner, saved, record->flaky)) != NULL)
        return TRUE;
    meter->baseline = rts_runner_run_base(meter->runner, error);
    if (meter->baseline == NULL)
        return FALSE;
    g_autoptr(GBytes) outcomes = rts_runner_save_base(meter->runner);
    return rts_file_write(meter->outcomes_path, g_bytes_get_data(outcomes, NULL), (gssize)g_bytes_get_size(outcomes),
                          error);
}

/* A function in a header counts once, however many units include it. Test code does not count. */
static void add_distinct(GHashTable *functions, const RtsSubject *subject, const RtsFunction *function)
{
    if (!rts_subject_is_test_code(subject, function->file))
        g_hash_table_add(functions, RTS_HASH_KEY(rts_hash_text(rts_hash_text(0, function->file), function->name)));
}

static guint count_functions(const RtsSubject *subject, const RtsProgram *program)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < program->functions->len; i++)
        add_distinct(functions, subject, RTS_FUNCTION(program, i));
    return g_hash_table_size(functions);
}

/* Those added, deleted, or with other tokens. */
static guint count_modified(const RtsSubject *subject, const RtsProgram *base, const RtsProgram *version)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(base, i), *counterpart = rts_program_find(version, function->key);
        if (counterpart == NULL || counterpart->text != function->text)
            add_distinct(functions, subject, function);
    }
    for (guint i = 0; i < version->functions->len; i++)
        if (rts_program_find(base, RTS_FUNCTION(version, i)->key) == NULL)
            add_distinct(functions, subject, RTS_FUNCTION(version, i));
    return g_hash_table_size(functions);
}

/* A project's own build does not need the wrapper's extra preprocessing, which counts as analysis. */
static double build_seconds(const RtsMeter *meter, const RtsBuild *build)
{
    return MAX(build->seconds - (meter->subject->build != NULL ? build->preprocess_seconds : 0), 0);
}

void rts_meter_describe_code(const RtsMeter *meter, const RtsProgram *parent, RtsRecord *record)
{
    const RtsBuild *build = rts_builder_base(meter->builder);
    record->base = rts_link(build, (const RtsParsedUnit *const *)meter->parsed->units->pdata, parent);
    record->functions = count_functions(meter->subject, record->base);
    record->lines = build->lines;
    record->build_seconds = build_seconds(meter, build);
    record->origin.compiler = g_strdup(build->compiler);
    record->profile_seconds = build->preprocess_seconds + meter->parsed->seconds;
}

void rts_meter_describe_tests(const RtsMeter *meter, RtsProfile *profile, RtsRecord *record)
{
    record->profile = profile;
    record->by_verdict = meter->subject->oracle.verdict;
    RtsTestSet *crashed = rts_test_set_copy(meter->baseline->crashed);
    rts_test_set_add_all(crashed, profile->crashed);
    profile->crashed = rts_profile_keep(profile, crashed);
    profile->unwatched = rts_profile_keep(profile, rts_test_set_copy(meter->baseline->unwatched));
    g_autoptr(GHashTable) carried = profile->touches;
    profile->touches = g_hash_table_ref(meter->baseline->touches);
    const RtsTouches *hosted = carried != NULL ? g_hash_table_lookup(carried, RTS_FOREIGN_HOST) : NULL;
    if (hosted != NULL)
        rts_test_set_add_all(rts_touches_at(profile->touches, RTS_FOREIGN_HOST, record->pool_size)->touched,
                             hosted->touched);
    if (is_for_chain(meter))
        record->outcomes = rts_runner_save_base(meter->runner);
    if (meter->listed != NULL)
        rts_cases_add_touches(meter->listed, record->profile->touches);
    rts_test_set_add_all(record->failing, meter->baseline->failing);
    memcpy(record->test_seconds, meter->baseline->seconds, record->pool_size * sizeof(double));
    rts_test_set_add_all(record->timed_out, meter->baseline->timed_out);
    const GPtrArray *groups = (meter->listed != NULL ? meter->listed : meter->subject->pool)->groups;
    for (guint i = 0; i < groups->len; i++)
        g_ptr_array_add(record->groups, rts_test_set_copy(groups->pdata[i]));
}

void rts_probing_clear(RtsProbing *probing)
{
    g_clear_pointer(&probing->with_edges, rts_build_free);
    g_clear_pointer(&probing->with_facts, rts_build_free);
}

gboolean rts_probing_build(const RtsProbing *probing, RtsProfileParts parts, RtsBuild **probed, GError **error)
{
    const RtsMeter *meter = probing->meter;
    *probed = rts_profile_build(meter->builder, meter->parsed, probing->record->base, parts, error);
    probing->record->profile_seconds += *probed != NULL ? (*probed)->seconds : 0;
    probing->record->facts_seconds += *probed != NULL && parts != RTS_PROFILE_EDGES ? (*probed)->seconds : 0;
    return *probed != NULL;
}

gboolean rts_probing_prepare(RtsProbing *probing, GError **error)
{
    RtsMeter *meter = probing->meter;
    RtsRecord *record = probing->record;
    if (!read_base(meter, TRUE, error))
        return FALSE;
    if (record->base == NULL)
        rts_meter_describe_code(meter, NULL, record);
    const RtsProfileParts had = record->profile != NULL ? record->profile->parts : 0;
    const gboolean built = (had != 0 || rts_probing_build(probing, RTS_PROFILE_EDGES, &probing->with_edges, error)) &&
                           (!(probing->parts & ~(had | RTS_PROFILE_EDGES)) ||
                            rts_probing_build(probing, RTS_PROFILE_ALL, &probing->with_facts, error));
    for (guint i = 0; !is_for_chain(meter) && i < meter->parsed->edits->len; i++)
        g_clear_pointer(&meter->parsed->edits->pdata[i], rts_edits_free);
    return built;
}

/* Reading and probing the code mostly take one core, so the base's tests run meanwhile. */
static gboolean prepare(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    RtsProbing *probing = data;
    return index == 0 ? rts_probing_prepare(probing, error) : run_base(probing->meter, probing->record, error);
}

gboolean rts_probing_trace(const RtsProbing *probing, const RtsTestSet *tests, RtsDependencies *dependencies,
                           GError **error)
{
    const RtsMeter *meter = probing->meter;
    RtsRecord *record = probing->record;
    const RtsBuild *with_edges = probing->with_edges, *with_facts = probing->with_facts;
    const RtsProfiler edges = {meter->runner, record->base, with_edges, meter->parsed, tests},
                      facts = {meter->runner, record->base, with_facts, meter->parsed, tests};
    gboolean profiled = with_edges == NULL || rts_profile_add_edges(record->profile, &edges, error);
    const double edge_seconds = rts_runner_counts(meter->runner).tracing_seconds;
    profiled = profiled && (with_facts == NULL || rts_profile_add_facts(record->profile, &facts, error));
    record->profile_seconds += rts_runner_counts(meter->runner).tracing_seconds;
    record->facts_seconds += rts_runner_counts(meter->runner).tracing_seconds - edge_seconds;
    rts_meter_add_flaky(meter, record->flaky);
    const RtsBuild *const builds[] = {rts_builder_base(meter->builder), with_edges, with_facts};
    for (guint i = 0; i < G_N_ELEMENTS(builds); i++)
        if (builds[i] != NULL)
            rts_dependencies_add_all(dependencies, builds[i]->dependencies);
    return profiled;
}

gboolean rts_measure_base(RtsMeter *meter, RtsRecord *record, RtsProfileParts parts, RtsDependencies *dependencies,
                          GError **error)
{
    g_auto(RtsProbing) probing = {meter, record, .parts = parts};
    if (!rts_meter_build_base(meter, error) || !rts_parallel_for(meter->jobs, 2, prepare, &probing, error))
        return FALSE;
    if (record->profile == NULL)
        rts_meter_describe_tests(meter, rts_profile_new(record->pool_size), record);
    return rts_probing_trace(&probing, NULL, dependencies, error);
}

gboolean rts_meter_prepare(RtsMeter *meter, const RtsRecord *record, gboolean judging, GError **error)
{
    meter->judging = judging;
    return rts_meter_build_base(meter, error) && (meter->kept_key != 0 || read_base(meter, FALSE, error)) &&
           (!judging || run_base(meter, record, error));
}

void rts_meter_describe_own_pool(const RtsMeter *meter, const RtsRecord *record, const RtsPool *pool,
                                 RtsVersion *version)
{
    version->tests = rts_listed_tests_new();
    for (guint i = 0; i < pool->tests->len; i++) {
        const RtsListedTest test = {g_strdup(((const RtsTest *)pool->tests->pdata[i])->name),
                                    rts_pool_test_hash(pool, i), rts_pool_rerun(pool, i, meter->subject->runner)};
        g_array_append_val(version->tests, test);
    }
    g_autoptr(GHashTable) index = rts_pool_index(pool);
    g_autoptr(RtsTestSet) unfiltered = rts_test_set_new(record->pool_size);
    rts_cases_add_unfiltered(pool, &(RtsChange){record->base, version->program, record->profile, record->pool_size},
                             unfiltered);
    for (guint i = 0; i < record->pool_size; i++) {
        const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(index, record->test_names->pdata[i]));
        if (number > 0 && (g_array_index(version->tests, RtsListedTest, number - 1).hash != record->test_hashes[i] ||
                           rts_test_set_contains(unfiltered, i)))
            rts_program_add_ambient(version->program, RTS_AMBIENT_TEST, record->test_names->pdata[i], i);
    }
}

void rts_meter_describe_change(const RtsMeter *meter, const RtsRecord *record, const RtsBuild *build,
                               RtsVersion *version)
{
    version->functions_modified = count_modified(meter->subject, record->base, version->program);
    version->build_seconds = build_seconds(meter, build);
    version->uncompiled = g_strdupv(build->uncompiled);
    version->lines_changed = build->lines_changed;
}

RtsVersion *rts_measure_version(const RtsMeter *meter, const RtsRecord *record, const RtsVariant *variant,
                                RtsDependencies *known, GError **error)
{
    g_autoptr(RtsBuild) build = rts_builder_build(meter->builder, variant, error);
    if (build == NULL)
        return NULL;
    g_autoptr(RtsVersion) version = rts_version_new(variant->name);
    g_autofree char *folder = rts_builder_parsed_folder(meter->builder);
    const RtsParseCache cache = {meter->parsed, folder, meter->kept_key != 0 ? meter->jobs : RTS_JOBS(1)};
    version->graph_seconds = build->preprocess_seconds;
    version->program = rts_parse_version(&cache, build, record->base, &version->graph_seconds, error);
    if (version->program == NULL)
        return NULL;
    rts_meter_describe_change(meter, record, build, version);
    g_autoptr(RtsPool) pool = meter->subject->pool == NULL
                                  ? rts_pool_list(meter->subject, build, record->test_names, meter->jobs, error)
                                  : NULL;
    if (pool != NULL)
        rts_meter_describe_own_pool(meter, record, pool, version);
    else if (meter->subject->pool == NULL)
        return NULL;
    if (meter->judging &&
        (version->revealing = rts_runner_judge(meter->runner, build, pool, version->symptoms, error)) == NULL)
        return NULL;
    version->dependencies = rts_dependencies_save(build->dependencies, known);
    return g_steal_pointer(&version);
}

RtsWorkbench rts_meter_workbench(const RtsMeter *meter, const RtsRecord *record, RtsDependencies *known)
{
    return (RtsWorkbench){meter,         meter->subject, record, meter->builder,
                          meter->parsed, meter->runner,  known,  meter->jobs};
}

void rts_meter_add_flaky(const RtsMeter *meter, RtsTestSet *flaky)
{
    if (meter->baseline == NULL)
        return;
    g_autoptr(RtsTestSet) seen = rts_runner_flaky(meter->runner);
    rts_test_set_add_all(flaky, seen);
}
