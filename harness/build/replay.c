/*
 * Building without the build command. We saw each step of the parent's build (a call of a compiler, a linker or `ar`),
 * with the files that it read and wrote, and we saw what all other processes read: make, configure, scripts. If none of
 * those others read a file that differs now, they would do just what they did. So it is enough to copy what the parent
 * made and to repeat the steps that read a differing file, and those that read what these then write differently.
 * The Makefile's own dependencies play no part, and may be wrong.
 *
 * A step ran on the files as they were at its time, but is repeated among those that the build left. So every state
 * that a step saw is checked against the one that it will find, or that the step before it wrote. At the first doubt
 * we give up, and the build command runs after all.
 *
 * The others also look at dates, unseen: a newer main.c may make them generate a header that came with the sources.
 * So once for each lineage the build command is tried on the built tree with the C files' dates in one order, and again
 * in the opposite one. Whatever is read then, outside the known steps, counts as read by others.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/files.h"
#include "core/parallel.h"
#include "core/tool.h"
#include "harness/build/job.h"
#include "harness/build/work.h"

#define SOURCES "src/"

static gboolean is_untouched_source(const RtsBuildJob *job, const char *path)
{
    const RtsSurveyed *source = rts_survey_find(job->sources, path), *built = rts_survey_find(job->built, path);
    return source != NULL && built != NULL && source->mode == built->mode &&
           (source->content == built->content || S_ISDIR(built->mode));
}

/* Fails if a test has changed the parent's file. Without `times` the copy keeps the original's. */
static gboolean copy_entry(const RtsBuildJob *job, const RtsBuildJob *parent, const RtsSurveyed *entry,
                           const struct timespec *times)
{
    g_autofree char *from = g_build_filename(parent->build.folder, entry->path, NULL);
    g_autofree char *to = g_build_filename(job->build.folder, entry->path, NULL);
    if (S_ISDIR(entry->mode))
        return rts_folder_make(to, NULL) && chmod(to, entry->mode) == 0;
    g_autofree char *target = S_ISLNK(entry->mode) ? g_file_read_link(from, NULL) : NULL;
    g_autoptr(GBytes) bytes = target != NULL         ? g_bytes_new(target, strlen(target))
                              : S_ISREG(entry->mode) ? rts_file_read(from, NULL)
                                                     : NULL;
    struct stat status;
    if (bytes == NULL || lstat(from, &status) != 0 ||
        rts_hash_masked(entry->mode & S_IFMT, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), parent->work) !=
            entry->content)
        return FALSE;
    g_autoptr(GBytes) moved = rts_bytes_replace(bytes, parent->work, job->work);
    gsize size = 0;
    const char *data = g_bytes_get_data(moved, &size);
    g_autofree char *new_target = target != NULL ? g_strndup(data, size) : NULL;
    unlink(to);
    const gboolean copied = new_target != NULL
                                ? symlink(new_target, to) == 0
                                : rts_file_write(to, data, (gssize)size, NULL) && chmod(to, entry->mode) == 0;
    const struct timespec own[] = {status.st_atim, status.st_mtim};
    return copied && utimensat(AT_FDCWD, to, times != NULL ? times : own, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Does to the job's sources what the parent's build did to its own. All that it made gets one date. */
static gboolean copy_made(const RtsBuildJob *job, const RtsBuildJob *parent)
{
    struct timespec now[2];
    clock_gettime(CLOCK_REALTIME_COARSE, &now[0]);
    now[1] = now[0];
    for (guint i = 0; i < parent->sources->entries->len; i++) {
        const char *path = ((const RtsSurveyed *)parent->sources->entries->pdata[i])->path;
        g_autofree char *gone =
            rts_survey_find(parent->built, path) == NULL ? g_build_filename(job->build.folder, path, NULL) : NULL;
        if (gone != NULL)
            rts_tree_remove(gone);
    }
    for (guint i = 0; i < parent->built->entries->len; i++) {
        const RtsSurveyed *entry = parent->built->entries->pdata[i];
        if (!is_untouched_source(parent, entry->path) && !copy_entry(job, parent, entry, now))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_repeatable(GVariant *step)
{
    gboolean repeatable = FALSE;
    g_variant_get_child(step, RTS_STEP_REPEATABLE, "b", &repeatable);
    return repeatable;
}

/* Adds the step's inputs among the sources to the set. */
static void add_inputs(GHashTable *paths, const RtsBuildStep *step)
{
    g_auto(RtsStepFiles) inputs = rts_step_files(step->entry, RTS_STEP_INPUTS);
    while (rts_step_files_next(&inputs))
        if (g_str_has_prefix(inputs.path, SOURCES) && inputs.state > RTS_FOLDER_STATE)
            g_hash_table_add(paths, g_strdup(inputs.path + strlen(SOURCES)));
}

static gpointer command_of(const RtsBuildJob *job, const RtsBuildStep *step)
{
    g_autofree const char **words = NULL;
    const char *directory = NULL;
    g_variant_get_child(step->entry, RTS_STEP_WORDS, "^a&ay", &words);
    g_variant_get_child(step->entry, RTS_STEP_DIRECTORY, "^&ay", &directory);
    const RtsHash hash = rts_hash_masked(0, directory, strlen(directory), job->work);
    return RTS_HASH_KEY(rts_hash_words_masked(hash, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(words)), job->work));
}

typedef struct {
    const RtsBuildJob *parent;
    GHashTable *dated;
    RtsBuildJob *done[2]; /* for each order of dates */
} DateTrial;

static RtsBuildJob *try_order(const DateTrial *trial, gboolean is_reversed, gboolean is_built)
{
    const RtsBuildJob *parent = trial->parent;
    g_autofree char *scratch = g_path_get_dirname(parent->work);
    g_autoptr(RtsBuildJob) job = rts_job_new(parent->subject, scratch, NULL);
    g_autoptr(GPtrArray) older = g_ptr_array_new(), newer = g_ptr_array_new();
    gboolean ready = job != NULL && rts_folder_make(job->build.folder, NULL);
    for (guint i = 0; ready && i < parent->built->entries->len; i++) {
        const RtsSurveyed *entry = parent->built->entries->pdata[i];
        if (rts_survey_find(parent->sources, entry->path) == NULL)
            continue;
        ready = copy_entry(job, parent, entry, NULL);
        const gboolean is_dated = g_hash_table_contains(trial->dated, entry->path);
        g_ptr_array_insert(is_dated ? newer : older, is_dated && is_reversed ? 0 : -1, entry->path);
    }
    if (!ready)
        return NULL;
    rts_dates_arrange(job->build.folder, older, newer);
    job->time_limit = parent->time_limit;
    rts_job_start(job, NULL);
    return (!is_built || copy_made(job, parent)) && rts_build_wrapped(job, parent, NULL) ? g_steal_pointer(&job) : NULL;
}

/* A command such as `mkdir b && cd b && ...` can run only on a clean tree. */
static gboolean try_dates(guint index, G_GNUC_UNUSED guint worker, gpointer data, G_GNUC_UNUSED GError **error)
{
    DateTrial *trial = data;
    trial->done[index] = try_order(trial, index == 1, TRUE);
    if (trial->done[index] == NULL)
        trial->done[index] = try_order(trial, index == 1, FALSE);
    return TRUE;
}

static void add_path(gpointer path, G_GNUC_UNUSED gpointer value, gpointer paths)
{
    g_hash_table_add(paths, g_strdup(path));
}

/* The sources that a replay could deal with: C files, and all else that steps read. */
static GHashTable *find_candidates(const RtsBuildJob *parent)
{
    GHashTable *candidates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < parent->steps->len; i++)
        add_inputs(candidates, parent->steps->pdata[i]);
    for (guint i = 0; i < parent->sources->entries->len; i++)
        if (rts_is_c_file(((const RtsSurveyed *)parent->sources->entries->pdata[i])->path))
            add_path(((const RtsSurveyed *)parent->sources->entries->pdata[i])->path, NULL, candidates);
    return candidates;
}

double rts_replay_prepare(RtsBuildJob *parent, RtsJobs jobs)
{
    RtsLineage *lineage = parent->lineage;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lineage->lock);
    if (lineage->is_tried || parent->subject->build == NULL || !rts_job_is_watched(parent))
        return 0;
    lineage->is_tried = TRUE;
    g_autoptr(GHashTable) dated = find_candidates(parent), known = g_hash_table_new(NULL, NULL);
    DateTrial trial = {parent, dated, {NULL, NULL}};
    rts_parallel_for(jobs, G_N_ELEMENTS(trial.done), try_dates, &trial, NULL);
    for (guint i = 0; i < parent->steps->len; i++)
        g_hash_table_add(known, command_of(parent, parent->steps->pdata[i]));
    double seconds = 0;
    for (guint i = 0; i < G_N_ELEMENTS(trial.done); i++) {
        g_autoptr(RtsBuildJob) job = trial.done[i];
        if (job == NULL || !rts_job_is_watched(job)) {
            g_hash_table_remove_all(dated);
            continue;
        }
        seconds += job->build.seconds;
        g_hash_table_foreach(job->lineage->others.read, add_path, lineage->others.read);
        for (guint k = 0; k < job->steps->len; k++)
            if (!g_hash_table_contains(known, command_of(job, job->steps->pdata[k])))
                add_inputs(lineage->others.read, job->steps->pdata[k]);
    }
    g_hash_table_foreach(dated, add_path, lineage->dated);
    return seconds;
}

