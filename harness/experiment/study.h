/*
 * A study is a type of experiment: selection from code, or from a history. `run`, `report`, `table` and `merge` reach
 * it through this struct alone, and see to the lock, to whether results are finished and current, and to the files.
 */
#pragma once

#include "core/hash.h"
#include "core/ini.h"
#include "plots/page.h"
#include "results/store.h"

typedef struct {
    guint jobs;
    guint shard, shard_count; /* from 0; 0 of 1 is the whole experiment */
    RtsHash build;            /* of this executable: what another one computed may differ */
} RtsRunOptions;

typedef struct {
    const char *name;   /* stored in the database */
    const char *key;    /* a section of experiments.conf with this key is of this study */
    const char *schema; /* its tables, made once in a new results database */

    /* Checks the section, whose paths are relative to `folder`, and returns its settings. No long work yet. */
    gpointer (*read)(const RtsIni *ini, const char *section, const char *folder, GError **error);
    GDestroyNotify free;

    /* Folds in the settings and the content of all inputs. While that stays the same, `run` is not called again. */
    gboolean (*identify)(gpointer settings, guint jobs, RtsHash *identity, GError **error);

    /* Brings the tables up to date. They may hold rows of other settings, or of a run that was killed. */
    gboolean (*run)(gpointer settings, sqlite3 *database, const RtsRunOptions *options, GError **error);

    /* Optional: what needs all shards, after `run` or the last `merge`. */
    gboolean (*analyse)(sqlite3 *database, guint jobs, GError **error);

    /* Optional: adds the rows of the attached database `shard`. Without it, the first shard does all the work. */
    gboolean (*merge)(sqlite3 *database, GError **error);

    /* Optional: the warnings that every run repeats. */
    void (*warn)(sqlite3 *database);

    /* The rest read the database alone. */
    const RtsNamedTable *const *tables; /* ends with NULL */

    /* The findings, a sentence each. They open the report, and a run ends with the first few. */
    GStrv (*findings)(sqlite3 *database, GError **error);

    /* Adds the sections between the findings and how to reproduce the run. */
    gboolean (*describe)(sqlite3 *database, RtsPage *page, GError **error);
} RtsStudy;

extern const RtsStudy rts_selection_study;
extern const RtsStudy rts_history_study;
