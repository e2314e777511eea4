/*
 * A commit is undone file by file with a three-way merge, so its lines may have moved since. The candidates are
 * measured as any versions are, which leaves them in the cache for `run`.
 */
#include "harness/authoring/mine.h"

#include <stdio.h>

#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/record/observe.h"
#include "harness/subject/git.h"
#include "harness/subject/patch.h"
#include "harness/subject/variant.h"

typedef struct {
    const RtsSubject *subject;
    const char *repository;
    const char *scratch;
    char *base;            /* a folder with the base's sources */
    GHashTable *by_name;   /* from the name of each of its files to its path, or to NULL if several have that name */
    GHashTable *diffs;     /* those that a version or a candidate has already */
    GPtrArray *candidates; /* RtsVariant */
    guint changing;
} Miner;

static gboolean is_product_source(const Miner *miner, const char *path)
{
    const RtsSubject *subject = miner->subject;
    return g_regex_match_simple("\\.(c|h|inc|def|y|l|re|h\\.in)$", path, G_REGEX_RAW, 0) &&
           !(subject->test_code != NULL ? rts_subject_is_test_code(subject, path) : rts_is_named_as_test_code(path));
}

/* A file that has moved since is known by its name. */
static const char *path_in_base(const Miner *miner, const char *path)
{
    g_autofree char *whole = g_build_filename(miner->base, path, NULL), *name = g_path_get_basename(path);
    return g_file_test(whole, G_FILE_TEST_IS_REGULAR) ? path : g_hash_table_lookup(miner->by_name, name);
}

/* Appends the diff that undoes the commit in one file. FALSE if later changes are in the way. */
static gboolean undo_in_file(const Miner *miner, const char *commit, const char *path, GString *patch)
{
    const char *own_path = path_in_base(miner, path);
    g_autofree char *parent = g_strconcat(commit, "^", NULL);
    g_autofree char *after = rts_git_read(miner->repository, commit, path, NULL);
    g_autofree char *before = rts_git_read(miner->repository, parent, path, NULL);
    if (own_path == NULL || after == NULL || before == NULL || !rts_file_put(miner->scratch, "after", after, NULL) ||
        !rts_file_put(miner->scratch, "before", before, NULL))
        return FALSE;
    g_autofree char *own = g_build_filename(miner->base, own_path, NULL), *merged = NULL, *diff = NULL;
    g_autofree char *old_label = g_strconcat("a/", own_path, NULL), *new_label = g_strconcat("b/", own_path, NULL);
    const RtsToolCall merge = {RTS_WORDS("git", "merge-file", "--stdout", own, "after", "before"),
                               .folder = miner->scratch};
    const RtsToolCall compare = {RTS_WORDS("diff", "-au", "--label", old_label, "--label", new_label, own, "merged"),
                                 .folder = miner->scratch, .highest_success = 1};
    if (!rts_tool_run(&merge, &merged, NULL) || !rts_file_put(miner->scratch, "merged", merged, NULL) ||
        !rts_tool_run(&compare, &diff, NULL))
        return FALSE;
    g_string_append(patch, diff);
    return TRUE;
}

static gboolean add_candidate(Miner *miner, const RtsCommit *commit, GError **error)
{
    g_autoptr(GString) diff = g_string_new(NULL);
    gboolean changes = FALSE, merges = TRUE;
    for (char **path = commit->modified; merges && *path != NULL; path++) {
        if (is_product_source(miner, *path)) {
            changes = TRUE;
            merges = undo_in_file(miner, commit->hash, *path, diff);
        }
    }
    miner->changing += changes ? 1 : 0;
    if (!merges || diff->len == 0 || !g_hash_table_add(miner->diffs, g_strdup(diff->str)))
        return TRUE;
    g_autofree char *path = g_strdup_printf("%s/%s.patch", miner->scratch, commit->hash);
    g_autofree char *text = g_strdup_printf(RTS_REVERTED_LABEL "%s (%s)\n\n%s", commit->hash, commit->title, diff->str);
    g_ptr_array_add(miner->candidates, rts_variant_new(commit->hash, RTS_VARIANT_PATCH, path));
    return rts_file_write(path, text, -1, error);
}

