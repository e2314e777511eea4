/* Objects of the Software-artifact Infrastructure Repository, as subjects. */
#pragma once

#include <glib.h>

typedef struct {
    const char *object;      /* its folder */
    const char *release;     /* of an object with seeded faults; NULL: the first */
    const char *plan;        /* the test plan's file; NULL: the universe, or the largest of them */
    const char *versions;    /* names separated by commas; NULL: all */
    const char *without;     /* the same, to leave out */
    const char *suites;      /* kinds separated by commas; NULL: bigcov and bigrand, where they exist */
    const char *description; /* or NULL */
    guint jobs;
} RtsImport;

gboolean rts_sir_import(const RtsImport *import, const char *destination, GError **error);

/* The parts of an import. Each writes into the subject's folder. */

/* Writes src/ and versions/. *release is the one taken, or NULL for an object without releases. */
gboolean rts_sir_write_sources(const RtsImport *import, const char *subject, char **release, GError **error);

/* Writes pool.txt, inputs/ and suites/, and adds the files that tests leave for comparison to `oracle`. */
gboolean rts_sir_write_tests(const RtsImport *import, const char *release, const char *subject, GString *oracle,
                             GError **error);

/* Writes suites/; `universe` has the plan's lines. */
gboolean rts_sir_write_suites(const RtsImport *import, char *const *universe, const char *subject, GError **error);
