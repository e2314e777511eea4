#include "harness/subject/variant.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "harness/subject/git.h"
#include "harness/subject/patch.h"
#include "harness/subject/working_tree.h"

RtsVariant *rts_variant_new(const char *name, RtsVariantKind kind, const char *location)
{
    RtsVariant *variant = g_new(RtsVariant, 1);
    *variant = (RtsVariant){g_strdup(name),
                            kind,
                            g_strdup(location),
                            {.kind = g_strdup(kind == RTS_VARIANT_REVISION ? "commit" : "patch")},
                            g_new0(char *, 1)};
    return variant;
}

void rts_variant_free(RtsVariant *variant)
{
    g_free(variant->name);
    g_free(variant->location);
    rts_version_origin_clear(&variant->origin);
    g_strfreev(variant->faults);
    g_free(variant);
}

static char *patch_stem(const char *file)
{
    const char *dot = strrchr(file, '.');
    if (dot == NULL || (g_ascii_strcasecmp(dot, ".patch") != 0 && g_ascii_strcasecmp(dot, ".diff") != 0))
        return NULL;
    return g_strndup(file, (gsize)(dot - file));
}

static gboolean add_variant(RtsSubject *subject, const char *folder, const char *file, GError **error)
{
    g_autofree char *path = g_build_filename(folder, file, NULL), *stem = patch_stem(file);
    if (file[0] == '.')
        return TRUE;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(subject->variants, rts_variant_new(file, RTS_VARIANT_OVERLAY, path));
    } else if (stem != NULL) {
        RtsVariant *variant = rts_variant_new(stem, RTS_VARIANT_PATCH, path);
        g_ptr_array_add(subject->variants, variant);
        return rts_patch_read_header(path, &variant->origin, &variant->faults, error);
    } else if (g_str_has_suffix(file, ".c") || strstr(file, ".patch.txt") != NULL) {
        return rts_fail(error, RTS_ERROR_INPUT, "%s: a version is a folder or a file named NAME.patch", path);
    }
    return TRUE;
}

static int compare_variants(gconstpointer a, gconstpointer b)
{
    return rts_text_compare_names(&(*(const RtsVariant *const *)a)->name, &(*(const RtsVariant *const *)b)->name);
}

gboolean rts_variants_list(RtsSubject *subject, GError **error)
{
    g_autofree char *folder = g_build_filename(subject->folder, "versions", NULL);
    g_autoptr(GPtrArray) files =
        g_file_test(folder, G_FILE_TEST_EXISTS) ? rts_folder_list(folder, error) : g_ptr_array_new();
    if (files == NULL)
        return FALSE;
    if (subject->variants->len + files->len > RTS_MOST_VERSIONS)
        return rts_fail(error, RTS_ERROR_INPUT, "%s: a subject has at most %d versions", folder, RTS_MOST_VERSIONS);
    if (subject->is_chain)
        return files->len == 0 ||
               rts_fail(error, RTS_ERROR_INPUT, "%s must be empty, since the versions are 'commits'", folder);
    for (guint i = 0; i < files->len; i++)
        if (!add_variant(subject, folder, files->pdata[i], error))
            return FALSE;
    g_ptr_array_sort(subject->variants, compare_variants);
    for (guint i = 1; i < subject->variants->len; i++) {
        const RtsVariant *before = subject->variants->pdata[i - 1], *variant = subject->variants->pdata[i];
        if (g_str_equal(before->name, variant->name))
            return rts_fail(error, RTS_ERROR_INPUT, "two versions are named '%s': %s and %s", variant->name,
                            before->location, variant->location);
    }
    return TRUE;
}

gboolean rts_revisions_add(const char *source, const char *revisions, GPtrArray *variants, GError **error)
{
    g_auto(GStrv) commits = rts_git_commits(source, revisions, error);
    g_auto(GStrv) trees = commits != NULL ? rts_git_trees(source, commits, error) : NULL;
    for (guint i = 0; trees != NULL && trees[i] != NULL && commits[i] != NULL; i++) {
        RtsVariant *variant =
            rts_variant_new(strstr(revisions, "..") != NULL ? commits[i] : revisions, RTS_VARIANT_REVISION, trees[i]);
        variant->origin.commit = g_strdup(commits[i]);
        g_ptr_array_add(variants, variant);
    }
    return trees != NULL;
}

