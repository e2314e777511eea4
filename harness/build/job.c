#include "harness/build/job.h"

#include "core/error.h"
#include "core/files.h"
#include "harness/build/inventory.h"
#include "harness/build/link.h"
#include "harness/build/work.h"

/* Work folders have paths of one length, even in different runs, so that a program is laid out alike in each. */
enum { WORK_LENGTH = 72 };

/* The surveys, the steps' names, the lineage, the seconds, and the dependencies. */
#define SAVED_TYPE "(" RTS_SURVEY_TYPE RTS_SURVEY_TYPE "aayaayaaybaaydday)"
#define SAVED_FORMAT "(@" RTS_SURVEY_TYPE "@" RTS_SURVEY_TYPE "^aay^aay^aayb^aaydd@ay)"

static void unit_free(gpointer data)
{
    RtsUnit *unit = data;
    g_free(unit->name);
    g_bytes_unref(unit->text);
    g_strfreev(unit->dialect);
    g_strfreev(unit->search);
    g_strfreev(unit->code_flags);
    g_strfreev(unit->checks);
    g_free(unit);
}

static void file_free(gpointer data)
{
    RtsBuiltFile *file = data;
    g_free(file->path);
    g_clear_pointer(&file->units, g_array_unref);
    g_free(file);
}

static void step_free(gpointer data)
{
    RtsBuildStep *step = data;
    g_free(step->name);
    g_variant_unref(step->entry);
    g_free(step);
}

static void lineage_clear(gpointer data)
{
    RtsLineage *lineage = data;
    g_mutex_clear(&lineage->lock);
    g_hash_table_unref(lineage->others.read);
    g_hash_table_unref(lineage->others.sought);
    g_hash_table_unref(lineage->dated);
}

static RtsBuildJob *job_in(const RtsSubject *subject, const char *work)
{
    RtsBuildJob *job = g_atomic_rc_box_new(RtsBuildJob);
    *job = (RtsBuildJob){.build = {.folder = g_build_filename(work, "src", NULL),
                                   .program = g_build_filename(work, "src", subject->program, NULL),
                                   .units = g_ptr_array_new_with_free_func(unit_free),
                                   .files = g_ptr_array_new_with_free_func(file_free),
                                   .sonames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)},
                         .subject = subject,
                         .work = g_strdup(work),
                         .jobs = RTS_JOBS(1),
                         .steps = g_ptr_array_new_with_free_func(step_free),
                         .units = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_variant_unref),
                         .links = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref)};
    return job;
}

RtsBuildJob *rts_job_new(const RtsSubject *subject, const char *scratch, GError **error)
{
    g_autofree char *padding =
        g_strnfill((gsize)MAX(WORK_LENGTH - (int)(strlen(scratch) + strlen("/wXXXXXX")), 0), '_');
    g_autofree char *work = g_strconcat(scratch, "/w", padding, "XXXXXX", NULL);
    if (g_mkdtemp(work) == NULL) {
        rts_fail_errno(error, "%s", work);
        return NULL;
    }
    g_autoptr(RtsBuildJob) job = job_in(subject, work);
    job->build.dependencies = rts_dependencies_new();
    rts_dependencies_add_variables(job->build.dependencies, (const char *const[]){"*", NULL});
    g_autofree char *log = rts_log_path(work, "");
    return rts_folder_make(log, error) ? g_steal_pointer(&job) : NULL;
}

RtsBuildJob *rts_job_ref(RtsBuildJob *job)
{
    return g_atomic_rc_box_acquire(job);
}

static void job_clear(gpointer data)
{
    RtsBuildJob *job = data;
    if (!job->is_kept)
        rts_tree_remove(job->work);
    g_clear_pointer(&job->inventory, rts_inventory_free);
    g_free(job->build.folder);
    g_free(job->build.program);
    g_strfreev(job->build.programs);
    g_ptr_array_unref(job->build.units);
    g_ptr_array_unref(job->build.files);
    g_hash_table_unref(job->build.sonames);
    g_clear_pointer(&job->build.dependencies, rts_dependencies_free);
    g_free(job->build.compiler);
    g_strfreev(job->build.uncompiled);
    g_free(job->work);
    if (job->lineage != NULL)
        g_atomic_rc_box_release_full(job->lineage, lineage_clear);
    g_clear_pointer(&job->sources, rts_survey_free);
    g_clear_pointer(&job->probed, rts_survey_free);
    g_clear_pointer(&job->built, rts_survey_free);
    g_ptr_array_unref(job->steps);
    g_hash_table_unref(job->units);
    g_ptr_array_unref(job->links);
}

