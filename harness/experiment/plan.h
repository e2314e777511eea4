/* What a section of experiments.conf with a `subjects` key asks for. */
#pragma once

#include <glib.h>

typedef struct {
    GStrv folders;               /* of the subjects; absolute */
    GStrv subjects;              /* their names, no two alike */
    GStrv kinds;                 /* each is generated, or given by at least one subject */
    GStrv techniques, orderings; /* names, or the absolute paths of programs */
    GStrv safe_techniques;       /* the names of further ones whose misses are warned of */
    GStrv levels;                /* the percentages of versions won, beside 50, at which k is given */
    guint suites;
    guint64 seed;
    gboolean budget_in_time; /* the N of additionalN is a share of the suite's time */
    guint program_seconds;   /* the limit on one run of a user's program */
} RtsPlan;

/* Sets `folders` and `subjects` from paths and globs that are relative to `base`. */
gboolean rts_plan_find_subjects(RtsPlan *plan, char *const *items, const char *base, GError **error);

/* The kind of suite that a word means, in its own spelling. The caller frees it. */
char *rts_plan_find_kind(const RtsPlan *plan, const char *word, GError **error);

/* The folder in which the subject gives suites of this kind, or NULL. The caller frees it. */
char *rts_given_suites_folder(const char *subject_folder, const char *kind);

/* Where an installed rtslab has its experiments.conf and subjects/, or NULL. The caller frees it. */
char *rts_shipped_folder(void);
