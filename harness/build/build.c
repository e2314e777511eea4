#include "harness/build/build.h"

#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/build/inventory.h"
#include "harness/build/lines.h"
#include "harness/subject/variant.h"

/* Without a setting, the base may take an hour, and any other build a margin beyond a multiple of what that took. */
enum { BASE_SECONDS = 3600, MARGIN_SECONDS = 10, TIMES_THE_BASE = 20 };

struct RtsBuilder {
    const RtsSubject *subject;
    RtsJobs jobs;
    RtsScratch *scratch;
    const RtsBuildMethod *method;
    gpointer state;
    RtsSurvey *sources; /* the base's, in a folder where nothing is built */
    RtsBuild *base;
    char *base_work;
    RtsInventory *inventory; /* the base's */
    double base_seconds;     /* by the clock on the wall or the processor's, whichever is more */
};

static void unit_free(gpointer data)
{
    RtsUnit *unit = data;
    g_free(unit->name);
    g_bytes_unref(unit->text);
    g_strfreev(unit->dialect);
    g_strfreev(unit->search);
    g_strfreev(unit->code_flags);
    g_free(unit);
}

static void file_free(gpointer data)
{
    RtsBuiltFile *file = data;
    g_free(file->path);
    g_clear_pointer(&file->units, g_array_unref);
    g_free(file);
}

/* The folders of all builds have paths of one length, so that a program's memory is laid out alike in each. */
static RtsBuild *build_new(const RtsBuilder *builder, GError **error)
{
    g_autofree char *work = g_build_filename(builder->scratch, "XXXXXX", NULL);
    if (g_mkdtemp(work) == NULL) {
        rts_fail_errno(error, "%s", work);
        return NULL;
    }
    RtsBuild *build = g_new0(RtsBuild, 1);
    build->folder = g_build_filename(work, "src", NULL);
    build->program = g_build_filename(build->folder, builder->subject->program, NULL);
    build->units = g_ptr_array_new_with_free_func(unit_free);
    build->files = g_ptr_array_new_with_free_func(file_free);
    build->dependencies = rts_dependencies_new();
    rts_dependencies_add_variables(build->dependencies, RTS_WORDS("*"));
    return build;
}

void rts_build_free(RtsBuild *build)
{
    g_autofree char *work = g_path_get_dirname(build->folder);
    rts_tree_remove(work);
    g_free(build->folder);
    g_free(build->program);
    g_strfreev(build->programs);
    g_ptr_array_unref(build->units);
    g_ptr_array_unref(build->files);
    rts_dependencies_free(build->dependencies);
    g_free(build->compiler);
    g_strfreev(build->uncompiled);
    g_free(build);
}

static RtsBuildJob start_job(const RtsBuilder *builder, RtsBuild *build, const char *work, RtsJobs jobs)
{
    double limit = builder->subject->build_time_limit;
    if (limit == 0)
        limit = build == builder->base ? BASE_SECONDS : MARGIN_SECONDS + TIMES_THE_BASE * builder->base_seconds;
    return (RtsBuildJob){builder->subject,
                         build,
                         work,
                         builder->base_work,
                         jobs,
                         limit,
                         g_get_monotonic_time(),
                         .log = {g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_variant_unref),
                                 g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref),
                                 g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref)}};
}

static void job_clear(RtsBuildJob *job)
{
    g_hash_table_unref(job->log.units);
    g_hash_table_unref(job->log.texts);
    g_ptr_array_unref(job->log.links);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RtsBuildJob, job_clear)

static gboolean is_watched(const RtsBuild *build)
{
    return rts_dependencies_blind_spot(build->dependencies) == NULL;
}

/* Then any version may differ from the base in any way. */
static void admit_blindness(const RtsBuilder *builder, RtsBuild *build, const char *name)
{
    if (is_watched(build) && is_watched(builder->base))
        return;
    RtsBuiltFile *everything = g_new(RtsBuiltFile, 1);
    *everything = (RtsBuiltFile){g_strdup(""), .outline = build == builder->base ? 1 : 2};
    g_ptr_array_insert(build->files, 0, everything);
    if (build == builder->base || is_watched(builder->base))
        rts_warn(
            "%s: the build of %s cannot be watched (%s), so safe techniques select every test, and nothing is kept "
            "in the cache",
            builder->subject->name, name, rts_dependencies_blind_spot(build->dependencies));
}

