/* A subject's record, whether it is stored in the subject's folder or measured now from its sources. */
#pragma once

#include "core/parallel.h"
#include "core/record.h"

typedef struct {
    RtsJobs jobs;
    RtsProfileParts parts; /* those that the techniques need; a stored record that lacks one is an error */
    /* Chooses the versions to load, by place among all `count` of them. NULL: all. */
    gboolean (*wants)(const char *version, guint index, guint count, gpointer data);
    gpointer data;
    GPtrArray *failures; /* receives a GError for each version that does not build, which the record then lacks */
} RtsLoadOptions;

/* What is measured is cached as it is finished, so nothing is measured twice. Of a chain this loads only the base. */
RtsRecord *rts_record_load(const char *folder, const RtsLoadOptions *options, GError **error);

typedef struct {
    RtsHash base;       /* changes with anything that the base's measurements depend on */
    guint pool_size;    /* 0 if only a build tells */
    gboolean is_chain;  /* its versions are commits, which chain.h reads */
    GPtrArray *names;   /* of all versions, in order */
    GArray *identities; /* RtsHash for each: changes with that version's content */
} RtsSubjectIdentity;

/* What the folder holds now, found without building or running anything, and the same on every machine. */
RtsSubjectIdentity *rts_subject_identify(const char *folder, GError **error);
RtsSubjectIdentity *rts_subject_identity_new(void);
void rts_subject_identity_free(RtsSubjectIdentity *identity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSubjectIdentity, rts_subject_identity_free)

/* A record with the one version that a user means by `word`, which is not run: its `revealing` may be NULL. */
RtsRecord *rts_record_load_version(const char *folder, const char *word, const RtsLoadOptions *options, GError **error);

gboolean rts_subject_is_stored(const char *folder);

/* Opens a stored subject, lists its versions, and reads its base. */
typedef struct RtsStore RtsStore;
RtsRecord *rts_stored_open(const char *folder, RtsProfileParts parts, RtsStore **store, RtsSubjectIdentity *listed,
                           GError **error);

/* Writes the record into a folder, which is then a subject. */
gboolean rts_record_save(const RtsRecord *record, const char *folder, GError **error);
