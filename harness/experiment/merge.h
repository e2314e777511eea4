/* Joining the shards of an experiment. */
#pragma once

#include <glib.h>

/* Joins `folders` into what one whole run would leave in `folder`. *failed is set if a part of it is missing. */
gboolean rts_shards_merge(const char *folder, char *const *folders, guint jobs, gboolean *failed, GError **error);
