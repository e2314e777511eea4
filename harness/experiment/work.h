/* What a run of a selection experiment knows of each subject before it loads one, and the steps that it then takes. */
#pragma once

#include "harness/experiment/contender.h"
#include "harness/record/load.h"
#include "results/selection/store.h"

typedef struct RtsCompletion RtsCompletion;

typedef struct {
    const RtsPlan *plan;
    const GPtrArray *contenders; /* RtsContender */
    const char *name, *folder;
    guint position;               /* among the plan's subjects */
    RtsSubjectIdentity *identity; /* NULL if the folder is no sound subject */
    GError *error;                /* why not */
    RtsHash *kinds;               /* for each of the plan's: what decides its suites, or 0 if the subject lacks it */
    GHashTable *positions;        /* each version's position among all, plus 1, by name */
    gboolean in_shard;
    guint first, end;          /* the positions of the versions that are in the shard */
    RtsCompletion *completion; /* while it is being brought up to date */
} RtsSubjectWork;

/* A version of the subject as it is now. Its identity is 0 if there is none of that name. */
RtsWanted rts_work_version(const RtsSubjectWork *work, const char *name);

/* The subject itself. A chain that a shard opens in the middle has another base there. */
RtsWanted rts_work_subject(const RtsSubjectWork *work);

/* Refuses a pool that results cannot hold. */
gboolean rts_pool_size_check(guint size, GError **error);

/* Bringing a subject up to date. This finds what the database lacks. */
RtsCompletion *rts_completion_new(sqlite3 *database, const RtsSubjectWork *work, GError **error);
void rts_completion_free(RtsCompletion *completion);

/* Measures or reads that. It leaves the database alone, so several subjects may load at once. */
void rts_completion_load(RtsCompletion *completion, RtsJobs jobs);

/* Runs and stores the trials. A subject or version that cannot be measured is noted as a failure, and is no error. */
gboolean rts_completion_store(RtsCompletion *completion, RtsJobs jobs, GError **error);