void rts_job_unref(RtsBuildJob *job)
{
    g_atomic_rc_box_release_full(job, job_clear);
}

void rts_build_free(RtsBuild *build)
{
    rts_job_unref((RtsBuildJob *)build);
}

static GHashTable *path_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void rts_job_start(RtsBuildJob *job, RtsLineage *lineage)
{
    job->start = g_get_monotonic_time();
    if (job->lineage != NULL)
        g_atomic_rc_box_release_full(job->lineage, lineage_clear);
    job->lineage = lineage != NULL ? g_atomic_rc_box_acquire(lineage) : g_atomic_rc_box_new(RtsLineage);
    if (lineage != NULL)
        return;
    *job->lineage = (RtsLineage){.others = {path_set_new(), path_set_new()}, .dated = path_set_new()};
    g_mutex_init(&job->lineage->lock);
}

gboolean rts_job_is_watched(const RtsBuildJob *job)
{
    return rts_dependencies_blind_spot(job->build.dependencies) == NULL;
}

RtsStepFiles rts_step_files(GVariant *step, gsize field)
{
    RtsStepFiles files = {.files = g_variant_get_child_value(step, field)};
    g_variant_iter_init(&files.each, files.files);
    return files;
}

gboolean rts_step_files_next(RtsStepFiles *files)
{
    return g_variant_iter_next(&files->each, "(^&ayt)", &files->path, &files->state);
}

void rts_step_files_clear(RtsStepFiles *files)
{
    g_variant_unref(files->files);
}

static const char **logged_by(const RtsBuildStep *step)
{
    const char **names = NULL;
    g_variant_get_child(step->entry, RTS_STEP_LOGGED, "^a&ay", &names);
    return names;
}

gboolean rts_job_adopt(const RtsBuildJob *job, const RtsBuildJob *parent, const RtsBuildStep *step)
{
    g_autofree const char **names = logged_by(step);
    for (const char **name = names; *name != NULL; name++)
        if (!rts_log_adopt(job->work, parent->work, *name))
            return FALSE;
    return rts_log_adopt(job->work, parent->work, step->name);
}

static gboolean read_step(RtsBuildJob *job, const char *name)
{
    const RtsBuildStep step = {g_strdup(name), rts_log_read(job->work, name, RTS_STEP_TYPE)};
    if (step.entry == NULL) {
        g_free(step.name);
        return FALSE;
    }
    g_ptr_array_add(job->steps, g_memdup2(&step, sizeof step));
    g_autofree const char **names = logged_by(&step);
    for (const char **logged = names; *logged != NULL; logged++) {
        const gboolean is_unit = g_str_has_suffix(*logged, ".unit");
        if (!is_unit && !g_str_has_suffix(*logged, ".link"))
            continue;
        GVariant *entry = rts_log_read(job->work, *logged, is_unit ? RTS_UNIT_TYPE : RTS_LINK_TYPE);
        if (entry == NULL)
            return FALSE;
        if (is_unit)
            g_hash_table_insert(job->units, RTS_HASH_KEY(g_ascii_strtoull(*logged, NULL, 16)), entry);
        else
            g_ptr_array_add(job->links, entry);
    }
    return TRUE;
}

