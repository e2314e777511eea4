#include "core/progress.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

struct RtsProgress {
    char *label;
    guint64 total;
    _Atomic guint64 done;
    gboolean visible;
    _Atomic gint64 next_line; /* where it is not: when a log may get one */
};

#define LINE_PAUSE (30 * G_USEC_PER_SEC)

static void show(RtsProgress *progress, guint64 percent)
{
    if (progress->visible)
        fprintf(stderr, "\r\033[K%s %u%%", progress->label, (guint)percent);
    const gint64 now = g_get_monotonic_time();
    gint64 due = progress->next_line;
    if (!progress->visible && now >= due &&
        atomic_compare_exchange_strong(&progress->next_line, &due, now + LINE_PAUSE))
        fprintf(stderr, "%s %u%%\n", progress->label, (guint)percent);
}

RtsProgress *rts_progress_start(guint64 total, const char *format, ...)
{
    RtsProgress *progress = g_new0(RtsProgress, 1);
    va_list arguments;
    va_start(arguments, format);
    progress->label = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress->total = MAX(total, 1);
    progress->visible = isatty(STDERR_FILENO);
    progress->next_line = g_get_monotonic_time() + LINE_PAUSE;
    show(progress, 0);
    return progress;
}

void rts_progress_advance(RtsProgress *progress, guint64 steps)
{
    const guint64 before = atomic_fetch_add(&progress->done, steps);
    const guint64 percent = (before + steps) * 100 / progress->total;
    if (percent != before * 100 / progress->total)
        show(progress, percent);
}

void rts_progress_finish(RtsProgress *progress)
{
    if (progress->visible)
        fputs("\r\033[K", stderr);
    g_free(progress->label);
    g_free(progress);
}
