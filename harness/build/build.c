/*
 * Every build but the first has parents: the base, and for a kept builder the latest version, or for a rewritten build
 * the one before it. It is replayed from the first parent that allows that (see replay.c), and else built whole with
 * what objects a parent has to offer.
 */
#include "harness/build/build.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/build/inventory.h"
#include "harness/build/lines.h"
#include "harness/build/work.h"
#include "harness/subject/variant.h"

/* Without a setting, the base may take an hour, and a version a margin beyond a multiple of what that took. */
enum { BASE_SECONDS = 3600, MARGIN_SECONDS = 10, TIMES_THE_BASE = 20 };

/* What changes while builds are made. */
typedef struct {
    GMutex lock;
    RtsBuildJob *latest;       /* a kept builder's version */
    RtsBuildJob *rewritten[2]; /* the newer first; two, since builds for edges and for facts take turns */
} Recent;

struct RtsBuilder {
    const RtsSubject *subject;
    RtsJobs jobs;
    RtsScratch *scratch; /* NULL if the builder is kept */
    char *folder;        /* which holds the work folders */
    int lock;            /* on a kept one, or -1 */
    RtsBuildJob *base;
    char *sources; /* the base's, in a folder where nothing is built */
    guint advances;
    Recent *recent;
};

/* A build to be made. */
typedef struct {
    const RtsBuilder *builder;
    const RtsVariant *variant; /* NULL: the base's sources as they are */
    RtsBuildJob *parent;       /* the first choice, before the base; or NULL */
    gboolean is_parent;
    RtsBuildJob *job;
    GPtrArray *changes; /* against the base, if there is one */
} Order;

