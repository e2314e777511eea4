#include "harness/subject/git.h"

#include <stdio.h>

#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"

/* What git prints. A hook that runs rtslab has variables set that would lead git to its own repository. */
static char *git_output(const char *folder, const char *const *argv, const char *index, GError **error)
{
    g_auto(GStrv) environment = g_get_environ();
    for (const char *const *name = RTS_WORDS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"); *name != NULL; name++)
        environment = g_environ_unsetenv(environment, *name);
    if (index != NULL)
        environment = g_environ_setenv(environment, "GIT_INDEX_FILE", index, TRUE);
    const RtsToolCall call = {.argv = argv, .folder = folder, .environment = environment};
    g_autofree char *output = NULL;
    return rts_tool_run(&call, &output, error) ? g_steal_pointer(&output) : NULL;
}

static GStrv run_git(const char *folder, const char *const *argv, const char *index, GError **error)
{
    g_autofree char *output = git_output(folder, argv, index, error);
    return output != NULL ? g_strsplit(g_strchomp(output), "\n", -1) : NULL;
}

GStrv rts_git_trees(const char *source, char *const *commits, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "git", "rev-parse", NULL);
    for (guint i = 0; commits[i] != NULL; i++) {
        g_autofree char *tree = g_strconcat(commits[i], ":./", NULL);
        g_strv_builder_add(command, tree);
    }
    g_auto(GStrv) argv = g_strv_builder_end(command);
    return run_git(source, (const char *const *)argv, NULL, error);
}

GStrv rts_git_commits(const char *source, const char *revisions, GError **error)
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

gboolean rts_git_hash_attributes(const char *source, const char *commit, RtsHash *hash, GError **error)
{
    g_auto(GStrv) way_up = run_git(source, RTS_WORDS("git", "rev-parse", "--show-cdup"), NULL, error);
    if (way_up == NULL || way_up[0] == NULL)
        return way_up != NULL;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "git", "ls-tree", commit, "--", NULL);
    for (const char *up = way_up[0]; g_str_has_prefix(up, "../"); up += strlen("../")) {
        g_autofree char *file = g_strconcat(up, ".gitattributes", NULL);
        g_strv_builder_add(command, file);
    }
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_auto(GStrv) files = run_git(source, (const char *const *)argv, NULL, error);
    *hash = rts_hash_words(*hash, files);
    return files != NULL;
}

/*
 * `git archive` would leave out what is marked export-ignore, which is often the tests. The index gets the whole
 * commit, for the sake of attributes, and checkout-index writes only what lies below the folder that it runs in.
 */
gboolean rts_git_write(const char *source, const char *commit, const char *folder, GError **error)
{
    g_auto(GStrv) places =
        run_git(source, RTS_WORDS("git", "rev-parse", "--absolute-git-dir", "--show-prefix"), NULL, error);
    if (places == NULL)
        return FALSE;
    g_autofree char *index = g_strconcat(folder, ".git/index", NULL), *top = g_strconcat(folder, ".git/top", NULL);
    g_autofree char *part = g_build_filename(top, places[1], NULL);
    if (!rts_folder_make(part, error))
        return FALSE;
#define GIT \
    "git", "--git-dir", places[0], "--work-tree", top, "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"
    g_auto(GStrv) read = run_git(
        top, RTS_WORDS(GIT, "read-tree", "--no-sparse-checkout", "--no-recurse-submodules", commit), index, error);
    g_auto(GStrv) written =
        read != NULL ? run_git(part, RTS_WORDS(GIT, "checkout-index", "--all"), index, error) : NULL;
#undef GIT
    return written != NULL && (rename(part, folder) == 0 || rts_fail_errno(error, "%s", folder));
}

GHashTable *rts_git_ignored(const char *folder)
{
    GHashTable *ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!rts_git_tracks(folder))
        return ignored;
    g_auto(GStrv) paths = run_git(
        folder, RTS_WORDS("git", "-c", "core.quotePath=false", "ls-files", "-oi", "--exclude-standard"), NULL, NULL);
    for (guint i = 0; paths != NULL && paths[i] != NULL; i++)
        g_hash_table_add(ignored, g_strdup(paths[i]));
    return ignored;
}

gboolean rts_git_tracks(const char *folder)
{
    g_autofree char *tracked = git_output(folder, RTS_WORDS("git", "ls-files", "--cached"), NULL, NULL);
    return tracked != NULL && *tracked != '\0';
}

static void commit_clear(gpointer data)
{
    RtsCommit *commit = data;
    g_free(commit->hash);
    g_free(commit->title);
    g_strfreev(commit->modified);
}

GArray *rts_git_log(const char *source, const char *range, GError **error)
{
    g_autofree char *log =
        git_output(source,
                   RTS_WORDS("git", "-c", "core.quotePath=false", "log", "--no-merges", "--no-renames",
                             "--no-show-signature", "--abbrev=10", "--format=%x01%h%n%s", "--name-only",
                             "--diff-filter=M", "--relative", "--end-of-options", range, "--"),
                   NULL, error);
    if (log == NULL)
        return NULL;
    g_auto(GStrv) entries = g_strsplit(log, "\001", -1);
    GArray *commits = g_array_new(FALSE, FALSE, sizeof(RtsCommit));
    g_array_set_clear_func(commits, commit_clear);
    for (char **entry = entries; *entry != NULL; entry++) {
        g_auto(GStrv) lines = g_strsplit(g_strchomp(*entry), "\n", -1);
        if (g_strv_length(lines) > 3)
            g_array_append_val(commits, ((RtsCommit){g_strdup(lines[0]), g_strdup(lines[1]), g_strdupv(lines + 3)}));
    }
    return commits;
}

char *rts_git_read(const char *source, const char *commit, const char *path, GError **error)
{
    g_autofree char *file = g_strconcat(commit, ":./", path, NULL);
    return git_output(source, RTS_WORDS("git", "cat-file", "--filters", file), NULL, error);
}
