/* Versions that are unified diffs. */
#pragma once

#include "core/record.h"

/* Lines before the diff that start so tell where a fault was seeded, by which operator, and which faults are combined.
 */
#define RTS_SEEDED_LABEL "Seeded at "
#define RTS_REVERTED_LABEL "Reverted commit "
#define RTS_OPERATOR_LABEL "Operator:"
#define RTS_FAULTS_LABEL "Faults:"

/* Replaces what those lines tell of the origin and the faults. */
gboolean rts_patch_read_header(const char *patch, RtsVersionOrigin *origin, GStrv *faults, GError **error);

/*
 * Makes the new folder a patched copy of `base`. Every line of context must match, but for its line end; a hunk may
 * stand at another line than it says, but nothing may be left out. FOLDER.patch is used as a scratch file.
 */
gboolean rts_patch_apply(const char *patch, const char *base, const char *folder, GError **error);
