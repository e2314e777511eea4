/* Folders and what is in them. Symbolic links inside a tree are never followed. */
#pragma once

#include <glib.h>

#include "core/hash.h"

/* What follows the folder in a path within it, which is "" for the folder itself; NULL for any other path. */
const char *rts_path_within(const char *path, const char *folder);

/* The names in a folder, in natural order. */
GPtrArray *rts_folder_list(const char *folder, GError **error);

/* Makes the folder and its parents, if they are missing. */
gboolean rts_folder_make(const char *folder, GError **error);

/* Everything below root, as relative paths in natural order, a folder before what it holds. */
GPtrArray *rts_tree_list(const char *root, GError **error);

/* The same without what `wants` refuses, or lies below that. It is given paths that start with root. */
typedef gboolean (*RtsPathFilter)(const char *path, gpointer data);
GPtrArray *rts_tree_list_some(const char *root, RtsPathFilter wants, gpointer data, GError **error);

/* Lays the tree `from` over `to`, which is made if missing. Times and modes are kept; the copy is writable. */
gboolean rts_tree_copy(const char *from, const char *to, GError **error);

/* Copies one file, link or empty folder, as rts_tree_copy does. */
gboolean rts_entry_copy(const char *from, const char *to, GError **error);

/* Folds the kind, mode and content of one file, link or folder into hash, but not its name or what a folder holds. */
gboolean rts_entry_hash(const char *path, RtsHash *hash, GError **error);

/* Writes in place, which is quick but not atomic: for scratch files and new folders. A size of -1 means text. */
gboolean rts_file_write(const char *path, const void *bytes, gssize size, GError **error);

/* The same for text at folder/path, making the folders on the way. */
gboolean rts_file_put(const char *folder, const char *path, const char *text, GError **error);

GBytes *rts_file_read(const char *path, GError **error);

/* Folds the tree's paths and contents into hash; of a link, what it leads to too, unless that holds the tree. */
gboolean rts_tree_hash(const char *root, RtsHash *hash, GError **error);

/* The same for some of its paths. */
gboolean rts_paths_hash(const char *root, const GPtrArray *paths, RtsHash *hash, GError **error);

/* Removes a file or a tree, as far as it can. */
void rts_tree_remove(const char *root);

/*
 * The real path of a new private folder, which rts_scratch_free removes with all it holds. If the process dies first,
 * a later rts_scratch_new removes it.
 */
typedef char RtsScratch;
RtsScratch *rts_scratch_new(GError **error);
RtsScratch *rts_scratch_in(const char *parent, GError **error);
void rts_scratch_free(RtsScratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsScratch, rts_scratch_free)

/* A scratch folder that is to become `destination`, which must be missing or empty, once it is complete. */
RtsScratch *rts_scratch_for(const char *destination, GError **error);
gboolean rts_scratch_commit(const RtsScratch *scratch, const char *destination, GError **error);

/* Makes an error about a file in that scratch folder name it as the user would have found it. */
void rts_scratch_rename_in_error(const RtsScratch *scratch, const char *destination, GError **error);
