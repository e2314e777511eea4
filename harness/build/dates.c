#include "harness/build/dates.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "harness/subject/working_tree.h"

enum { NANOSECONDS = 1000000000 };

typedef struct {
    const char *path;
    gint64 time;
} Dated;

/* The clock that file systems use. */
static gint64 now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME_COARSE, &time);
    return time.tv_sec * NANOSECONDS + time.tv_nsec;
}

static void set_time(const char *folder, const char *path, gint64 time)
{
    g_autofree char *file = g_build_filename(folder, path, NULL);
    const struct timespec split = {time / NANOSECONDS, time % NANOSECONDS};
    if (!rts_file_is_compiled(file))
        utimensat(AT_FDCWD, file, (const struct timespec[]){split, split}, AT_SYMLINK_NOFOLLOW);
}

void rts_dates_renew(const char *folder, const GPtrArray *changes)
{
    const gint64 time = now();
    for (guint i = 0; i < changes->len; i++)
        set_time(folder, changes->pdata[i], time);
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    const gint64 first = ((const Dated *)a)->time, second = ((const Dated *)b)->time;
    return (first < second) - (first > second);
}

void rts_dates_renew_worked(const char *folder, GPtrArray *changes, const RtsSources *base_sources,
                            const RtsBuild *base)
{
    g_autoptr(GArray) edited = g_array_new(FALSE, FALSE, sizeof(Dated));
    for (guint i = changes->len; i-- > 0;) {
        const char *path = changes->pdata[i];
        g_autofree char *file = g_build_filename(folder, path, NULL);
        g_autofree char *made = g_build_filename(base->folder, path, NULL);
        struct stat status;
        if (!g_hash_table_contains(base_sources->contents, path) && g_file_test(made, G_FILE_TEST_EXISTS)) {
            set_time(folder, path, (gint64)RTS_LONG_AGO * NANOSECONDS);
            g_ptr_array_remove_index(changes, i);
        } else if (lstat(file, &status) == 0) {
            g_array_append_vals(edited, &(Dated){path, status.st_mtim.tv_sec * NANOSECONDS + status.st_mtim.tv_nsec},
                                1);
        }
    }
    g_array_sort(edited, newest_first);
    gint64 time = now();
    for (guint i = 0; i < edited->len; i++) {
        const Dated *file = &g_array_index(edited, Dated, i);
        time -= i > 0 && file[-1].time != file->time;
        set_time(folder, file->path, time);
    }
}
