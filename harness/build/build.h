/* Building a version in a scratch folder, and seeing each translation unit as the compiler sees it. */
#pragma once

#include "harness/core/parallel.h"
#include "harness/subject/subject.h"

typedef struct {
    char *name;    /* the source's path within the version; unique, and the same in every version */
    GBytes *text;  /* preprocessed, with line markers; nothing in it depends on the scratch folder or the time */
    GStrv dialect; /* the flags that change types or the values of constants; never NULL */
    GStrv search;  /* the flags with which libclang finds the source's headers and macros; never NULL */
    RtsHash flags; /* of the flags that still matter after preprocessing */
} RtsUnit;

typedef struct {
    char *folder;
    char *program;    /* its absolute path */
    GStrv programs;   /* all executables that a build command linked, within the folder; or NULL */
    GPtrArray *units; /* RtsUnit, by name */
    /*
     * What else can change behaviour, each 0 where there is nothing. A comment, an unused header or a build file that
     * gives the same commands changes none of them.
     */
    RtsHash linking;           /* link flags and order; sources that are not C, such as assembly */
    RtsHash data;              /* other files that a test may read beside the program */
    gboolean foreign;          /* code that we did not see as C is linked in, and may use any external name */
    guint lines;               /* lines of code, without empty lines and comments; counted for the base alone */
    guint lines_changed;       /* against the base */
    double preprocess_seconds; /* of processor time */
    double seconds;            /* likewise, of the whole build */
} RtsBuild;

typedef struct RtsBuilder RtsBuilder;

/* Builds the base. The subject must outlive the builder, and the builder its builds. */
RtsBuilder *rts_builder_new(const RtsSubject *subject, RtsJobs jobs, GError **error);
void rts_builder_free(RtsBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsBuilder, rts_builder_free)

const RtsBuild *rts_builder_base(const RtsBuilder *builder);

/* The folder with the base's sources as they are before any build. */
const char *rts_builder_sources(const RtsBuilder *builder);

/* Several threads may build at once. A failure to patch or compile is an RTS_ERROR_BUILD with the tool's message. */
RtsBuild *rts_builder_build(const RtsBuilder *builder, const RtsVariant *variant, GError **error);

/*
 * Builds the base with texts[i] (GBytes of preprocessed C) compiled, without warnings, in place of its unit i, and the
 * object file `runtime` linked into every executable and shared library. The result has only folder, program and
 * seconds.
 */
RtsBuild *rts_builder_build_rewritten(const RtsBuilder *builder, const GPtrArray *texts, GBytes *runtime,
                                      GError **error);

/* Removes the build's folder too. */
void rts_build_free(RtsBuild *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsBuild, rts_build_free)

/* The first line of the subject's compiler's --version, and its cflags, for a record's origin and the cache's key. */
gboolean rts_compiler_describe(const RtsSubject *subject, char **compiler, char **flags, GError **error);
