/* One line of progress on standard error, shown only on a terminal. */
#pragma once

#include <glib.h>

typedef struct RtsProgress RtsProgress;

RtsProgress *rts_progress_start(guint64 total, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Any thread may call this. */
void rts_progress_advance(RtsProgress *progress, guint64 steps);

/* Erases the line and frees progress. */
void rts_progress_finish(RtsProgress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsProgress, rts_progress_finish)
