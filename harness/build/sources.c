#include "harness/build/sources.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "core/files.h"
#include "harness/build/work.h"
#include "harness/subject/working_tree.h"

enum { NANOSECONDS = 1000000000 };

static gint64 nanoseconds(struct timespec time)
{
    return time.tv_sec * NANOSECONDS + time.tv_nsec;
}

/* The clock that file systems use. */
static gint64 now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME_COARSE, &time);
    return nanoseconds(time);
}

static void entry_free(gpointer data)
{
    RtsSurveyed *entry = data;
    g_free(entry->path);
    g_free(entry);
}

void rts_survey_free(RtsSurvey *survey)
{
    g_free(survey->folder);
    g_ptr_array_unref(survey->entries);
    g_hash_table_unref(survey->by_path);
    g_free(survey);
}

int rts_compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(**(const char *const *const *)a, **(const char *const *const *)b);
}

/* A file that changed in the clock's present tick could change again and keep its status, so it gets no stamp. */
static void examine(RtsSurveyed *entry, const char *folder, const char *work, const RtsSurveyed *known)
{
    g_autofree char *file = g_build_filename(folder, entry->path, NULL);
    const gint64 present = now();
    struct stat status;
    if (lstat(file, &status) != 0)
        return;
    entry->mode = status.st_mode;
    if (S_ISDIR(status.st_mode))
        return;
    const gint64 state[] = {(gint64)status.st_ino, status.st_size, nanoseconds(status.st_ctim)};
    entry->stamp = state[2] < present ? rts_hash_bytes(0, state, sizeof state) : 0;
    if (known != NULL && known->stamp != 0 && known->stamp == entry->stamp) {
        entry->content = known->content;
        entry->is_elf = known->is_elf;
        return;
    }
    entry->content = rts_hash_state(work, file, &entry->is_elf);
}

static RtsSurvey *survey_new(const char *folder)
{
    RtsSurvey *survey = g_new(RtsSurvey, 1);
    *survey = (RtsSurvey){g_strdup(folder), g_ptr_array_new_with_free_func(entry_free),
                          g_hash_table_new(g_str_hash, g_str_equal)};
    return survey;
}

static void add_entry(RtsSurvey *survey, RtsSurveyed *entry)
{
    g_ptr_array_add(survey->entries, entry);
    g_hash_table_insert(survey->by_path, entry->path, entry);
}

RtsSurvey *rts_survey_take(const char *folder, const RtsSurvey *earlier, GError **error)
{
    g_autoptr(GPtrArray) paths = rts_tree_list(folder, error);
    if (paths == NULL)
        return NULL;
    g_ptr_array_insert(paths, 0, g_strdup("."));
    g_autofree char *work = g_path_get_dirname(folder);
    RtsSurvey *survey = survey_new(folder);
    for (guint i = 0; i < paths->len; i++) {
        RtsSurveyed *entry = g_new0(RtsSurveyed, 1);
        entry->path = g_steal_pointer(&paths->pdata[i]);
        examine(entry, folder, work, earlier != NULL ? rts_survey_find(earlier, entry->path) : NULL);
        g_autofree char *parent_path = g_path_get_dirname(entry->path);
        RtsSurveyed *parent = g_hash_table_lookup(survey->by_path, parent_path);
        if (parent != NULL)
            parent->content += rts_hash_number(rts_hash_text(0, entry->path), entry->mode & S_IFMT);
        add_entry(survey, entry);
    }
    g_ptr_array_sort(survey->entries, rts_compare_names);
    return survey;
}

GVariant *rts_survey_save(const RtsSurvey *survey)
{
    GVariantBuilder entries;
    g_variant_builder_init(&entries, G_VARIANT_TYPE(RTS_SURVEY_TYPE));
    for (guint i = 0; i < survey->entries->len; i++) {
        const RtsSurveyed *entry = survey->entries->pdata[i];
        g_variant_builder_add(&entries, "(^ayuttb)", entry->path, entry->mode, entry->content, entry->stamp,
                              entry->is_elf);
    }
    return g_variant_builder_end(&entries);
}

RtsSurvey *rts_survey_load(const char *folder, GVariant *saved)
{
    RtsSurvey *survey = survey_new(folder);
    GVariantIter each;
    g_variant_iter_init(&each, saved);
    for (RtsSurveyed read = {0};
         g_variant_iter_next(&each, "(^ayuttb)", &read.path, &read.mode, &read.content, &read.stamp, &read.is_elf);)
        add_entry(survey, g_memdup2(&read, sizeof read));
    return survey;
}

