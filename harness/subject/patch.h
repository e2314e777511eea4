/* Versions that are unified diffs. */
#pragma once

#include <glib.h>

/* A line before the diff that starts so lists the single-fault versions that a patch combines. */
#define RTS_FAULTS_LABEL "Faults:"

/* Replaces *faults if the patch lists any. */
gboolean rts_patch_read_faults(const char *patch, GStrv *faults, GError **error);

/*
 * Makes the new folder a patched copy of `base`. Every line of context must match, but for its line end; a hunk may
 * stand at another line than it says. FOLDER.patch is used as a scratch file.
 */
gboolean rts_patch_apply(const char *patch, const char *base, const char *folder, GError **error);
