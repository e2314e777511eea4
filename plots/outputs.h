/* The files that a report left in a RESULTS folder. They are listed there, so that rtslab deletes nothing else. */
#pragma once

#include <glib.h>

/* Replaces the listed files by all files below `from`. The stamp names the results that they show. */
gboolean rts_outputs_replace(const char *folder, const char *from, const char *stamp, GError **error);

/* Whether all the files were written for this stamp and are still there. */
gboolean rts_outputs_current(const char *folder, const char *stamp);

void rts_outputs_remove(const char *folder);
