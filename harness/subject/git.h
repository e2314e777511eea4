/* What rtslab asks of git. `source` is a folder in a git repository, which is only read. */
#pragma once

#include "core/hash.h"

/* The short hashes of one revision, or of a range A..B, which follows first parents. There is at least one. */
GStrv rts_git_commits(const char *source, const char *revisions, GError **error);

/* For each commit, git's id of the folder's tree in it. */
GStrv rts_git_trees(const char *source, char *const *commits, GError **error);

/* Folds in the commit's .gitattributes files above the folder, which change how its files are written. */
gboolean rts_git_hash_attributes(const char *source, const char *commit, RtsHash *hash, GError **error);

/* Writes what a checkout of the commit has in `source` into the new folder. FOLDER.git is used as a scratch folder. */
gboolean rts_git_write(const char *source, const char *commit, const char *folder, GError **error);

/* The set of files below the folder that git ignores; empty if it is in no repository, or is itself ignored. */
GHashTable *rts_git_ignored(const char *folder);

/* Whether git tracks any file below the folder. */
gboolean rts_git_tracks(const char *folder);

typedef struct {
    char *hash, *title;
    GStrv modified; /* the files below `source` that it changes, but does not add or delete */
} RtsCommit;

/* RtsCommit for all commits of the range that modify such a file and are no merges, from the newest. */
GArray *rts_git_log(const char *source, const char *range, GError **error);

/* A text file below `source`, as a checkout of the commit has it. */
char *rts_git_read(const char *source, const char *commit, const char *path, GError **error);
