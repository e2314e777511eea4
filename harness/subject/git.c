#include "harness/subject/git.h"

#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/subject/variant.h"

/* The lines that git prints. A hook that runs rtslab has variables set that would lead git to its own repository. */
static GStrv run_git(const char *folder, const char *const *argv, const char *index, GError **error)
{
    g_auto(GStrv) environment = g_get_environ();
    for (const char *const *name = RTS_WORDS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"); *name != NULL; name++)
        environment = g_environ_unsetenv(environment, *name);
    if (index != NULL)
        environment = g_environ_setenv(environment, "GIT_INDEX_FILE", index, TRUE);
    const RtsToolCall call = {.argv = argv, .folder = folder, .environment = environment};
    g_autofree char *output = NULL;
    return rts_tool_run(&call, &output, error) ? g_strsplit(g_strchomp(output), "\n", -1) : NULL;
}

/* Adds a variant for each commit, of the folder's tree in it. */
static gboolean add_commits(const char *source, char *const *commits, GPtrArray *variants, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "git", "rev-parse", NULL);
    for (guint i = 0; commits[i] != NULL; i++) {
        g_autofree char *tree = g_strconcat(commits[i], ":./", NULL);
        g_strv_builder_add(command, tree);
    }
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_auto(GStrv) trees = run_git(source, (const char *const *)argv, NULL, error);
    for (guint i = 0; trees != NULL && trees[i] != NULL && commits[i] != NULL; i++)
        g_ptr_array_add(variants, rts_variant_new(commits[i], RTS_VARIANT_REVISION, trees[i]));
    return trees != NULL;
}

/* A range follows first parents, so a merged branch is one version. */
static GStrv list_commits(const char *source, const char *revisions, GError **error)
{
    const char *walk = strstr(revisions, "..") != NULL ? "--first-parent" : "--max-count=1";
    g_auto(GStrv) commits = run_git(
        source,
        RTS_WORDS("git", "rev-list", walk, "--abbrev-commit", "--abbrev=10", "--end-of-options", revisions, "--"), NULL,
        error);
    if (commits != NULL && commits[0] == NULL) {
        rts_fail(error, RTS_ERROR_INPUT, "'%s' holds no commit", revisions);
        return NULL;
    }
    return g_steal_pointer(&commits);
}

RtsVariant *rts_git_revision(const char *source, const char *revision, GError **error)
{
    if (strstr(revision, "..") != NULL) {
        rts_fail(error, RTS_ERROR_INPUT, "'%s' is a range, not one revision", revision);
        return NULL;
    }
    g_auto(GStrv) commits = list_commits(source, revision, error);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (commits == NULL || !add_commits(source, commits, found, error))
        return NULL;
    RtsVariant *variant = found->pdata[0];
    g_free(variant->name);
    variant->name = g_strdup(revision);
    return variant;
}

gboolean rts_git_add_revisions(const char *source, const char *revisions, GPtrArray *variants, GError **error)
{
    if (strstr(revisions, "..") != NULL) {
        g_auto(GStrv) commits = list_commits(source, revisions, error);
        return commits != NULL && add_commits(source, commits, variants, error);
    }
    RtsVariant *variant = rts_git_revision(source, revisions, error);
    if (variant != NULL)
        g_ptr_array_add(variants, variant);
    return variant != NULL;
}

/* `git archive` would leave out what is marked export-ignore, which is often the tests. */
gboolean rts_git_write(const char *source, const char *tree, const char *folder, GError **error)
{
    g_autofree char *index = g_strconcat(folder, ".index", NULL);
    g_auto(GStrv) repository = run_git(source, RTS_WORDS("git", "rev-parse", "--absolute-git-dir"), NULL, error);
    if (repository == NULL || !rts_folder_make(folder, error))
        return FALSE;
    g_auto(GStrv) output = run_git(folder,
                                   RTS_WORDS("git", "--git-dir", repository[0], "--work-tree", folder, "-c",
                                             "core.splitIndex=false", "-c", "core.fsmonitor=false", "read-tree", "-u",
                                             "--reset", "--no-sparse-checkout", "--no-recurse-submodules", tree),
                                   index, error);
    return output != NULL;
}

GHashTable *rts_git_ignored(const char *folder)
{
    GHashTable *ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) kept = run_git(folder, RTS_WORDS("git", "ls-files", "--cached"), NULL, NULL);
    if (kept == NULL || kept[0] == NULL)
        return ignored;
    g_auto(GStrv) paths = run_git(
        folder, RTS_WORDS("git", "-c", "core.quotePath=false", "ls-files", "-oi", "--exclude-standard"), NULL, NULL);
    for (guint i = 0; paths != NULL && paths[i] != NULL; i++)
        g_hash_table_add(ignored, g_strdup(paths[i]));
    return ignored;
}