typedef struct {
    RtsBuildJob *job;
    RtsBuildJob *parent;
    GHashTable *differing; /* from a path in the work folder to the state that it had at this point in the parent */
    GHashTable *written;   /* the paths that repeated steps wrote */
    GPtrArray *batch;      /* the parent's steps that are being repeated */
    double *seconds;       /* for each of them */
} Replay;

static gboolean is_read_by_others(const Replay *replay, const char *path)
{
    RtsLineage *lineage = replay->parent->lineage;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lineage->lock);
    return g_hash_table_contains(lineage->others.read, path);
}

/* A file that comes or goes may be missed by name, or in a listing of its folder. */
static gboolean others_notice(const Replay *replay, const char *path, gboolean is_tried)
{
    const RtsSurveyed *before = rts_survey_find(replay->parent->sources, path);
    const RtsSurveyed *after = rts_survey_find(replay->job->sources, path);
    g_autofree char *folder = g_path_get_dirname(path);
    const gboolean is_edit = before != NULL && after != NULL && before->mode == after->mode;
    if (is_read_by_others(replay, path) || (!is_edit && is_read_by_others(replay, folder)))
        return TRUE;
    const RtsLineage *lineage = replay->parent->lineage;
    if (!g_hash_table_contains(lineage->others.sought, path))
        return FALSE;
    return !is_edit || (is_tried && !g_hash_table_contains(lineage->dated, path));
}

