/* Versions that are revisions. `source` is a folder in a git repository, which is only read. */
#pragma once

#include "harness/subject/subject.h"

RtsVariant *rts_git_revision(const char *source, const char *revision, GError **error);

/* Adds one revision under the name that it was given, or those of a range A..B under their short hashes. */
gboolean rts_git_add_revisions(const char *source, const char *revisions, GPtrArray *variants, GError **error);

/* Writes the tree into the new folder. FOLDER.index is used as a scratch file. */
gboolean rts_git_write(const char *source, const char *tree, const char *folder, GError **error);

/* The set of files below the folder that git ignores; empty if it is in no repository, or is itself ignored. */
GHashTable *rts_git_ignored(const char *folder);
