/* The experiments of an experiments.conf, and running, merging and opening their results. */
#pragma once

#include "harness/experiment/study.h"

typedef struct {
    char *name;
    char *text; /* its section, without comments */
    const RtsStudy *study;
    RtsSettings *settings;
} RtsExperiment;

/* The named experiments (RtsExperiment), or all if there is no name, each checked. A NULL path means the default. */
GPtrArray *rts_experiments_read(const char *path, char *const *names, GError **error);

/* The study whose results these are. */
const RtsStudy *rts_study_of(const RtsResults *results, GError **error);

/* Opens finished results that are no mere shard. See rts_results_open_finished. */
RtsResults *rts_results_open_whole(const char *folder, gboolean exclusive, const RtsStudy **study, GError **error);

/* Brings out/NAME up to date and prints its headline. *failed is set if a part of the experiment is missing. */
gboolean rts_experiment_run(const RtsExperiment *experiment, const char *out, const RtsRunOptions *options,
                            gboolean *failed, GError **error);

/* A hash of this executable. */
gboolean rts_build_identify(RtsHash *build, GError **error);

/* Joins `folders` into what one whole run would leave in `folder`. *failed is set if a part of it is missing. */
gboolean rts_shards_merge(const char *folder, char *const *folders, guint jobs, gboolean *failed, GError **error);

/* Reads "I/N" as shard I - 1 of N. */
gboolean rts_shard_parse(const char *text, guint *shard, guint *count, GError **error);
