#include <string.h>

#include "core/error.h"
#include "harness/authoring/project.h"
#include "harness/cli/command.h"

static gboolean check_options(const RtsProject *project, GError **error)
{
    if (project->each != NULL &&
        (project->inputs == NULL || project->pool != NULL || strstr(project->each, "{}") == NULL))
        return rts_fail(error, RTS_ERROR_USAGE, "--each goes with --inputs, not with --pool, and must hold {}");
    if (project->list_tests != NULL && (project->pool != NULL || project->each != NULL))
        return rts_fail(error, RTS_ERROR_USAGE, "--list-tests goes with neither --pool nor --each");
    if (project->commits != NULL && (project->base != NULL || project->revisions != NULL))
        return rts_fail(error, RTS_ERROR_USAGE, "--commits takes the place of --base and --revisions");
    return project->revisions == NULL || project->base != NULL ||
           rts_fail(error, RTS_ERROR_USAGE, "--revisions goes with --base");
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    g_autofree char *build = NULL, *program = NULL, *cflags = NULL, *base = NULL, *revisions = NULL;
    g_autofree char *inputs = NULL, *each = NULL, *pool = NULL, *list_tests = NULL, *commits = NULL;
    const GOptionEntry options[] = {
        {"build", 0, 0, G_OPTION_ARG_FILENAME, &build, "The build command; '' for none (default: found)", "COMMAND"},
        {"program", 0, 0, G_OPTION_ARG_FILENAME, &program, "The program that it makes (default: found)", "PATH"},
        {"cflags", 0, 0, G_OPTION_ARG_FILENAME, &cflags, "Flags for every compilation", "FLAGS"},
        {"inputs", 0, 0, G_OPTION_ARG_FILENAME, &inputs, "Files for tests; each is a test, unless --pool", "DIR"},
        {"each", 0, 0, G_OPTION_ARG_FILENAME, &each, "The test for the input {} (default: '< {}')", "LINE"},
        {"pool", 0, 0, G_OPTION_ARG_FILENAME, &pool, "The pool (default: the inputs, or the project's tests)", "FILE"},
        {"list-tests", 0, 0, G_OPTION_ARG_FILENAME, &list_tests, "Prints the pool, in each build", "COMMAND"},
        {"base", 0, 0, G_OPTION_ARG_FILENAME, &base, "Take the base from this git revision", "REVISION"},
        {"revisions", 0, 0, G_OPTION_ARG_FILENAME, &revisions, "Versions, each compared with --base; see --commits",
         "A..B,C"},
        {"commits", 0, 0, G_OPTION_ARG_FILENAME, &commits, "A chain: each commit against its parent", "A..B"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 2, 2, error);
    if (operands == NULL)
        return FALSE;
    const RtsProject project = {operands[0], build, program, cflags,     base,    revisions,
                                inputs,      each,  pool,    list_tests, commits, (guint)rts_command_default_jobs()};
    return check_options(&project, error) && rts_project_import(&project, operands[1], error);
}

const RtsCommand rts_command_subject_new = {
    .name = "subject new",
    .operands = "SOURCE DEST",
    .summary = "Make a subject of a C project, with its own build and tests.",
    .example = "rtslab subject new ~/calc subjects/calc",
    .run = run,
};