static void order_clear(Order *order)
{
    g_clear_pointer(&order->changes, g_ptr_array_unref);
    g_clear_pointer(&order->job, rts_job_unref);
    g_clear_pointer(&order->parent, rts_job_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Order, order_clear)

static char *pristine_folder(const RtsBuildJob *job)
{
    return g_build_filename(job->work, "pristine", NULL);
}

static double time_limit(const RtsBuilder *builder, gboolean is_version)
{
    if (builder->subject->build_time_limit > 0)
        return builder->subject->build_time_limit;
    return is_version ? MARGIN_SECONDS + TIMES_THE_BASE * builder->base->lineage->seconds : BASE_SECONDS;
}

/* Also takes back what a replay that was given up has done, but for the objects that it made. */
static gboolean write_sources(Order *order, GError **error)
{
    const RtsBuilder *builder = order->builder;
    RtsBuildJob *job = order->job;
    if (job->sources != NULL) {
        rts_tree_remove(job->build.folder);
        g_autofree char *log = rts_log_path(job->work, "");
        g_autoptr(GPtrArray) names = rts_folder_list(log, NULL);
        for (guint i = 0; names != NULL && i < names->len; i++) {
            g_autofree char *path = rts_log_path(job->work, names->pdata[i]);
            if (g_str_has_suffix(path, ".step"))
                unlink(path);
        }
        g_clear_pointer(&order->changes, g_ptr_array_unref);
        g_clear_pointer(&job->sources, rts_survey_free);
    }
    if (order->variant != NULL
            ? !rts_variant_write(builder->subject, order->variant, builder->sources, job->build.folder, error)
            : !rts_tree_copy(builder->sources, job->build.folder, error))
        return FALSE;
    job->sources = rts_survey_take(job->build.folder, NULL, error);
    if (job->sources == NULL || builder->base == NULL || order->variant == NULL)
        return job->sources != NULL;
    order->changes = rts_survey_changes(builder->base->sources, job->sources);
    if (order->variant->kind == RTS_VARIANT_TREE)
        rts_dates_renew_worked(job->build.folder, order->changes, builder->base->sources, builder->base->built);
    else
        rts_dates_renew(job->build.folder, order->changes);
    return TRUE;
}

/* The sources have been written. */
static gboolean carry_out(Order *order, GError **error)
{
    RtsBuildJob *job = order->job, *const parents[] = {order->parent, order->builder->base};
    const RtsBuildJob *nearest = parents[0] != NULL ? parents[0] : parents[1];
    const gboolean has_command = job->subject->build != NULL;
    for (guint i = 0; has_command && i < G_N_ELEMENTS(parents); i++) {
        if (parents[i] == NULL)
            continue;
        if (!rts_wrapper_install(job, nearest, error))
            return FALSE;
        if (rts_replay(job, parents[i]))
            return rts_job_finish(job, error);
        if (!write_sources(order, error))
            return FALSE;
    }
    rts_job_start(job, NULL);
    if (has_command ? !rts_build_wrapped(job, nearest, error) : !rts_build_plain(job, nearest, order->is_parent, error))
        return FALSE;
    job->lineage->seconds = MAX(job->build.seconds, (double)(g_get_monotonic_time() - job->start) / G_USEC_PER_SEC);
    /* With a parent's objects this run says little about how long one may take. */
    if (order->builder->base != NULL)
        job->lineage->seconds = MAX(job->lineage->seconds, order->builder->base->lineage->seconds);
    return TRUE;
}

static gboolean start_order(Order *order, RtsJobs jobs, double limit, GError **error)
{
    order->job = rts_job_new(order->builder->subject, order->builder->folder, error);
    if (order->job == NULL)
        return FALSE;
    order->job->jobs = jobs;
    order->job->time_limit = limit;
    return write_sources(order, error);
}

/* Then a version may differ from the base in any way, so its file "" does. */
static void admit_blindness(const RtsBuilder *builder, RtsBuildJob *job, const char *name)
{
    const gboolean base_is_watched = builder->base == NULL || rts_job_is_watched(builder->base);
    if (rts_job_is_watched(job) && base_is_watched)
        return;
    RtsBuiltFile *everything = g_new(RtsBuiltFile, 1);
    *everything = (RtsBuiltFile){g_strdup(""), .outline = builder->base != NULL ? builder->advances + 2 : 1};
    g_ptr_array_insert(job->build.files, 0, everything);
    if (base_is_watched)
        rts_warn("%s: the build of %s cannot be watched (%s), so safe techniques select every test",
                 builder->subject->name, name, rts_dependencies_blind_spot(job->build.dependencies));
}

/* A step that links may also have compiled something else. */
static gboolean makes_only_units(const RtsBuildJob *job, GVariant *step)
{
    g_autofree const char **logged = NULL;
    g_variant_get_child(step, RTS_STEP_LOGGED, "^a&ay", &logged);
    gboolean has_unit = FALSE, links = FALSE, has_foreign = FALSE;
    for (const char **name = logged; *name != NULL; name++) {
        has_unit |= g_str_has_suffix(*name, ".unit");
        links |= g_str_has_suffix(*name, ".link");
    }
    for (guint i = 0; links && i < job->build.files->len; i++)
        has_foreign |= ((const RtsBuiltFile *)job->build.files->pdata[i])->foreign;
    return has_unit && !has_foreign;
}

static gboolean was_read(const RtsBuildJob *job, const char *source, gboolean but_for_units)
{
    g_autofree char *path = g_strconcat("src/", source, NULL);
    for (guint i = 0; i < job->steps->len; i++) {
        GVariant *step = ((const RtsBuildStep *)job->steps->pdata[i])->entry;
        g_auto(RtsStepFiles) inputs = rts_step_files(step, RTS_STEP_INPUTS);
        while (rts_step_files_next(&inputs))
            if (g_str_equal(inputs.path, path) && !(but_for_units && makes_only_units(job, step)))
                return TRUE;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lineage->lock);
    return g_hash_table_contains(job->lineage->others.read, source);
}

static gboolean describe(const Order *order, GError **error)
{
    const RtsBuilder *builder = order->builder;
    RtsBuildJob *job = order->job;
    job->inventory = rts_inventory_take(job, builder->base != NULL ? builder->base->inventory : NULL, error);
    if (job->inventory == NULL)
        return FALSE;
    g_autoptr(GStrvBuilder) uncompiled = g_strv_builder_new();
    for (guint i = 0; order->changes != NULL && i < order->changes->len; i++) {
        const char *path = order->changes->pdata[i];
        const gboolean is_removed = rts_survey_find(job->sources, path) == NULL;
        if (g_hash_table_contains(job->inventory->included, path) || (is_removed && rts_is_c_file(path))) {
            g_autoptr(GArray) before = rts_code_lines(builder->sources, path);
            g_autoptr(GArray) after = rts_code_lines(job->build.folder, path);
            job->build.lines_changed += rts_code_lines_changed(before, after);
        } else if (rts_is_c_file(path) && !was_read(job, path, FALSE)) {
            g_strv_builder_add(uncompiled, path);
        }
    }
    job->build.uncompiled = g_strv_builder_end(uncompiled);
    admit_blindness(builder, job, builder->base != NULL ? order->variant->name : "the base");
    return TRUE;
}

/* A compiler that has gone since, or that keeps its version to itself, is known by its path. */
static char *name_compilers(const GPtrArray *compilers)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < compilers->len; i++) {
        g_autofree char *said = NULL;
        rts_tool_run(&(RtsToolCall){.argv = RTS_WORDS(compilers->pdata[i], "--version")}, &said, NULL);
        g_autofree char *name =
            said != NULL ? g_strndup(said, strcspn(said, "\n")) : g_path_get_basename(compilers->pdata[i]);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return g_strjoinv("; ", (char **)names->pdata);
}

