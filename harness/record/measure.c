#include "harness/record/measure.h"

#include "harness/core/clock.h"
#include "harness/front/link.h"
#include "harness/front/unit.h"
#include "harness/probes/profiler.h"
#include "techniques/technique.h"

struct RtsBench {
    const RtsSubject *subject;
    guint jobs;
    RtsBuilder *builder;
    RtsReading *reading;
    GHashTable *unit_numbers; /* from the name of a unit of the base to its number, plus 1 */
    RtsRunner *runner;
    const RtsBaseline *baseline;
    double reading_seconds;
    gboolean judging;
};

RtsBench *rts_bench_new(const RtsSubject *subject, guint jobs)
{
    RtsBench *bench = g_new(RtsBench, 1);
    *bench = (RtsBench){.subject = subject, .jobs = jobs, .unit_numbers = g_hash_table_new(g_str_hash, g_str_equal)};
    return bench;
}

void rts_bench_free(RtsBench *bench)
{
    g_clear_pointer(&bench->runner, rts_runner_free);
    g_clear_pointer(&bench->reading, rts_reading_free);
    g_hash_table_unref(bench->unit_numbers);
    g_clear_pointer(&bench->builder, rts_builder_free);
    g_free(bench);
}

static gboolean read_base(RtsBench *bench, gboolean with_probes, GError **error)
{
    if (bench->reading != NULL)
        return TRUE;
    bench->builder = rts_builder_new(bench->subject, bench->jobs, error);
    if (bench->builder == NULL)
        return FALSE;
    const RtsBuild *base = rts_builder_base(bench->builder);
    for (guint i = 0; i < base->units->len; i++)
        g_hash_table_insert(bench->unit_numbers, ((RtsUnit *)base->units->pdata[i])->name, GUINT_TO_POINTER(i + 1));
    const double start = rts_process_seconds();
    bench->reading = rts_reading_new(base, with_probes, bench->jobs, error);
    bench->reading_seconds = base->preprocess_seconds + rts_process_seconds() - start;
    return bench->reading != NULL;
}

static gboolean run_base(RtsBench *bench, GError **error)
{
    if (bench->runner == NULL)
        bench->runner = rts_runner_new(bench->subject, rts_builder_base(bench->builder), bench->jobs, error);
    if (bench->runner != NULL && bench->baseline == NULL)
        bench->baseline = rts_runner_run_base(bench->runner, error);
    return bench->baseline != NULL;
}

/* A function in a header counts once, however many units include it. */
static void add_distinct(GHashTable *functions, const RtsFunction *function)
{
    g_hash_table_add(functions, RTS_HASH_KEY(rts_hash_text(rts_hash_text(0, function->file), function->name)));
}

static guint count_functions(const RtsProgram *program)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < program->functions->len; i++)
        add_distinct(functions, RTS_FUNCTION(program, i));
    return g_hash_table_size(functions);
}

/* Those added, deleted, or with other tokens. */
static guint count_modified(const RtsProgram *base, const RtsProgram *version)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(base, i), *counterpart = rts_program_find(version, function->key);
        if (counterpart == NULL || counterpart->text != function->text)
            add_distinct(functions, function);
    }
    for (guint i = 0; i < version->functions->len; i++)
        if (rts_program_find(base, RTS_FUNCTION(version, i)->key) == NULL)
            add_distinct(functions, RTS_FUNCTION(version, i));
    return g_hash_table_size(functions);
}

static void describe_base(const RtsBench *bench, RtsRecord *record)
{
    const RtsBuild *build = rts_builder_base(bench->builder);
    record->base = rts_link(build, (const RtsModel *const *)bench->reading->models->pdata, NULL);
    record->functions = count_functions(record->base);
    record->lines = build->lines;
    record->profile = rts_profile_new(record->pool_size);
    record->profile->crashed = rts_profile_keep(record->profile, rts_test_set_copy(bench->baseline->crashed));
    record->profile_seconds = bench->reading_seconds;
    memcpy(record->test_seconds, bench->baseline->seconds, record->pool_size * sizeof(double));
    rts_test_set_add_all(record->timed_out, bench->baseline->timed_out);
    const GPtrArray *groups = bench->subject->pool->groups;
    for (guint i = 0; i < groups->len; i++)
        g_ptr_array_add(record->groups, rts_test_set_copy(groups->pdata[i]));
}

