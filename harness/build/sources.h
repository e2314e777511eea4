/* What a version's folder holds before and after it is built, and the dates of its sources. */
#pragma once

#include "core/hash.h"

typedef struct {
    char *path; /* within the folder, which is itself "." */
    guint mode;
    RtsHash content; /* of a file's bytes, a link's target or a folder's names, whichever work folder it is in */
    RtsHash stamp;   /* of its status: while that stays, so does the content; 0 promises nothing */
    gboolean is_elf;
} RtsSurveyed;

/* All that a folder holds at one moment. */
typedef struct {
    char *folder;
    GPtrArray *entries; /* RtsSurveyed, by path */
    GHashTable *by_path;
} RtsSurvey;

/* An earlier survey of the same folder, if given, saves reading what has not changed. */
RtsSurvey *rts_survey_take(const char *folder, const RtsSurvey *earlier, GError **error);
void rts_survey_free(RtsSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSurvey, rts_survey_free)

#define RTS_SURVEY_TYPE "a(ayuttb)"
GVariant *rts_survey_save(const RtsSurvey *survey);
RtsSurvey *rts_survey_load(const char *folder, GVariant *saved);

/* Whether the folder has all the survey's entries as they were. It may have more. */
gboolean rts_survey_holds(const RtsSurvey *survey, const char *folder);

const RtsSurveyed *rts_survey_find(const RtsSurvey *survey, const char *path);

/* The rts_hash_state that the path had. */
RtsHash rts_survey_state(const RtsSurvey *survey, const char *path);

/* The paths that were added, removed or changed, but for folders that only hold other names. They are borrowed. */
GPtrArray *rts_survey_changes(const RtsSurvey *before, const RtsSurvey *after);

gboolean rts_is_c_file(const char *path);

/* For g_ptr_array_sort, over structures that start with their name or path. */
int rts_compare_names(gconstpointer a, gconstpointer b);

/* Makes the changed files the newest, so that nothing generated from the base's passes for up to date. */
void rts_dates_renew(const char *folder, const GPtrArray *changes);

/*
 * The same for a tree that was built in. The changed files keep their order, since one may be generated from another.
 * Those that are no sources of the base, but that its build made, are dated back and taken off the changes.
 */
void rts_dates_renew_worked(const char *folder, GPtrArray *changes, const RtsSurvey *base, const RtsSurvey *built);

/* Dates the `newer` files back from now, one after the other, and the `older` before them in their present order. */
void rts_dates_arrange(const char *folder, const GPtrArray *older, const GPtrArray *newer);