static gboolean meets(GVariant *step, gsize field, GHashTable *paths)
{
    g_auto(RtsStepFiles) files = rts_step_files(step, field);
    while (g_hash_table_size(paths) > 0 && rts_step_files_next(&files))
        if (g_hash_table_contains(paths, files.path))
            return TRUE;
    return FALSE;
}

/* From the paths, which stay the step's, to their states. */
static void add_files(GHashTable *states, GVariant *step, gsize field)
{
    g_auto(RtsStepFiles) files = rts_step_files(step, field);
    while (rts_step_files_next(&files))
        g_hash_table_insert(states, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(files.path)), RTS_HASH_KEY(files.state));
}

/* Whether a change may reach an output that others read. Then a replay would most likely be in vain. */
static gboolean may_reach_others(const Replay *replay)
{
    g_autoptr(GHashTable) reached = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_foreach(replay->differing, add_path, reached);
    for (guint i = 0; i < replay->parent->steps->len; i++) {
        GVariant *step = ((const RtsBuildStep *)replay->parent->steps->pdata[i])->entry;
        if (!meets(step, RTS_STEP_INPUTS, reached))
            continue;
        g_auto(RtsStepFiles) outputs = rts_step_files(step, RTS_STEP_OUTPUTS);
        while (rts_step_files_next(&outputs)) {
            if (is_read_by_others(replay, outputs.path + strlen(SOURCES)))
                return TRUE;
            g_hash_table_add(reached, g_strdup(outputs.path));
        }
    }
    return FALSE;
}

