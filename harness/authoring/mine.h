/* Real faults from a project's history: commits whose changes to the product, undone on the base, make a test fail. */
#pragma once

#include <glib.h>

/* Adds versions/HASH.patch for each such commit of the range, and prints them. */
gboolean rts_subject_mine(const char *folder, const char *range, guint jobs, GError **error);
