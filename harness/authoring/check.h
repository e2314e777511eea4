/* What a researcher must know of a subject before trusting it. */
#pragma once

#include <glib.h>

/* Observes the subject, through the cache, and prints the findings. A version that does not build is an error. */
gboolean rts_subject_check(const char *folder, guint jobs, GError **error);