static gboolean find_differences(const Replay *replay)
{
    RtsBuildJob *job = replay->job, *parent = replay->parent;
    g_autoptr(GPtrArray) changes = rts_survey_changes(parent->sources, job->sources);
    gboolean dates_matter = FALSE;
    for (guint i = 0; i < changes->len; i++) {
        if (others_notice(replay, changes->pdata[i], FALSE))
            return FALSE;
        dates_matter |= g_hash_table_contains(parent->lineage->others.sought, changes->pdata[i]);
        g_hash_table_insert(replay->differing, g_strconcat(SOURCES, changes->pdata[i], NULL),
                            RTS_HASH_KEY(rts_survey_state(parent->sources, changes->pdata[i])));
    }
    const RtsSurvey *const both[] = {parent->probed, job->probed};
    for (guint side = 0; side < G_N_ELEMENTS(both); side++) {
        for (guint i = 0; both[side] != NULL && i < both[side]->entries->len; i++) {
            const char *path = ((const RtsSurveyed *)both[side]->entries->pdata[i])->path;
            const RtsHash before = parent->probed != NULL ? rts_survey_state(parent->probed, path) : 0;
            if (job->probed == NULL || before != rts_survey_state(job->probed, path))
                g_hash_table_insert(replay->differing, g_strconcat("probed/", path, NULL), RTS_HASH_KEY(before));
        }
    }
    if (may_reach_others(replay))
        return FALSE;
    job->build.seconds += dates_matter ? rts_replay_prepare(parent, job->jobs) : 0; /* last, as it takes time */
    for (guint i = 0; i < changes->len; i++)
        if (others_notice(replay, changes->pdata[i], TRUE))
            return FALSE;
    return TRUE;
}

static RtsHash present_state(const Replay *replay, const char *path)
{
    g_autofree char *file = g_build_filename(replay->job->work, path, NULL);
    return rts_hash_state(replay->job->work, file, NULL);
}

static gboolean finds_what_it_saw(const Replay *replay, const RtsBuildStep *step)
{
    g_auto(RtsStepFiles) inputs = rts_step_files(step->entry, RTS_STEP_INPUTS);
    while (rts_step_files_next(&inputs)) {
        gpointer state = NULL;
        if (!g_hash_table_lookup_extended(replay->differing, inputs.path, NULL, &state))
            state = RTS_HASH_KEY(present_state(replay, inputs.path));
        if (state != RTS_HASH_KEY(inputs.state))
            return FALSE;
    }
    return is_repeatable(step->entry);
}

static gboolean repeat_step(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Replay *replay = data;
    const RtsBuildJob *job = replay->job;
    const RtsBuildStep *step = replay->batch->pdata[index];
    if (!finds_what_it_saw(replay, step) || !rts_log_adopt(job->work, replay->parent->work, step->name))
        return FALSE;
    g_autoptr(GHashTable) inputs = g_hash_table_new(g_str_hash, g_str_equal);
    add_files(inputs, step->entry, RTS_STEP_INPUTS);
    g_auto(RtsStepFiles) outputs = rts_step_files(step->entry, RTS_STEP_OUTPUTS);
    while (rts_step_files_next(&outputs)) {
        g_autofree char *file = g_build_filename(job->work, outputs.path, NULL);
        if (!g_hash_table_contains(inputs, outputs.path))
            unlink(file);
    }
    g_autofree char *wrapper = g_build_filename(job->work, "bin", "cc", NULL);
    const RtsBuildCommand command = {RTS_WORDS(wrapper, RTS_REPEAT, step->name), (char *[]){NULL},
                                     &replay->seconds[index], NULL, NULL};
    return rts_build_run(job, &command, error);
}

/* A file that the step reads for the first time must be a source, since a generated one might come only later. */
static gboolean reads_what_it_could(const Replay *replay, const RtsBuildStep *step, GVariant *repeated)
{
    g_autoptr(GHashTable) before = g_hash_table_new(g_str_hash, g_str_equal);
    add_files(before, step->entry, RTS_STEP_INPUTS);
    g_auto(RtsStepFiles) inputs = rts_step_files(repeated, RTS_STEP_INPUTS);
    while (rts_step_files_next(&inputs)) {
        const gboolean is_new = g_str_has_prefix(inputs.path, SOURCES) && !g_hash_table_contains(before, inputs.path);
        if (is_new && inputs.state != RTS_FOLDER_STATE &&
            inputs.state != rts_survey_state(replay->job->sources, inputs.path + strlen(SOURCES)))
            return FALSE;
    }
    return TRUE;
}

