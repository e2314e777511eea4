/* Seeding faults: adding versions to a subject that compile and that so many of its tests reveal. */
#pragma once

#include <glib.h>

typedef struct {
    guint count;                           /* 0 for all that qualify */
    const GArray *faults;                  /* guint: how many a version has; the versions take these numbers in turn */
    gboolean only_combined;                /* the single faults of a version do not become versions too */
    guint least_revealing, most_revealing; /* for each single fault */
    guint most_reaching;                   /* the tests that may enter a changed function; 0: any number */
    GStrv files;                           /* patterns for those to change, or NULL */
    guint64 seed;
    guint jobs;
} RtsMutateOptions;

/*
 * Writes versions/mN.patch, numbering on from those that exist, and prints a line for each. Which faults are seeded
 * does not depend on jobs. If too few can be found, those that were stay, and it is an error. What is measured of them
 * is left in the cache.
 */
gboolean rts_subject_mutate(const char *folder, const RtsMutateOptions *options, GError **error);
