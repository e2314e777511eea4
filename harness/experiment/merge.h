/* Joining the shards of an experiment. */
#pragma once

#include <glib.h>

/* Leaves in `folder` what one whole run would have. *failed is set if a part of the experiment is missing. */
gboolean rts_shards_merge(const char *folder, char *const *shards, guint jobs, gboolean *failed, GError **error);