/* An output differs no more if it is what the parent's step wrote, and what its build left. */
static gboolean note_outputs(const Replay *replay, const RtsBuildStep *step)
{
    g_autoptr(GVariant) repeated = rts_log_read(replay->job->work, step->name, RTS_STEP_TYPE);
    if (repeated == NULL || !is_repeatable(repeated) || !reads_what_it_could(replay, step, repeated))
        return FALSE;
    g_autoptr(GHashTable) states = g_hash_table_new(g_str_hash, g_str_equal);
    add_files(states, repeated, RTS_STEP_OUTPUTS);
    g_auto(RtsStepFiles) outputs = rts_step_files(step->entry, RTS_STEP_OUTPUTS);
    while (rts_step_files_next(&outputs)) {
        const char *path = outputs.path + strlen(SOURCES);
        const gboolean is_same = g_hash_table_lookup(states, outputs.path) == RTS_HASH_KEY(outputs.state);
        if (!g_hash_table_remove(states, outputs.path) || (!is_same && is_read_by_others(replay, path)))
            return FALSE;
        g_hash_table_insert(replay->written, g_strdup(outputs.path), RTS_HASH_KEY(outputs.state));
        if (is_same && outputs.state == rts_survey_state(replay->parent->built, path))
            g_hash_table_remove(replay->differing, outputs.path);
        else
            g_hash_table_insert(replay->differing, g_strdup(outputs.path), RTS_HASH_KEY(outputs.state));
    }
    return g_hash_table_size(states) == 0;
}

/* Deals with the steps that wait for no earlier one, and returns the others; or NULL to give up. */
static GPtrArray *run_round(Replay *replay, const GPtrArray *steps)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new(), batch = replay->batch = g_ptr_array_new();
    g_autoptr(GHashTable) to_write = g_hash_table_new(g_str_hash, g_str_equal),
                          to_read = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < steps->len; i++) {
        RtsBuildStep *step = steps->pdata[i];
        GVariant *entry = step->entry;
        if (meets(entry, RTS_STEP_INPUTS, to_write) || meets(entry, RTS_STEP_OUTPUTS, to_write) ||
            meets(entry, RTS_STEP_OUTPUTS, to_read))
            g_ptr_array_add(waiting, step);
        else if (meets(entry, RTS_STEP_INPUTS, replay->differing) || meets(entry, RTS_STEP_OUTPUTS, replay->differing))
            g_ptr_array_add(batch, step);
        else if (rts_job_adopt(replay->job, replay->parent, step))
            continue;
        else
            return NULL;
        add_files(to_write, entry, RTS_STEP_OUTPUTS);
        add_files(to_read, entry, RTS_STEP_INPUTS);
    }
    g_autofree double *seconds = replay->seconds = g_new0(double, batch->len + 1);
    gboolean done = rts_parallel_for(replay->job->jobs, batch->len, repeat_step, replay, NULL);
    for (guint i = 0; i < batch->len; i++) {
        replay->job->build.seconds += seconds[i];
        done = done && note_outputs(replay, batch->pdata[i]);
    }
    return done ? g_steal_pointer(&waiting) : NULL;
}

/* The others may have removed a file in the end, or changed its mode. If they wrote to it, we do not know how. */
static gboolean leave_as_parent_did(const Replay *replay, GHashTable *states)
{
    GHashTableIter each;
    gpointer path = NULL, state = NULL;
    for (g_hash_table_iter_init(&each, states); g_hash_table_iter_next(&each, &path, &state);) {
        const char *source = g_str_has_prefix(path, SOURCES) ? (const char *)path + strlen(SOURCES) : NULL;
        const RtsSurveyed *left = source != NULL ? rts_survey_find(replay->parent->built, source) : NULL;
        if (left != NULL && rts_survey_state(replay->parent->built, source) != GPOINTER_TO_SIZE(state))
            return FALSE;
        g_autofree char *file = g_build_filename(replay->job->work, path, NULL);
        if (states == replay->written && (left != NULL ? chmod(file, left->mode) : unlink(file)) != 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean run_steps(Replay *replay)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_copy(replay->parent->steps, NULL, NULL);
    g_ptr_array_set_free_func(steps, NULL);
    while (steps != NULL && steps->len > 0) {
        g_autoptr(GPtrArray) round = g_steal_pointer(&steps);
        steps = run_round(replay, round);
    }
    return steps != NULL && leave_as_parent_did(replay, replay->differing) &&
           leave_as_parent_did(replay, replay->written);
}

gboolean rts_replay(RtsBuildJob *job, RtsBuildJob *parent)
{
    g_autoptr(GHashTable) differing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Replay replay = {job, parent, differing, written, NULL, NULL};
    if (!rts_job_is_watched(parent) || !find_differences(&replay))
        return FALSE;
    rts_job_start(job, parent->lineage);
    if (!copy_made(job, parent) || !run_steps(&replay) || !rts_job_is_watched(job))
        return FALSE;
    rts_dependencies_add_all(job->build.dependencies, parent->build.dependencies);
    return TRUE;
}
