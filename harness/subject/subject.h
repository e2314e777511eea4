/* A subject folder that has sources. Nothing here writes into it. */
#pragma once

#include "core/record.h"
#include "harness/subject/pool.h"

enum { RTS_MOST_VERSIONS = 100000 };

/* In a build: the folder that `list-tests` ran in, on a line, and then what it printed. */
#define RTS_LISTED_FILE ".rtslab-listed"
#define RTS_LISTING_ERRORS_FILE ".rtslab-listing-errors" /* its standard error */

typedef enum {
    RTS_VARIANT_PATCH,    /* a unified diff against the base */
    RTS_VARIANT_OVERLAY,  /* a folder of files laid over the base */
    RTS_VARIANT_TREE,     /* a folder that holds all of the sources */
    RTS_VARIANT_REVISION, /* a commit in the subject's repository */
} RtsVariantKind;

/* Where a version's sources come from. */
typedef struct {
    char *name;
    RtsVariantKind kind;
    char *location; /* the patch, the folder, or git's id of the revision's tree */
    RtsVersionOrigin origin;
    GStrv faults; /* the single-fault versions that it is made of; never NULL */
} RtsVariant;

typedef struct {
    gboolean stdout_text;
    gboolean stderr_text;
    gboolean status;
    gboolean
        verdict; /* in place of all the others: a test reveals a version if it passes on the base and fails there */
    GStrv files; /* relative to the working directory; never NULL */
} RtsOracle;

typedef enum {
    RTS_RUNNER_NONE,
    RTS_RUNNER_CTEST,
    RTS_RUNNER_MESON,
    RTS_RUNNER_AUTOMAKE,
    RTS_RUNNER_MAKE
} RtsRunnerKind;

/* As users type them, by RtsRunnerKind, and then NULL. */
const char *const *rts_runner_names(void);

typedef struct {
    char *name;
    char *folder;
    char *note;   /* a description for reports; never NULL */
    char *inputs; /* the folder, or NULL */
    RtsOracle oracle;
    RtsPool *pool;        /* in which every `<` file exists; NULL if each build lists its own tests */
    RtsRunnerKind runner; /* that lists them, */
    char *list_tests;     /* or else the command that does; or NULL */
    GStrv test_code;      /* patterns for the sources that are tests, not product; NULL: by their names */
    GPtrArray *variants;  /* RtsVariant, in the natural order of their names; a chain's from the oldest */
    gboolean is_chain;
    char *repository; /* the folder in a git repository that the sources came from, or NULL */
    char *source;     /* the base's folder, or the folder in a git repository that revisions are taken from */
    RtsVariant *base;
    GPtrArray *visitors; /* RtsVariant that rts_subject_find_variant found outside the subject */
    char *build;         /* the command, or NULL */
    char *build_script;  /* what sh runs for it: the same, or with what listing the tests needs */
    char *program;       /* relative to the sources; "" if it has none */
    char *compiler;
    double time_limit;         /* seconds that a test may take on the base; 0: the default */
    double version_time_limit; /* and on a version, beyond a multiple of what it took on the base; 0: the default */
    double build_time_limit;   /* seconds that a build may take; 0: the default */
    GStrv cflags;              /* never NULL */
} RtsSubject;

RtsSubject *rts_subject_open(const char *folder, GError **error);
void rts_subject_free(RtsSubject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSubject, rts_subject_free)

/* Whether a file of the sources belongs to the tests rather than to the product. */
gboolean rts_subject_is_test_code(const RtsSubject *subject, const char *path);
gboolean rts_is_named_as_test_code(const char *path);

/* What a user means by a word: a version, or else a folder of sources, a patch or a revision. The subject owns it. */
const RtsVariant *rts_subject_find_variant(RtsSubject *subject, const char *word, GError **error);

/* Hashes by content: all that decides the base's build, and all that decides what the tests do and compare. */
gboolean rts_subject_hash(const RtsSubject *subject, RtsHash *sources, RtsHash *tests, GError **error);

/* A hash by content of what the variant does to the base. */
gboolean rts_variant_hash(const RtsSubject *subject, const RtsVariant *variant, RtsHash *hash, GError **error);

/* The suites given in FOLDER/suites/KIND, as RtsTestSet in the natural order of their files. */
GPtrArray *rts_given_suites_read(const char *folder, const char *kind, guint pool_size, GError **error);