gboolean rts_measure_base(RtsBench *bench, RtsRecord *record, RtsProfileParts parts, GError **error)
{
    if (!read_base(bench, TRUE, error) || !run_base(bench, error))
        return FALSE;
    if (record->base == NULL)
        describe_base(bench, record);
    const RtsProfiler profiler = {bench->builder, bench->reading, bench->runner, record->base};
    RtsProfile *profile = record->profile;
    const double start = rts_process_seconds();
    const gboolean profiled = (profile->parts != 0 || rts_profile_add_edges(profile, &profiler, error)) &&
                              (!(parts & ~profile->parts) || rts_profile_add_facts(profile, &profiler, error));
    record->profile_seconds += rts_process_seconds() - start;
    for (guint i = 0; i < bench->reading->edits->len; i++)
        g_clear_pointer(&bench->reading->edits->pdata[i], rts_edits_free);
    rts_bench_add_varying(bench, record->varying);
    return profiled;
}

gboolean rts_bench_prepare(RtsBench *bench, gboolean judging, GError **error)
{
    bench->judging = judging;
    return read_base(bench, FALSE, error) && (!judging || run_base(bench, error));
}

/* The base's model of a unit that the version leaves as it is, or NULL. */
static RtsModel *unchanged_model(const RtsBench *bench, const RtsUnit *unit)
{
    const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(bench->unit_numbers, unit->name));
    const RtsUnit *before = number != 0 ? rts_builder_base(bench->builder)->units->pdata[number - 1] : NULL;
    const gboolean same = before != NULL && before->flags == unit->flags &&
                          (before->text == unit->text || g_bytes_equal(before->text, unit->text));
    return same ? bench->reading->models->pdata[number - 1] : NULL;
}

static RtsProgram *read_version(const RtsBench *bench, const RtsBuild *build, const RtsProgram *base, GError **error)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func((GDestroyNotify)rts_model_free);
    g_autofree const RtsModel **models = g_new(const RtsModel *, build->units->len);
    for (guint i = 0; i < build->units->len; i++) {
        models[i] = unchanged_model(bench, build->units->pdata[i]);
        if (models[i] != NULL)
            continue;
        RtsModel *model = rts_unit_read(build->units->pdata[i], NULL, error);
        if (model == NULL)
            return NULL;
        g_ptr_array_add(own, model);
        models[i] = model;
    }
    return rts_link(build, models, base);
}

RtsVersion *rts_measure_version(const RtsBench *bench, const RtsRecord *record, const RtsVariant *variant, guint worker,
                                GError **error)
{
    g_autoptr(RtsBuild) build = rts_builder_build(bench->builder, variant, error);
    if (build == NULL)
        return NULL;
    g_autoptr(RtsVersion) version = rts_version_new(variant->name);
    const double start = rts_thread_seconds();
    version->program = read_version(bench, build, record->base, error);
    if (version->program == NULL)
        return NULL;
    version->graph_seconds = build->preprocess_seconds + rts_thread_seconds() - start;
    version->functions_modified = count_modified(record->base, version->program);
    version->lines_changed = build->lines_changed;
    if (bench->judging && (version->revealing = rts_runner_judge(bench->runner, build, worker, error)) == NULL)
        return NULL;
    return g_steal_pointer(&version);
}

void rts_bench_add_varying(const RtsBench *bench, RtsTestSet *varying)
{
    if (bench->baseline == NULL)
        return;
    g_autoptr(RtsTestSet) seen = rts_runner_varying(bench->runner);
    rts_test_set_add_all(varying, seen);
}

static gboolean has_cost(const RtsVersion *version, const char *technique)
{
    for (guint i = 0; i < version->analysis_costs->len; i++)
        if (g_str_equal(g_array_index(version->analysis_costs, RtsAnalysisCost, i).technique, technique))
            return TRUE;
    return FALSE;
}

gboolean rts_measure_techniques(const RtsRecord *record, RtsVersion *version)
{
    const RtsChange change = {record->base, version->program, record->profile, record->pool_size};
    const guint before = version->analysis_costs->len;
    for (const RtsTechnique *const *row = rts_techniques(); *row != NULL; row++) {
        const RtsTechnique *technique = *row;
        if (technique->analyse == NULL || technique->takes_percentage || (technique->needs & ~record->profile->parts) ||
            has_cost(version, technique->name))
            continue;
        g_autoptr(gsl_rng) random = rts_random_new(0, NULL);
        const double start = rts_thread_seconds();
        g_autoptr(RtsFindings) findings = rts_technique_analyse(technique->name, &change);
        rts_test_set_free(rts_technique_select_from_pool(findings, random));
        const RtsAnalysisCost cost = {g_strdup(technique->name), rts_thread_seconds() - start};
        g_array_append_val(version->analysis_costs, cost);
    }
    return version->analysis_costs->len > before;
}
