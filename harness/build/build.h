/* Building a version in a scratch folder, and seeing each translation unit as the compiler sees it. */
#pragma once

#include "core/parallel.h"
#include "harness/subject/subject.h"
#include "harness/watch/dependencies.h"

typedef struct {
    char *name;       /* the source's path within the version; unique, and the same in every version */
    GBytes *text;     /* preprocessed, with line markers; nothing in it depends on the scratch folder or the time */
    GStrv dialect;    /* the flags that change types or the values of constants; never NULL */
    GStrv search;     /* the flags with which libclang finds the source's headers and macros; never NULL */
    GStrv code_flags; /* all flags that still matter after preprocessing, a word each; never NULL */
    GStrv checks;     /* the compiler's path, and then its flags for warnings: -W..., -w and -pedantic... */
    RtsHash flags;    /* of the code flags, the compiler, and what it read beyond the text */
} RtsUnit;

/* A file, link or folder that a build's folder holds in the end. No hash depends on where that folder is. */
typedef struct {
    char *path;         /* within the folder, which is itself "."; after an unwatched build, "" stands for every test */
    RtsHash outline;    /* of all that can matter to a test that looks for it, runs it or loads it, but for the units */
    RtsHash content;    /* of what else matters to one that reads it: a program's bytes, a folder's names; or 0 */
    GArray *units;      /* the numbers (guint) of those linked in, in order; NULL if the file is data as a whole */
    gboolean foreign;   /* it has code that we did not see as C, which may use any external name */
    gboolean redirects; /* the linker was told to give names another meaning, as --wrap and --defsym do */
} RtsBuiltFile;

/*
 * The loader finds libz.so.1.2 by its soname, the link libz.so.1, and a new release changes both file name and link. So
 * its code is listed as the file "libz.so.1 (loaded)", and the two real files stand for their names alone.
 */
#define RTS_LOADED " (loaded)"

typedef struct {
    char *folder;
    char *program;                 /* its absolute path */
    GStrv programs;                /* all executables that the build made, within the folder */
    GPtrArray *units;              /* RtsUnit, by name */
    GPtrArray *files;              /* RtsBuiltFile */
    GHashTable *sonames;           /* from the paths of such a library and of its link to the latter */
    RtsDependencies *dependencies; /* all that the build used outside its folder */
    char *compiler;                /* for the base: the first line of --version of each that compiled a unit */
    GStrv uncompiled;              /* the changed C sources that no unit is made of; never NULL */
    guint lines;                   /* lines of code, without empty lines and comments; counted for the base alone */
    guint lines_changed;           /* against the base */
    double preprocess_seconds;     /* of processor time */
    double seconds;                /* likewise, of the whole build */
} RtsBuild;

typedef struct RtsBuilder RtsBuilder;

/* Builds the base. The subject must outlive the builder, and the builder its builds. */
RtsBuilder *rts_builder_new(const RtsSubject *subject, RtsJobs jobs, GError **error);

/*
 * The same, but the base and the latest version are kept in the user's cache for the next such builder of the subject,
 * which takes them up if it has the same key and they still hold. It builds one version at a time.
 */
RtsBuilder *rts_builder_open_kept(const RtsSubject *subject, RtsHash key, RtsJobs jobs, GError **error);

/* A path at which a kept builder leaves the caller's folder alone for as long as the base holds; else NULL. */
char *rts_builder_parsed_folder(const RtsBuilder *builder);

void rts_builder_free(RtsBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsBuilder, rts_builder_free)

const RtsBuild *rts_builder_base(const RtsBuilder *builder);

/* The folder with the base's sources as they are before any build. */
const char *rts_builder_sources(const RtsBuilder *builder);

/* Whether the base's build may have made more of this source than units, as with a script or as C++. */
gboolean rts_builder_has_other_use(const RtsBuilder *builder, const char *source);

/*
 * The variant becomes the base, and the old base is freed. The new one's lines_changed and seconds are those of this
 * step. After a failure the old base stays. Nothing else may use the builder meanwhile.
 */
gboolean rts_builder_advance(RtsBuilder *builder, const RtsVariant *variant, GError **error);

/* Several threads may build at once. A failure to patch or compile is an RTS_ERROR_BUILD with the tool's message. */
RtsBuild *rts_builder_build(const RtsBuilder *builder, const RtsVariant *variant, GError **error);

/*
 * Builds the base with texts[i] (GBytes of preprocessed C) compiled, without warnings, in place of its unit i, and the
 * object file `runtime` linked into every executable and shared library that has one. The result has only folder,
 * program, dependencies and seconds. What one of the last two such builds has compiled and linked is not done again.
 */
RtsBuild *rts_builder_build_rewritten(const RtsBuilder *builder, const GPtrArray *texts, GBytes *runtime,
                                      GError **error);

/* Removes the build's folder too. */
void rts_build_free(RtsBuild *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsBuild, rts_build_free)
