/* A build with all that is known of how it was made, and the ways to make one. */
#pragma once

#include "harness/build/build.h"
#include "harness/build/sources.h"

/* What a build command did to the files of its folder outside its steps, as sets of paths. */
typedef struct {
    GHashTable *read, *sought;
} RtsOthers;

/* What all builds share that stem from one run of the whole build command. */
typedef struct {
    GMutex lock; /* over the next three */
    RtsOthers others;
    gboolean is_tried; /* see replay.c */
    GHashTable *dated; /* the sources whose dates were found not to matter */
    double seconds;    /* that the run took, by the wall's clock or the processor's, whichever is more */
} RtsLineage;

typedef struct {
    char *name;
    GVariant *entry; /* an RTS_STEP_TYPE */
} RtsBuildStep;

typedef struct RtsInventory RtsInventory;

typedef struct {
    RtsBuild build; /* rts_build_free drops a reference to the job */
    const RtsSubject *subject;
    char *work;       /* the folder around the build's: see work.h */
    gboolean is_kept; /* that outlasts the job */
    RtsJobs jobs;
    double time_limit; /* in seconds */
    gint64 start;      /* by g_get_monotonic_time */
    RtsLineage *lineage;
    RtsSurvey *sources, *probed, *built; /* of src/ before the build, of probed/, and of src/ after it */
    /* From the log: */
    GPtrArray *steps;  /* RtsBuildStep, in order */
    GHashTable *units; /* from id to RTS_UNIT_TYPE */
    GPtrArray *links;  /* RTS_LINK_TYPE */
    RtsInventory *inventory;
} RtsBuildJob;

/* A job with an empty work folder in `scratch`. */
RtsBuildJob *rts_job_new(const RtsSubject *subject, const char *scratch, GError **error);
RtsBuildJob *rts_job_ref(RtsBuildJob *job);
void rts_job_unref(RtsBuildJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsBuildJob, rts_job_unref)

/* Starts the job's clock, and gives it a lineage: the one given, or a new one. */
void rts_job_start(RtsBuildJob *job, RtsLineage *lineage);

/* Once its commands have run: reads the log, and surveys the folder. */
gboolean rts_job_finish(RtsBuildJob *job, GError **error);

gboolean rts_job_is_watched(const RtsBuildJob *job);

/* Takes the step and its files over from the parent's log. */
gboolean rts_job_adopt(const RtsBuildJob *job, const RtsBuildJob *parent, const RtsBuildStep *step);

/* The stored form of a finished job, which stays in its work folder; it is marked as kept. */
gboolean rts_job_save(RtsBuildJob *job);

/* NULL unless it is whole, and all that it depended on is as it was. It has no inventory yet. */
RtsBuildJob *rts_job_load(const RtsSubject *subject, const char *work);

/* Goes through the paths and states in a step's field RTS_STEP_INPUTS or RTS_STEP_OUTPUTS. */
typedef struct {
    GVariantIter each;
    GVariant *files;
    const char *path; /* within the work folder */
    RtsHash state;
} RtsStepFiles;

RtsStepFiles rts_step_files(GVariant *step, gsize field);
gboolean rts_step_files_next(RtsStepFiles *files);
void rts_step_files_clear(RtsStepFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RtsStepFiles, rts_step_files_clear)

/* Our environment without what would make builds differ between users. */
GStrv rts_build_environment(void);

typedef struct {
    const char *const *argv;
    char **environment;
    double *seconds;   /* its processor time is added here */
    GStrv *uses;       /* gets what it did to files (see RtsUse); if NULL, the wrapper takes over its compilers */
    RtsOthers *others; /* then gets what it did outside their steps; NULL if it is just one step */
} RtsBuildCommand;

/* Runs the command in the build's folder, watched and within the time limit, and adds to the build's dependencies. */
gboolean rts_build_run(const RtsBuildJob *job, const RtsBuildCommand *command, GError **error);

/*
 * The two ways to build the sources in a job's folder from nothing. They reuse the objects of the parent, which may be
 * NULL. A plain build leaves objects of its own only if it `is_parent` itself.
 */
gboolean rts_build_plain(RtsBuildJob *job, const RtsBuildJob *parent, gboolean is_parent, GError **error);
gboolean rts_build_wrapped(RtsBuildJob *job, const RtsBuildJob *parent, GError **error);

/* Makes the wrapper's program in the scratch folder. */
gboolean rts_wrapper_write(const RtsSubject *subject, const char *scratch, GError **error);

/* Puts the wrapper and its settings into the job's work folder. */
gboolean rts_wrapper_install(const RtsBuildJob *job, const RtsBuildJob *parent, GError **error);

/*
 * Builds the job's sources by repeating just those steps of the parent that a difference reaches. Returns FALSE if that
 * is not certain to give what the build command would; the job's folder must then be written anew.
 */
gboolean rts_replay(RtsBuildJob *job, RtsBuildJob *parent);

/* Finds out now what rts_replay would have to on its first use of this parent. Returns the processor time. */
double rts_replay_prepare(RtsBuildJob *parent, RtsJobs jobs);