static void take_as_base(RtsBuilder *builder, RtsBuildJob *job)
{
    g_clear_pointer(&builder->base, rts_job_unref);
    builder->base = rts_job_ref(job);
    g_free(builder->sources);
    builder->sources = pristine_folder(job);
    for (guint i = 0; i < job->sources->entries->len; i++) {
        const RtsSurveyed *entry = job->sources->entries->pdata[i];
        if (!g_hash_table_contains(job->inventory->included, entry->path))
            continue;
        g_autoptr(GArray) lines = rts_code_lines(builder->sources, entry->path);
        job->build.lines += lines->len;
    }
    job->build.compiler = name_compilers(job->inventory->compilers);
}

/* A tool that fails here has found a fault in the sources. */
static gboolean blame(const RtsBuilder *builder, const char *what, const char *name, GError **error)
{
    if (error != NULL && g_error_matches(*error, RTS_ERROR, RTS_ERROR_TOOL))
        (*error)->code = RTS_ERROR_BUILD;
    g_prefix_error(error, "%s: %s%s does not build: ", builder->subject->name, what, name);
    return FALSE;
}

gboolean rts_builder_advance(RtsBuilder *builder, const RtsVariant *variant, GError **error)
{
    const gboolean is_first = builder->base == NULL;
    g_auto(Order) order = {builder, variant, .is_parent = TRUE};
    const gboolean started = start_order(&order, builder->jobs, time_limit(builder, !is_first), error);
    g_autofree char *pristine = started ? pristine_folder(order.job) : NULL;
    if (!started || !rts_tree_copy(order.job->build.folder, pristine, error) || !carry_out(&order, error) ||
        !describe(&order, error))
        return blame(builder, is_first ? "the base" : "version ", is_first ? "" : variant->name, error);
    take_as_base(builder, order.job);
    builder->advances += is_first ? 0 : 1;
    if (is_first && order.job->build.units->len == 0 && *builder->subject->program != '\0')
        rts_warn(
            "%s: no program or library of the build is made of C as a compiler left it, so a change to one selects "
            "every test that runs it",
            builder->subject->name);
    return TRUE;
}

static RtsBuilder *builder_in(const RtsSubject *subject, RtsJobs jobs, const char *folder, RtsScratch *scratch,
                              int lock)
{
    RtsBuilder *builder = g_new(RtsBuilder, 1);
    *builder = (RtsBuilder){subject, jobs, scratch, g_strdup(folder), lock, .recent = g_new0(Recent, 1)};
    g_mutex_init(&builder->recent->lock);
    return builder;
}

static gboolean build_base(RtsBuilder *builder, GError **error)
{
    if (builder->subject->build != NULL && !rts_wrapper_write(builder->subject, builder->folder, error))
        return blame(builder, "the base", "", error);
    return rts_builder_advance(builder, builder->subject->base, error);
}

RtsBuilder *rts_builder_new(const RtsSubject *subject, RtsJobs jobs, GError **error)
{
    RtsScratch *scratch = rts_scratch_new(error);
    g_autoptr(RtsBuilder) builder = scratch != NULL ? builder_in(subject, jobs, scratch, scratch, -1) : NULL;
    return builder != NULL && build_base(builder, error) ? g_steal_pointer(&builder) : NULL;
}

void rts_builder_free(RtsBuilder *builder)
{
    g_clear_pointer(&builder->base, rts_job_unref);
    g_clear_pointer(&builder->recent->latest, rts_job_unref);
    for (guint i = 0; i < G_N_ELEMENTS(builder->recent->rewritten); i++)
        g_clear_pointer(&builder->recent->rewritten[i], rts_job_unref);
    g_mutex_clear(&builder->recent->lock);
    g_free(builder->recent);
    g_clear_pointer(&builder->scratch, rts_scratch_free);
    if (builder->lock >= 0)
        close(builder->lock);
    g_free(builder->folder);
    g_free(builder->sources);
    g_free(builder);
}