/* libtool's script would link the program again when it is first run. */
static gboolean find_program(RtsBuildJob *job, GError **error)
{
    RtsBuild *build = &job->build;
    if (*job->subject->program == '\0' || job->subject->build == NULL)
        return TRUE;
    g_autoptr(GBytes) content = rts_file_map(build->program);
    if (content == NULL || !g_file_test(build->program, G_FILE_TEST_IS_EXECUTABLE))
        return rts_fail(error, RTS_ERROR_BUILD, "'%s' made no program '%s'", job->subject->build,
                        job->subject->program);
    g_autoptr(RtsElf) elf = rts_elf_new(content);
    if (elf == NULL && rts_bytes_contain(content, " - temporary wrapper script for ")) {
        g_autofree char *folder = g_path_get_dirname(build->program), *name = g_path_get_basename(build->program);
        g_free(build->program);
        build->program = g_build_filename(folder, ".libs", name, NULL);
    }
    return TRUE;
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

gboolean rts_job_finish(RtsBuildJob *job, GError **error)
{
    g_autofree char *log = rts_log_path(job->work, "");
    g_autoptr(GPtrArray) names = rts_folder_list(log, error);
    if (names == NULL || !find_program(job, error))
        return FALSE;
    g_ptr_array_sort(names, compare_paths);
    for (guint i = 0; i < names->len; i++)
        if (g_str_has_suffix(names->pdata[i], ".step") && !read_step(job, names->pdata[i]))
            return rts_fail(error, RTS_ERROR_SYSTEM, "%s: the build's log is incomplete", log);
    job->built = rts_survey_take(job->build.folder, job->sources, error);
    return job->built != NULL;
}

gboolean rts_job_save(RtsBuildJob *job)
{
    g_autofree const char **steps = g_new0(const char *, job->steps->len + 1);
    for (guint i = 0; i < job->steps->len; i++)
        steps[i] = ((const RtsBuildStep *)job->steps->pdata[i])->name;
    const RtsLineage *lineage = job->lineage;
    g_autofree gpointer *read = g_hash_table_get_keys_as_array(lineage->others.read, NULL);
    g_autofree gpointer *sought = g_hash_table_get_keys_as_array(lineage->others.sought, NULL);
    g_autofree gpointer *dated = g_hash_table_get_keys_as_array(lineage->dated, NULL);
    g_autoptr(GBytes) dependencies = rts_dependencies_save(job->build.dependencies, NULL);
    GVariant *saved = g_variant_new(SAVED_FORMAT, rts_survey_save(job->sources), rts_survey_save(job->built), steps,
                                    read, sought, lineage->is_tried, dated, lineage->seconds, job->build.seconds,
                                    g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, dependencies, TRUE));
    return job->is_kept = rts_log_write(job->work, "job", saved);
}

static void add_paths(GHashTable *set, GStrv paths)
{
    for (char **path = paths; *path != NULL; path++)
        g_hash_table_add(set, g_steal_pointer(path));
}

RtsBuildJob *rts_job_load(const RtsSubject *subject, const char *work)
{
    g_autoptr(GVariant) saved = rts_log_read(work, "job", SAVED_TYPE), sources = NULL, built = NULL, stamps = NULL;
    if (saved == NULL)
        return NULL;
    g_autoptr(RtsBuildJob) job = job_in(subject, work);
    rts_job_start(job, NULL);
    g_auto(GStrv) steps = NULL, read = NULL, sought = NULL, dated = NULL;
    g_variant_get(saved, SAVED_FORMAT, &sources, &built, &steps, &read, &sought, &job->lineage->is_tried, &dated,
                  &job->lineage->seconds, &job->build.seconds, &stamps);
    add_paths(job->lineage->others.read, read);
    add_paths(job->lineage->others.sought, sought);
    add_paths(job->lineage->dated, dated);
    job->sources = rts_survey_load(job->build.folder, sources);
    job->built = rts_survey_load(job->build.folder, built);
    g_autoptr(GBytes) bytes = g_bytes_new(g_variant_get_data(stamps), g_variant_get_size(stamps));
    job->build.dependencies = rts_dependencies_load(bytes);
    job->is_kept = job->build.dependencies != NULL && job->sources->entries->len > 0 && find_program(job, NULL);
    for (char **step = steps; job->is_kept && *step != NULL; step++)
        job->is_kept = read_step(job, *step);
    return job->is_kept ? g_steal_pointer(&job) : NULL;
}