static gboolean survey_subject(const Miner *miner, GError **error)
{
    const RtsSubject *subject = miner->subject;
    g_autoptr(GPtrArray) paths =
        rts_variant_write(subject, subject->base, NULL, miner->base, error) ? rts_tree_list(miner->base, error) : NULL;
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        char *name = g_path_get_basename(paths->pdata[i]);
        g_hash_table_insert(miner->by_name, name,
                            g_hash_table_contains(miner->by_name, name) ? NULL : g_strdup(paths->pdata[i]));
    }
    for (guint i = 0; i < subject->variants->len; i++) {
        char *diff = rts_variant_diff(subject->variants->pdata[i]);
        if (diff != NULL)
            g_hash_table_add(miner->diffs, diff);
    }
    return paths != NULL;
}

static gboolean keep_revealed(const Miner *miner, const RtsRecord *record, guint *kept, GError **error)
{
    for (guint i = 0; i < record->versions->len; i++) {
        const RtsVersion *version = record->versions->pdata[i];
        const guint revealing = rts_test_set_count(version->revealing);
        g_autofree char *from = g_strdup_printf("%s/%s.patch", miner->scratch, version->name), *text = NULL;
        g_autofree char *path = g_strdup_printf("versions/%s.patch", version->name);
        g_autofree char *whole = g_build_filename(miner->subject->folder, path, NULL);
        if (revealing == 0 || g_file_test(whole, G_FILE_TEST_EXISTS))
            continue;
        if (!g_file_get_contents(from, &text, NULL, error) || !rts_file_put(miner->subject->folder, path, text, error))
            return FALSE;
        const char *title = strchr(text, '(') + 1;
        printf("%s\t%u\t%.*s\n", version->name, revealing, (int)strcspn(title, "\n") - 1, title);
        ++*kept;
    }
    return TRUE;
}

static gboolean mine(Miner *miner, const char *range, guint jobs, GError **error)
{
    g_autoptr(GArray) commits = rts_git_log(miner->repository, range, error);
    if (commits == NULL || !survey_subject(miner, error))
        return FALSE;
    for (guint i = 0; i < commits->len; i++)
        if (!add_candidate(miner, &g_array_index(commits, RtsCommit, i), error))
            return FALSE;
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    const RtsLoadOptions options = {.jobs = RTS_JOBS(jobs), .parts = RTS_PROFILE_EDGES, .failures = failures};
    g_autoptr(RtsRecord) record = rts_observe(miner->subject, miner->candidates, TRUE, &options, error);
    guint kept = 0;
    if (record == NULL || !keep_revealed(miner, record, &kept, error))
        return FALSE;
    fflush(stdout);
    fprintf(stderr,
            "%u commits change the product. %u of those are new and can be undone, %u then build, and %u"
            " are revealed by a test.\n",
            miner->changing, miner->candidates->len, record->versions->len, kept);
    return TRUE;
}

gboolean rts_subject_mine(const char *folder, const char *range, guint jobs, GError **error)
{
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, error);
    if (subject == NULL)
        return FALSE;
    if (subject->is_chain)
        return rts_fail(error, RTS_ERROR_INPUT, "%s is a chain; mine a subject that has one base", folder);
    const char *repository = subject->base->kind == RTS_VARIANT_REVISION ? subject->source : subject->repository;
    if (repository == NULL)
        return rts_fail(error, RTS_ERROR_INPUT, "%s/subject.conf names no git repository; add 'repository = FOLDER'",
                        folder);
    g_autoptr(RtsScratch) scratch = rts_scratch_new(error);
    if (scratch == NULL)
        return FALSE;
    g_autofree char *base = g_build_filename(scratch, "base", NULL);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) diffs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func((GDestroyNotify)rts_variant_free);
    return mine(&(Miner){subject, repository, scratch, base, by_name, diffs, candidates, 0}, range, jobs, error);
}
