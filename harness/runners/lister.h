/* What the readers of the runners' listings share. Their tests hold the build's real path, until all are listed. */
#pragma once

#include <jansson.h>

#include "harness/build/build.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct {
    const RtsSubject *subject;
    const RtsBuild *build;
    RtsPool *pool;
} RtsLister;

gboolean rts_list_ctest(const RtsLister *lister, GError **error);
gboolean rts_list_meson(const RtsLister *lister, GError **error);
gboolean rts_list_held(const RtsLister *lister, GError **error);

/* Add the tests of what the runner printed in this folder. */
gboolean rts_read_ctest_listing(const RtsLister *lister, const json_t *listing, const char *folder, GError **error);
gboolean rts_read_meson_listing(const RtsLister *lister, const json_t *listing, const char *folder, GError **error);

/* Sets the pool's folder to the one nearest the top that holds this file, and returns its whole path. */
char *rts_lister_find_folder(const RtsLister *lister, const char *file, GError **error);

/* Runs a program in a folder, watched, and returns what it prints. */
json_t *rts_lister_run_json(const RtsLister *lister, const char *folder, const char *const *argv, GError **error);

/* Adds a test that runs these words, of which there is at least one, in the directory. */
RtsTest *rts_lister_add(const RtsLister *lister, const char *name, const char *const *words, const char *directory);

/* The strings of a JSON array. Anything else has none. */
GStrv rts_json_words(const json_t *array);

/*
 * Gives each test as its setups those that `before` names for it (a GArray of RtsSetup for each test, or NULL), with
 * their own before them.
 */
void rts_lister_order_setups(const RtsLister *lister, GArray *const *before);
