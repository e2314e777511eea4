/* What a section of experiments.conf with a `subjects` key asks for. */
#pragma once

#include "core/ini.h"

typedef struct {
    GStrv folders;  /* of the subjects; absolute */
    GStrv subjects; /* their names, no two alike */
    GStrv kinds;    /* each is generated, or given by at least one subject */
    GStrv techniques;
    GStrv levels; /* the percentages of versions won, beside 50, at which k is given */
    guint64 suites;
    guint64 seed;
} RtsPlan;

/* Paths in the section are relative to the folder. */
RtsPlan *rts_plan_read(const RtsIni *ini, const char *section, const char *folder, GError **error);
void rts_plan_free(RtsPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsPlan, rts_plan_free)

/* The folder in which the subject gives suites of this kind, or NULL. The caller frees it. */
char *rts_given_suites_folder(const char *subject_folder, const char *kind);