/* A compiler that has gone since, or that keeps its version to itself, is known by its path. */
static char *name_compilers(const RtsBuilder *builder)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < builder->inventory->compilers->len; i++) {
        const char *compiler = builder->inventory->compilers->pdata[i];
        g_autofree char *said = NULL;
        rts_tool_run(&(RtsToolCall){.argv = RTS_WORDS(compiler, "--version")}, &said, NULL);
        g_autofree char *name = said != NULL ? g_strndup(said, strcspn(said, "\n")) : g_path_get_basename(compiler);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return g_strjoinv("; ", (char **)names->pdata);
}

static void describe_base(RtsBuilder *builder)
{
    RtsBuild *base = builder->base;
    for (guint i = 0; i < builder->sources->entries->len; i++) {
        const RtsSurveyed *entry = builder->sources->entries->pdata[i];
        if (!g_hash_table_contains(builder->inventory->included, entry->path))
            continue;
        g_autoptr(GArray) lines = rts_code_lines(builder->sources->folder, entry->path);
        base->lines += lines->len;
    }
    base->compiler = name_compilers(builder);
    base->uncompiled = g_new0(char *, 1);
    admit_blindness(builder, base, "the base");
    if (base->units->len == 0 && *builder->subject->program != '\0')
        rts_warn(
            "%s: no program or library of the build is made of C as a compiler left it, so a change to one selects "
            "every test that runs it",
            builder->subject->name);
}

static void describe_changes(const RtsBuilder *builder, const RtsBuildJob *job, GHashTable *included)
{
    g_autoptr(GStrvBuilder) uncompiled = g_strv_builder_new();
    for (guint i = 0; i < job->changes->len; i++) {
        const char *path = job->changes->pdata[i];
        const gboolean is_removed = rts_survey_find(job->sources, path) == NULL;
        if (g_hash_table_contains(included, path) || (is_removed && rts_is_c_file(path))) {
            g_autoptr(GArray) before = rts_code_lines(builder->sources->folder, path);
            g_autoptr(GArray) after = rts_code_lines(job->build->folder, path);
            job->build->lines_changed += rts_code_lines_changed(before, after);
        } else if (rts_is_c_file(path)) {
            g_strv_builder_add(uncompiled, path);
        }
    }
    job->build->uncompiled = g_strv_builder_end(uncompiled);
}

/* A tool that fails here has found a fault in the sources. */
static void blame(const RtsBuilder *builder, const char *what, const char *name, GError **error)
{
    if (error != NULL && g_error_matches(*error, RTS_ERROR, RTS_ERROR_TOOL))
        (*error)->code = RTS_ERROR_BUILD;
    g_prefix_error(error, "%s: %s%s does not build: ", builder->subject->name, what, name);
}

static gboolean build_base(RtsBuilder *builder, GError **error)
{
    const RtsSubject *subject = builder->subject;
    g_autofree char *pristine = g_build_filename(builder->scratch, "base", NULL);
    if (!rts_variant_write(subject, subject->base, NULL, pristine, error))
        return FALSE;
    builder->sources = rts_survey_take(pristine, NULL, error);
    builder->state = builder->sources != NULL ? builder->method->open(subject, builder->scratch, error) : NULL;
    builder->base = builder->state != NULL ? build_new(builder, error) : NULL;
    if (builder->base == NULL || !rts_tree_copy(pristine, builder->base->folder, error))
        return FALSE;
    builder->base_work = g_path_get_dirname(builder->base->folder);
    g_auto(RtsBuildJob) job = start_job(builder, builder->base, builder->base_work, builder->jobs);
    job.sources = builder->sources;
    if (!builder->method->build(builder->state, &job, error))
        return FALSE;
    builder->base_seconds = MAX(builder->base->seconds, (double)(g_get_monotonic_time() - job.start) / G_USEC_PER_SEC);
    builder->inventory = rts_inventory_take(&job, NULL, error);
    return builder->inventory != NULL;
}