const RtsBuild *rts_builder_base(const RtsBuilder *builder)
{
    return &builder->base->build;
}

gboolean rts_builder_has_other_use(const RtsBuilder *builder, const char *source)
{
    return !rts_job_is_watched(builder->base) || was_read(builder->base, source, TRUE);
}

const char *rts_builder_sources(const RtsBuilder *builder)
{
    return builder->sources;
}

/* What a kept folder holds beside the work folders. A link that is named by the key leads to the base's. */
#define LATEST "latest" /* a link likewise */
#define PARSED "parsed"

char *rts_builder_parsed_folder(const RtsBuilder *builder)
{
    return builder->scratch == NULL ? g_build_filename(builder->folder, PARSED, NULL) : NULL;
}

static void keep_as(const RtsBuilder *builder, RtsBuildJob *job, const char *role)
{
    if (builder->recent->latest == NULL) /* the first call is slow anyway */
        rts_replay_prepare(job, builder->jobs);
    g_autofree char *link = g_build_filename(builder->folder, role, NULL), *name = g_path_get_basename(job->work);
    unlink(link);
    job->is_kept = rts_job_save(job) && symlink(name, link) == 0;
}

/* NULL unless the folder still holds all that the build left. */
static RtsBuildJob *take_up(const RtsBuilder *builder, const char *role)
{
    g_autofree char *link = g_build_filename(builder->folder, role, NULL), *work = realpath(link, NULL);
    g_autoptr(RtsBuildJob) job = work != NULL ? rts_job_load(builder->subject, work) : NULL;
    if (job == NULL || !rts_survey_holds(job->built, job->build.folder))
        return NULL;
    job->time_limit = time_limit(builder, FALSE);
    return g_steal_pointer(&job);
}

static void take_up_base(RtsBuilder *builder, const char *role)
{
    g_auto(Order) order = {builder, .job = take_up(builder, role)};
    g_autofree char *pristine = order.job != NULL ? pristine_folder(order.job) : NULL;
    if (order.job != NULL && rts_survey_holds(order.job->sources, pristine) && describe(&order, NULL))
        take_as_base(builder, order.job);
}

/* Removes what a killed process left, and all that is of no more use. */
static void tidy(const RtsBuilder *builder, const char *role)
{
    const RtsBuildJob *latest = builder->recent->latest;
    g_autoptr(GPtrArray) names = rts_folder_list(builder->folder, NULL);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(builder->folder, names->pdata[i], NULL);
        const gboolean is_used = g_strv_contains(RTS_WORDS(role, LATEST, PARSED), names->pdata[i]) ||
                                 (latest != NULL && g_str_equal(path, latest->work));
        if (builder->base == NULL || !(is_used || g_str_equal(path, builder->base->work)))
            rts_tree_remove(path);
    }
}

/* Builds break on a path with blanks and the like, and need to run what they make. */
static gboolean suits_builds(const char *folder)
{
    struct statvfs disk;
    return g_regex_match_simple("^[\\w./+-]+$", folder, G_REGEX_RAW, 0) && statvfs(folder, &disk) == 0 &&
           !(disk.f_flag & ST_NOEXEC);
}

RtsBuilder *rts_builder_open_kept(const RtsSubject *subject, RtsHash key, RtsJobs jobs, GError **error)
{
    g_autofree char *own = realpath(subject->folder, NULL), *name = rts_log_name(rts_hash_text(0, own), "build");
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "rtslab", name, NULL);
    g_autofree char *folder = g_mkdir_with_parents(path, 0700) == 0 ? realpath(path, NULL) : NULL;
    const int lock = folder != NULL && suits_builds(folder) ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0) {
        if (lock >= 0)
            close(lock);
        return rts_builder_new(subject, jobs, error);
    }
    g_autoptr(RtsBuilder) builder = builder_in(subject, jobs, folder, NULL, lock);
    g_autofree char *role = rts_log_name(key, "base");
    take_up_base(builder, role);
    builder->recent->latest = builder->base != NULL ? take_up(builder, LATEST) : NULL;
    tidy(builder, role);
    if (builder->base != NULL)
        return subject->build == NULL || rts_wrapper_write(subject, folder, error) ? g_steal_pointer(&builder) : NULL;
    if (!build_base(builder, error))
        return NULL;
    keep_as(builder, builder->base, role);
    return g_steal_pointer(&builder);
}

