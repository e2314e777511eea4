/* What each test did on the base. Edges, accesses and terms are numbered through the whole program. */
#pragma once

#include "core/program.h"

/* Something that some tests did. */
typedef struct {
    guint32 site;
    guint32 detail;
    const RtsTestSet *tests;
} RtsFact;

/* The tests that used one file of the base's build. */
typedef struct {
    RtsTestSet *touched; /* that looked for it, ran it, loaded it or read it */
    RtsTestSet *read;    /* those of them that read its bytes, other than by loading it, or that listed the folder */
} RtsTouches;

/* From a path within the build's folder, which is itself ".", to RtsTouches. The file need not exist. */
GHashTable *rts_touches_new(void);

/* In place of a path: the tests that loaded one of our libraries into a program whose main is not ours. */
#define RTS_FOREIGN_HOST "/"

/* A case of a unit-test program also counts as touching PROGRAM/ and PROGRAM/CASE. */

/* The path's entry, which is added if it is missing. */
RtsTouches *rts_touches_at(GHashTable *touches, const char *path, guint pool_size);

/* The paths in natural order. They belong to the table. */
GPtrArray *rts_touches_paths(GHashTable *touches);

struct RtsProfile {
    RtsProfileParts parts;
    GPtrArray *edges; /* for each edge, the tests that took it */
    /* RtsFact, sorted: the use `site` read what the definition `detail` wrote, or RTS_NONE if no node wrote it. */
    GArray *pairs;
    /* RtsFact, sorted: the comparison `site` saw what `detail` says; see bucket.h. */
    GArray *values;
    const RtsTestSet *untraced;  /* tests that behaved otherwise with edge probes: their edges may be wrong */
    const RtsTestSet *unsure;    /* tests whose pairs and values may be wrong or incomplete */
    const RtsTestSet *crashed;   /* tests in which a process crashed, or was stopped in the middle of a step */
    const RtsTestSet *unwatched; /* tests that may have touched any file */
    GHashTable *touches;         /* see rts_touches_new; NULL in a record of format 1 */
    GHashTable *sets;            /* owns each distinct set once */
};

RtsProfile *rts_profile_new(guint pool_size);
void rts_profile_free(RtsProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsProfile, rts_profile_free)

/* Takes the set, and returns the profile's one copy of it. */
RtsTestSet *rts_profile_keep(RtsProfile *profile, RtsTestSet *tests);

/* The profile's copy of the union of two of its sets. */
RtsTestSet *rts_profile_unite(RtsProfile *profile, const RtsTestSet *a, const RtsTestSet *b);

/* Sorts the profile's pairs or values, and joins those that are one fact. */
void rts_profile_sort_facts(RtsProfile *profile, GArray *facts);

/* Adds the tests that touched a file, or just those that read it; all, where that is not known. */
void rts_profile_add_touching(const RtsProfile *profile, const char *path, gboolean read, RtsTestSet *tests);

/* The tests that took an edge of a function of the base. */
const RtsTestSet *rts_profile_took(const RtsProfile *profile, const RtsFunction *function, guint edge);

/* The `count` facts of one site. */
const RtsFact *rts_facts_at(const GArray *facts, guint site, guint *count);