RtsBuilder *rts_builder_new(const RtsSubject *subject, RtsJobs jobs, GError **error)
{
    g_autoptr(RtsBuilder) builder = g_new(RtsBuilder, 1);
    *builder = (RtsBuilder){.subject = subject, .jobs = jobs};
    builder->method = subject->build != NULL ? &rts_wrapped_method : &rts_plain_method;
    builder->scratch = rts_scratch_new(error);
    if (builder->scratch == NULL)
        return NULL;
    if (!build_base(builder, error)) {
        blame(builder, "the base", "", error);
        return NULL;
    }
    describe_base(builder);
    return g_steal_pointer(&builder);
}

void rts_builder_free(RtsBuilder *builder)
{
    g_clear_pointer(&builder->inventory, rts_inventory_free);
    g_clear_pointer(&builder->base, rts_build_free);
    g_clear_pointer(&builder->sources, rts_survey_free);
    if (builder->state != NULL)
        builder->method->close(builder->state);
    g_clear_pointer(&builder->scratch, rts_scratch_free);
    g_free(builder->base_work);
    g_free(builder);
}

const RtsBuild *rts_builder_base(const RtsBuilder *builder)
{
    return builder->base;
}

const char *rts_builder_sources(const RtsBuilder *builder)
{
    return builder->sources->folder;
}

static gboolean build_version(const RtsBuilder *builder, const RtsVariant *variant, RtsBuild *build, GError **error)
{
    if (!rts_variant_write(builder->subject, variant, builder->sources->folder, build->folder, error))
        return FALSE;
    g_autoptr(RtsSurvey) sources = rts_survey_take(build->folder, NULL, error);
    if (sources == NULL)
        return FALSE;
    g_autoptr(GPtrArray) changes = rts_survey_changes(builder->sources, sources);
    if (variant->kind == RTS_VARIANT_TREE)
        rts_dates_renew_worked(build->folder, changes, builder->sources, builder->base->folder);
    else
        rts_dates_renew(build->folder, changes);
    g_autofree char *work = g_path_get_dirname(build->folder);
    g_auto(RtsBuildJob) job = start_job(builder, build, work, RTS_JOBS(1));
    job.sources = sources;
    job.changes = changes;
    if (!builder->method->build(builder->state, &job, error))
        return FALSE;
    g_autoptr(RtsInventory) inventory = rts_inventory_take(&job, builder->inventory, error);
    if (inventory == NULL)
        return FALSE;
    describe_changes(builder, &job, inventory->included);
    admit_blindness(builder, build, variant->name);
    return TRUE;
}

RtsBuild *rts_builder_build(const RtsBuilder *builder, const RtsVariant *variant, GError **error)
{
    g_autoptr(RtsBuild) build = build_new(builder, error);
    if (build != NULL && build_version(builder, variant, build, error))
        return g_steal_pointer(&build);
    blame(builder, "version ", variant->name, error);
    return NULL;
}

RtsBuild *rts_builder_build_rewritten(const RtsBuilder *builder, const GPtrArray *texts, GBytes *runtime,
                                      GError **error)
{
    g_autoptr(RtsBuild) build = build_new(builder, error);
    if (build == NULL)
        return NULL;
    g_autoptr(GArray) rewrites = g_array_new(FALSE, FALSE, sizeof(RtsRewrite));
    for (guint i = 0; i < texts->len; i++) {
        const RtsRewrite rewrite = {((const RtsUnit *)builder->base->units->pdata[i])->name,
                                    g_array_index(builder->inventory->keys, RtsHash, i), texts->pdata[i]};
        g_array_append_val(rewrites, rewrite);
    }
    g_autofree char *work = g_path_get_dirname(build->folder), *object = g_build_filename(work, "runtime.o", NULL);
    g_auto(RtsBuildJob) job = start_job(builder, build, work, builder->jobs);
    job.time_limit = MAX(job.time_limit, BASE_SECONDS); /* probes can make a compiler far slower */
    if (rts_tree_copy(builder->sources->folder, build->folder, error) &&
        rts_file_write(object, g_bytes_get_data(runtime, NULL), (gssize)g_bytes_get_size(runtime), error) &&
        builder->method->rewrite(builder->state, &job, rewrites, error))
        return g_steal_pointer(&build);
    blame(builder, "the base with probes", "", error);
    return NULL;
}
