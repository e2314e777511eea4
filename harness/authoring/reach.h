/* Choosing mutations by how many tests come near them, which costs no build. */
#pragma once

#include <glib.h>

/* Keeps the RtsMutation on lines that some test runs, in functions that at most `most` tests enter. */
gboolean rts_mutations_keep_reached(GPtrArray *mutations, const char *subject, guint most, guint jobs, GError **error);
