/* Finding a subject's versions, and writing their sources out. */
#pragma once

#include "harness/subject/subject.h"

RtsVariant *rts_variant_new(const char *name, RtsVariantKind kind, const char *location);
void rts_variant_free(RtsVariant *variant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsVariant, rts_variant_free)

/* `source` is a folder in a git repository. */
RtsVariant *rts_revision_find(const char *source, const char *revision, GError **error);

/* Adds one revision under the name that it was given, or those of a range A..B under their short hashes. */
gboolean rts_revisions_add(const char *source, const char *revisions, GPtrArray *variants, GError **error);

/* Adds the patches and folders in versions/ to the subject's variants, and puts them all in order. */
gboolean rts_variants_list(RtsSubject *subject, GError **error);

/* Makes the new folder hold the variant's sources. `base` holds the base's, and may be NULL for the base itself. */
gboolean rts_variant_write(const RtsSubject *subject, const RtsVariant *variant, const char *base, const char *folder,
                           GError **error);

/* Fills the empty `variants` with the range's first-parent commits, from the oldest, and returns the parent of that. */
RtsVariant *rts_chain_find(const char *source, const char *range, GPtrArray *variants, GError **error);

/* The diff of a patch, without the text before it; else NULL. */
char *rts_variant_diff(const RtsVariant *variant);