gboolean rts_survey_holds(const RtsSurvey *survey, const char *folder)
{
    g_autofree char *work = g_path_get_dirname(folder);
    for (guint i = 0; i < survey->entries->len; i++) {
        const RtsSurveyed *known = survey->entries->pdata[i];
        RtsSurveyed present = {.path = known->path};
        examine(&present, folder, work, known);
        if (present.mode != known->mode || (present.content != known->content && !S_ISDIR(known->mode)))
            return FALSE;
    }
    return TRUE;
}

RtsHash rts_survey_state(const RtsSurvey *survey, const char *path)
{
    const RtsSurveyed *entry = rts_survey_find(survey, path);
    return entry == NULL ? 0 : S_ISDIR(entry->mode) ? RTS_FOLDER_STATE : entry->content;
}

const RtsSurveyed *rts_survey_find(const RtsSurvey *survey, const char *path)
{
    return g_hash_table_lookup(survey->by_path, path);
}

GPtrArray *rts_survey_changes(const RtsSurvey *before, const RtsSurvey *after)
{
    GPtrArray *changes = g_ptr_array_new();
    for (guint i = 0; i < after->entries->len; i++) {
        const RtsSurveyed *entry = after->entries->pdata[i], *old = rts_survey_find(before, entry->path);
        if (old == NULL || old->mode != entry->mode || (old->content != entry->content && !S_ISDIR(entry->mode)))
            g_ptr_array_add(changes, entry->path);
    }
    for (guint i = 0; i < before->entries->len; i++) {
        const RtsSurveyed *old = before->entries->pdata[i];
        if (rts_survey_find(after, old->path) == NULL)
            g_ptr_array_add(changes, old->path);
    }
    return changes;
}

gboolean rts_is_c_file(const char *path)
{
    return g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h");
}

typedef struct {
    const char *path;
    gint64 time;
} Dated;

static void set_time(const char *file, gint64 time)
{
    const struct timespec split = {time / NANOSECONDS, time % NANOSECONDS};
    utimensat(AT_FDCWD, file, (const struct timespec[]){split, split}, AT_SYMLINK_NOFOLLOW);
}

static void set_source_time(const char *folder, const char *path, gint64 time)
{
    g_autofree char *file = g_build_filename(folder, path, NULL);
    if (!rts_file_is_compiled(file))
        set_time(file, time);
}

void rts_dates_renew(const char *folder, const GPtrArray *changes)
{
    const gint64 time = now();
    for (guint i = 0; i < changes->len; i++)
        set_source_time(folder, changes->pdata[i], time);
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    const gint64 first = ((const Dated *)a)->time, second = ((const Dated *)b)->time;
    return (first < second) - (first > second);
}

/* Gives the files dates before `time` in their present order, at least `step` apart. */
static void date_in_order(const char *folder, const GPtrArray *paths, gint64 time, gint64 step)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(Dated));
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *file = g_build_filename(folder, paths->pdata[i], NULL);
        struct stat status;
        if (lstat(file, &status) == 0)
            g_array_append_vals(files, &(Dated){paths->pdata[i], nanoseconds(status.st_mtim)}, 1);
    }
    g_array_sort(files, newest_first);
    for (guint i = 0; i < files->len; i++) {
        const Dated *file = &g_array_index(files, Dated, i);
        time -= i > 0 && file[-1].time != file->time ? step : 0;
        set_source_time(folder, file->path, time);
    }
}

void rts_dates_renew_worked(const char *folder, GPtrArray *changes, const RtsSurvey *base, const RtsSurvey *built)
{
    for (guint i = changes->len; i-- > 0;) {
        const char *path = changes->pdata[i];
        if (rts_survey_find(base, path) == NULL && rts_survey_find(built, path) != NULL) {
            set_source_time(folder, path, (gint64)RTS_LONG_AGO * NANOSECONDS);
            g_ptr_array_remove_index(changes, i);
        }
    }
    date_in_order(folder, changes, now(), 1);
}

/* Whole seconds, which every file system can tell apart. */
void rts_dates_arrange(const char *folder, const GPtrArray *older, const GPtrArray *newer)
{
    gint64 time = now();
    for (guint i = 0; i < newer->len; i++)
        set_source_time(folder, newer->pdata[i], time -= NANOSECONDS);
    date_in_order(folder, older, time - NANOSECONDS, NANOSECONDS);
}
