/*
 * A study is a type of experiment: selection from code, or from a history. `run`, `report`, `table` and `merge` reach
 * it through this struct alone, and see to the lock, to whether results are finished and current, and to the files.
 */
#pragma once

#include "core/hash.h"
#include "harness/experiment/settings.h"
#include "plots/report.h"

typedef struct {
    guint jobs;
    guint shard, shard_count; /* from 0; 0 of 1 is the whole experiment */
    RtsHash build;            /* of this executable: what another one computed may differ */
} RtsRunOptions;

typedef struct {
    const char *name; /* stored in the database */
    const char *key;  /* a section of experiments.conf with this key is of this study */
    RtsSettingGroups settings;

    /* Returns the inputs, and folds their content and the settings into `identity`. Nothing is measured yet. */
    gpointer (*identify)(const RtsSettings *settings, guint jobs, RtsHash *identity, GError **error);
    GDestroyNotify free;

    /* Optional: whether finished results of that identity still hold. If so, `run` is not called again. */
    gboolean (*holds)(sqlite3 *database);

    /* Brings the tables up to date. They may hold rows of other settings, or of a run that was killed. */
    gboolean (*run)(gpointer inputs, const RtsSettings *settings, sqlite3 *database, const RtsRunOptions *options,
                    GError **error);

    RtsAnalyse analyse; /* optional: what needs all shards, after `run` or the last `merge` */
    RtsMerge merge;     /* without it, the first shard does all the work */
    const RtsOutline *outline;
} RtsStudy;

extern const RtsStudy rts_selection_study, rts_history_study;