RtsBuild *rts_builder_build(const RtsBuilder *builder, const RtsVariant *variant, GError **error)
{
    const gboolean is_kept = builder->scratch == NULL;
    RtsBuildJob *latest = builder->recent->latest;
    g_auto(Order) order = {builder, variant, latest != NULL ? rts_job_ref(latest) : NULL, .is_parent = is_kept};
    if (!start_order(&order, is_kept ? builder->jobs : RTS_JOBS(1), time_limit(builder, TRUE), error) ||
        !carry_out(&order, error) || !describe(&order, error)) {
        blame(builder, "version ", variant->name, error);
        return NULL;
    }
    if (is_kept) {
        keep_as(builder, order.job, LATEST);
        if (latest != NULL)
            latest->is_kept = FALSE;
        g_clear_pointer(&builder->recent->latest, rts_job_unref);
        builder->recent->latest = rts_job_ref(order.job);
    }
    return &rts_job_ref(order.job)->build;
}

static gboolean write_probed(const Order *order, const GPtrArray *texts, GBytes *runtime, GError **error)
{
    RtsBuildJob *job = order->job;
    g_autofree char *folder = g_build_filename(job->work, "probed", NULL);
    g_autofree char *object = g_build_filename(job->work, RTS_RUNTIME_PATH, NULL);
    if (!rts_folder_make(folder, error) ||
        !rts_file_write(object, g_bytes_get_data(runtime, NULL), (gssize)g_bytes_get_size(runtime), error))
        return FALSE;
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *name = rts_log_name(g_array_index(order->builder->base->inventory->keys, RtsHash, i), "i");
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GBytes) text = rts_bytes_replace(texts->pdata[i], RTS_WORK_MASK, job->work);
        if (!rts_file_write(path, g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text), error))
            return FALSE;
    }
    job->probed = rts_survey_take(folder, NULL, error);
    return job->probed != NULL;
}

/* The recent rewritten build that has the most texts in common with this one, or NULL if none has any. */
static RtsBuildJob *find_likest(Recent *recent, const RtsSurvey *probed)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recent->lock);
    RtsBuildJob *likest = NULL;
    guint most = 0;
    for (guint i = 0; i < G_N_ELEMENTS(recent->rewritten) && recent->rewritten[i] != NULL; i++) {
        guint common = 0;
        for (guint k = 0; k < probed->entries->len; k++) {
            const RtsSurveyed *text = probed->entries->pdata[k];
            if (g_str_has_suffix(text->path, ".i") &&
                rts_survey_state(recent->rewritten[i]->probed, text->path) == text->content)
                common++;
        }
        likest = common > most ? recent->rewritten[i] : likest;
        most = MAX(most, common);
    }
    return likest != NULL ? rts_job_ref(likest) : NULL;
}

/* It takes the place of its parent, or else of the older one. */
static void remember_rewritten(Recent *recent, const Order *order)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recent->lock);
    const guint replaced = recent->rewritten[0] == order->parent ? 0 : 1;
    g_clear_pointer(&recent->rewritten[replaced], rts_job_unref);
    recent->rewritten[replaced] = recent->rewritten[0];
    recent->rewritten[0] = rts_job_ref(order->job);
}

static gboolean check_rewritten(const Order *order, GError **error)
{
    const RtsBuildJob *base = order->builder->base;
    for (guint i = 0; base->subject->build != NULL && i < base->build.units->len; i++) {
        g_autofree char *name = rts_log_name(g_array_index(base->inventory->keys, RtsHash, i), "used");
        g_autofree char *used = rts_log_path(order->job->work, name);
        if (access(used, F_OK) != 0)
            return rts_fail(error, RTS_ERROR_BUILD,
                            "a second build of the same sources did not compile %s as the first did",
                            ((const RtsUnit *)base->build.units->pdata[i])->name);
    }
    return TRUE;
}

RtsBuild *rts_builder_build_rewritten(const RtsBuilder *builder, const GPtrArray *texts, GBytes *runtime,
                                      GError **error)
{
    g_auto(Order) order = {builder, .is_parent = TRUE};
    const double limit = MAX(time_limit(builder, FALSE), BASE_SECONDS); /* probes can make a compiler far slower */
    const gboolean started =
        start_order(&order, builder->jobs, limit, error) && write_probed(&order, texts, runtime, error);
    order.parent = started ? find_likest(builder->recent, order.job->probed) : NULL;
    if (!started || !carry_out(&order, error) || !check_rewritten(&order, error)) {
        blame(builder, "the base with probes", "", error);
        return NULL;
    }
    remember_rewritten(builder->recent, &order);
    return &rts_job_ref(order.job)->build;
}
