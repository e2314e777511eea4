/* What the builder shares with its two methods: compiling every .c file, and running the subject's own build. */
#pragma once

#include "harness/build/build.h"
#include "harness/build/sources.h"

/* One build in progress. */
typedef struct {
    RtsBuild *build;           /* its folder holds the sources; the method fills in all but the lines */
    const char *work;          /* a folder for other files, which lasts as long as the build */
    RtsJobs jobs;              /* the cores that it may use */
    const RtsSources *sources; /* as they were before the build */
    const GPtrArray *changes;  /* the paths that differ from the base's; NULL for the base */
    GHashTable *included;      /* the method adds the files within the folder that the units are made of */
} RtsBuildJob;

typedef struct {
    /* `shared` is an empty folder that outlasts the state. */
    gpointer (*open)(const RtsSubject *subject, const char *shared, GError **error);
    void (*close)(gpointer state);
    /* The base comes first. After that the state is only read, by several threads at once. */
    gboolean (*build)(gpointer state, const RtsBuildJob *job, GError **error);
    /* See rts_builder_build_rewritten; `runtime` is the object's path. */
    gboolean (*rewrite)(gpointer state, const RtsBuildJob *job, const GPtrArray *texts, const char *runtime,
                        GError **error);
} RtsBuildMethod;

extern const RtsBuildMethod rts_plain_method, rts_wrapped_method;

/* Adds an empty unit to the build, for the caller to fill in. */
RtsUnit *rts_build_add_unit(RtsBuild *build, const char *name);

/* Our environment without what would make builds differ between users. */
GStrv rts_build_environment(void);
