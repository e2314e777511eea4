/* What a version's folder holds before it is built, which of it the compiler reads, and its dates. */
#pragma once

#include "core/hash.h"

typedef struct {
    char *folder;
    GPtrArray *paths;     /* of its files and links, in strcmp's order */
    GHashTable *contents; /* path -> RtsHash */
} RtsSources;

RtsSources *rts_sources_read(const char *folder, GError **error);
void rts_sources_free(RtsSources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSources, rts_sources_free)

/* The paths that were added, removed or changed. They belong to the two arguments. */
GPtrArray *rts_sources_changes(const RtsSources *before, const RtsSources *after);

/* A set of the files below `folder` that the line markers of preprocessed text name, as paths within it. */
GHashTable *rts_files_included(GBytes *text, const char *folder);

void rts_paths_add_all(GHashTable *paths, GHashTable *more);

gboolean rts_is_c_file(const char *path);

/* For g_ptr_array_sort. */
int rts_compare_paths(gconstpointer a, gconstpointer b);

/* Makes the changed files the newest, so that nothing generated from the base's passes for up to date. */
void rts_dates_renew(const char *folder, const GPtrArray *changes);

/*
 * The same for a tree that was built in. The changed files keep their order, since one may be generated from another.
 * Those that are no sources of the base, but that its build made in `built`, are dated back and taken off the changes.
 */
void rts_dates_renew_worked(const char *folder, GPtrArray *changes, const RtsSources *base, const char *built);
