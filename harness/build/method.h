/* What the builder shares with its two methods: compiling every .c file, and running the subject's own build. */
#pragma once

#include "harness/build/build.h"
#include "harness/build/sources.h"

/* What a build's compilers and linkers did. See work.h. */
typedef struct {
    GHashTable *units; /* from id to RTS_UNIT_TYPE */
    GHashTable *texts; /* from id to GBytes, for those whose text is not in the work folder's log */
    GPtrArray *links;  /* RTS_LINK_TYPE */
} RtsBuildLog;

/* One build in progress. */
typedef struct {
    const RtsSubject *subject;
    RtsBuild *build;          /* its folder holds the sources */
    const char *work;         /* the folder around that, which lasts as long as the build */
    const char *base_work;    /* the base's */
    RtsJobs jobs;             /* the cores that it may use */
    double time_limit;        /* in seconds */
    gint64 start;             /* by g_get_monotonic_time */
    const RtsSurvey *sources; /* as they were before the build */
    const GPtrArray *changes; /* the paths that differ from the base's; NULL for the base */
    RtsBuildLog log;          /* for the method to fill in */
} RtsBuildJob;

/* A unit of the base, and the text to compile in its place. */
typedef struct {
    const char *name;
    RtsHash key; /* an rts_unit_key by which its compilation is known again */
    GBytes *text;
} RtsRewrite;

typedef struct {
    /* `shared` is a folder for the method's own files, which outlasts the state. */
    gpointer (*open)(const RtsSubject *subject, const char *shared, GError **error);
    void (*close)(gpointer state);
    /* The base comes first. After that the state is only read, by several threads at once. */
    gboolean (*build)(gpointer state, const RtsBuildJob *job, GError **error);
    /* See rts_builder_build_rewritten. The array is of RtsRewrite, and the runtime is in the work folder. */
    gboolean (*rewrite)(gpointer state, const RtsBuildJob *job, const GArray *rewrites, GError **error);
} RtsBuildMethod;

extern const RtsBuildMethod rts_plain_method, rts_wrapped_method;

/* Our environment without what would make builds differ between users. */
GStrv rts_build_environment(void);

typedef struct {
    const char *const *argv;
    char **environment;
    double *seconds; /* its processor time is added here */
    GStrv *uses;     /* gets what it did to files (see RtsUse). If NULL, the wrapper takes over its compilers instead */
} RtsBuildCommand;

/* Runs the command in the build's folder, watched and within the time limit, and adds to the build's dependencies. */
gboolean rts_build_run(const RtsBuildJob *job, const RtsBuildCommand *command, GError **error);