RtsVariant *rts_chain_find(const char *source, const char *range, GPtrArray *variants, GError **error)
{
    if (strstr(range, "..") == NULL || strstr(range, "...") != NULL) {
        rts_fail(error, RTS_ERROR_INPUT, "'%s' is no range, such as v1.0..main or HEAD~30..HEAD", range);
        return NULL;
    }
    if (!rts_revisions_add(source, range, variants, error))
        return NULL;
    for (guint i = 0, last = variants->len - 1; i < last - i; i++) {
        gpointer newer = variants->pdata[i];
        variants->pdata[i] = variants->pdata[last - i];
        variants->pdata[last - i] = newer;
    }
    g_autofree char *parent = g_strconcat(((const RtsVariant *)variants->pdata[0])->origin.commit, "^", NULL);
    return rts_revision_find(source, parent, error);
}

RtsVariant *rts_revision_find(const char *source, const char *revision, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (strstr(revision, "..") != NULL)
        rts_fail(error, RTS_ERROR_INPUT, "'%s' is a range, not one revision", revision);
    else
        rts_revisions_add(source, revision, found, error);
    return found->len > 0 ? found->pdata[0] : NULL;
}

static gboolean is_same_folder(const char *a, const char *b)
{
    g_autofree char *real_a = realpath(a, NULL), *real_b = realpath(b, NULL);
    return real_a != NULL && g_strcmp0(real_a, real_b) == 0;
}

/* A folder of sources, a patch or a revision that is not among the subject's versions. */
static RtsVariant *find_visitor(const RtsSubject *subject, const char *word)
{
    g_autofree char *path = g_canonicalize_filename(word, NULL), *name = g_path_get_basename(path);
    g_autofree char *parent = g_path_get_dirname(path), *versions = g_build_filename(subject->folder, "versions", NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return rts_variant_new(name, is_same_folder(parent, versions) ? RTS_VARIANT_OVERLAY : RTS_VARIANT_TREE, path);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return rts_variant_new(name, RTS_VARIANT_PATCH, path);
    return subject->base->kind == RTS_VARIANT_REVISION ? rts_revision_find(subject->source, word, NULL) : NULL;
}

const RtsVariant *rts_subject_find_variant(RtsSubject *subject, const char *word, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(subject->variants->len + 1, NULL, TRUE);
    for (guint i = 0; i < subject->variants->len; i++) {
        const RtsVariant *variant = subject->variants->pdata[i];
        if (g_str_equal(variant->name, word))
            return variant;
        g_ptr_array_add(names, variant->name);
    }
    RtsVariant *visitor = find_visitor(subject, word);
    if (visitor != NULL) {
        g_ptr_array_add(subject->visitors, visitor);
        return visitor;
    }
    g_autofree char *hint = rts_text_suggest(word, (const char *const *)names->pdata);
    rts_fail(error, RTS_ERROR_INPUT, "%s has no version '%s'%s", subject->name, word, hint);
    return NULL;
}

static gboolean hash_patch(const char *path, RtsHash *hash, GError **error)
{
    g_autoptr(GBytes) patch = rts_file_read(path, error);
    if (patch != NULL)
        *hash = rts_hash_bytes(*hash, g_bytes_get_data(patch, NULL), g_bytes_get_size(patch));
    return patch != NULL;
}

gboolean rts_variant_hash(const RtsSubject *subject, const RtsVariant *variant, RtsHash *hash, GError **error)
{
    *hash = rts_hash_number(0, variant->kind);
    if (variant->kind == RTS_VARIANT_PATCH)
        return hash_patch(variant->location, hash, error);
    if (variant->kind == RTS_VARIANT_OVERLAY)
        return rts_tree_hash(variant->location, hash, error);
    if (variant->kind == RTS_VARIANT_TREE)
        return rts_working_tree_hash(variant->location, subject->folder, hash, error);
    *hash = rts_hash_text(*hash, variant->location);
    return rts_git_hash_attributes(subject->source, variant->origin.commit, hash, error);
}

gboolean rts_variant_write(const RtsSubject *subject, const RtsVariant *variant, const char *base, const char *folder,
                           GError **error)
{
    if (variant->kind == RTS_VARIANT_PATCH)
        return rts_patch_apply(variant->location, base, folder, error);
    if (variant->kind == RTS_VARIANT_OVERLAY)
        return rts_tree_copy(base, folder, error) && rts_tree_copy(variant->location, folder, error);
    if (variant->kind == RTS_VARIANT_TREE)
        return rts_working_tree_copy(variant->location, subject->folder, base, folder, error);
    return rts_git_write(subject->source, variant->origin.commit, folder, error);
}

char *rts_variant_diff(const RtsVariant *variant)
{
    g_autofree char *patch = variant->kind == RTS_VARIANT_PATCH ? rts_text_read(variant->location, NULL, NULL) : NULL;
    return patch != NULL ? g_strdup(strstr(patch, "--- a/")) : NULL;
}
