#include "harness/build/build.h"

#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/build/data.h"
#include "harness/build/lines.h"
#include "harness/build/method.h"
#include "harness/subject/variant.h"

struct RtsBuilder {
    const RtsSubject *subject;
    RtsJobs jobs;
    RtsScratch *scratch;
    const RtsBuildMethod *method;
    gpointer state;
    RtsSources *sources; /* the base's, in a folder where nothing is built */
    RtsBuild *base;
};

RtsUnit *rts_build_add_unit(RtsBuild *build, const char *name)
{
    RtsUnit *unit = g_new0(RtsUnit, 1);
    unit->name = g_strdup(name);
    g_ptr_array_add(build->units, unit);
    return unit;
}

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

GStrv rts_build_environment(void)
{
    GStrv environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    const char *const *names = RTS_WORDS("CFLAGS", "CPPFLAGS", "LDFLAGS", "MAKEFLAGS", "MFLAGS", "MAKELEVEL");
    for (; *names != NULL; names++)
        environment = g_environ_unsetenv(environment, *names);
    return g_environ_setenv(environment, "SOURCE_DATE_EPOCH", "946684800", TRUE);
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
    build->uncompiled = g_new0(char *, 1);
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

static void count_lines(const RtsBuilder *builder, const RtsBuildJob *job)
{
    const GPtrArray *paths = job->changes != NULL ? job->changes : job->sources->paths;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const gboolean is_removed = !g_hash_table_contains(job->sources->contents, path);
        if (!g_hash_table_contains(job->included, path) && !(is_removed && rts_is_c_file(path)))
            continue;
        g_autoptr(GArray) before = rts_code_lines(builder->sources->folder, path);
        if (job->changes == NULL) {
            job->build->lines += before->len;
        } else {
            g_autoptr(GArray) after = rts_code_lines(job->build->folder, path);
            job->build->lines_changed += rts_code_lines_changed(before, after);
        }
    }
}

/* A whole tree holds much that nobody meant as a change. */
static void warn_of_data(const RtsBuilder *builder, const RtsVariant *variant, const RtsBuildJob *job)
{
    const char *file = job->build->data != builder->base->data ? rts_data_first_change(builder->subject, job) : NULL;
    if (file != NULL)
        rts_warn("%s: %s differs from the base's and may affect any test; if none reads it, add it to 'ignore' in "
                 "subject.conf",
                 variant->name, file);
}

/* Builds the sources that are in the build's folder. */
static gboolean run_method(const RtsBuilder *builder, const RtsVariant *variant, RtsBuild *build, GError **error)
{
    const gboolean is_base = build == builder->base;
    g_autoptr(RtsSources) sources = rts_sources_read(build->folder, error);
    if (sources == NULL)
        return FALSE;
    g_autofree char *work = g_path_get_dirname(build->folder);
    g_autoptr(GPtrArray) changes = is_base ? NULL : rts_sources_changes(builder->sources, sources);
    g_autoptr(GHashTable) included = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    const RtsBuildJob job = {build, work, is_base ? builder->jobs : RTS_JOBS(1), sources, changes, included};
    if (!is_base && variant->kind == RTS_VARIANT_TREE)
        rts_dates_renew_worked(build->folder, changes, builder->sources, builder->base->folder);
    else if (!is_base)
        rts_dates_renew(build->folder, changes);
    if (!builder->method->build(builder->state, &job, error))
        return FALSE;

    RtsBuiltFile *whole = g_new(RtsBuiltFile, 1);
    *whole = (RtsBuiltFile){g_strdup(""),
                            rts_hash_number(build->linking, build->data),
                            0,
                            g_array_new(FALSE, FALSE, sizeof(guint)),
                            build->foreign,
                            FALSE};
    for (guint i = 0; i < build->units->len; i++)
        g_array_append_val(whole->units, i);
    g_ptr_array_add(build->files, whole);
    const RtsToolCall call = {.argv = RTS_WORDS(builder->subject->compiler, "--version")};
    if (is_base && rts_tool_run(&call, &build->compiler, NULL))
        build->compiler[strcspn(build->compiler, "\n")] = '\0';
    count_lines(builder, &job);
    if (!is_base && (variant->kind == RTS_VARIANT_TREE || variant->kind == RTS_VARIANT_REVISION))
        warn_of_data(builder, variant, &job);
    return TRUE;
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
    g_autofree char *shared = g_build_filename(builder->scratch, "shared", NULL);
    return rts_variant_write(subject, subject->base, NULL, pristine, error) &&
           (builder->sources = rts_sources_read(pristine, error)) != NULL && rts_folder_make(shared, error) &&
           (builder->state = builder->method->open(subject, shared, error)) != NULL &&
           (builder->base = build_new(builder, error)) != NULL &&
           rts_tree_copy(pristine, builder->base->folder, error) &&
           run_method(builder, subject->base, builder->base, error);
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
    return g_steal_pointer(&builder);
}

void rts_builder_free(RtsBuilder *builder)
{
    g_clear_pointer(&builder->base, rts_build_free);
    g_clear_pointer(&builder->sources, rts_sources_free);
    if (builder->state != NULL)
        builder->method->close(builder->state);
    g_clear_pointer(&builder->scratch, rts_scratch_free);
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

RtsBuild *rts_builder_build(const RtsBuilder *builder, const RtsVariant *variant, GError **error)
{
    g_autoptr(RtsBuild) build = build_new(builder, error);
    if (build != NULL && rts_variant_write(builder->subject, variant, builder->sources->folder, build->folder, error) &&
        run_method(builder, variant, build, error))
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
    g_autofree char *work = g_path_get_dirname(build->folder);
    g_autofree char *object = g_build_filename(work, "runtime.o", NULL);
    const RtsBuildJob job = {.build = build, .work = work, .jobs = builder->jobs, .sources = builder->sources};
    if (rts_tree_copy(builder->sources->folder, build->folder, error) &&
        rts_file_write(object, g_bytes_get_data(runtime, NULL), (gssize)g_bytes_get_size(runtime), error) &&
        builder->method->rewrite(builder->state, &job, texts, object, error))
        return g_steal_pointer(&build);
    blame(builder, "the base with probes", "", error);
    return NULL;
}
