#include "core/progress.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

struct RtsProgress {
    char *label;
    guint64 total;
    _Atomic guint64 done;
    gboolean visible;
};

static void show(const RtsProgress *progress, guint64 percent)
{
    if (progress->visible)
        fprintf(stderr, "\r\033[K%s %u%%", progress->label, (guint)percent);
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
