#include "harness/authoring/sir.h"
#include "harness/cli/command.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    g_autofree char *release = NULL, *plan = NULL, *versions = NULL, *without = NULL, *suites = NULL;
    g_autofree char *description = NULL;
    int jobs = rts_command_default_jobs();
    const GOptionEntry options[] = {
        {"versions", 0, 0, G_OPTION_ARG_FILENAME, &versions, "Take only these versions (default: all)", "v1,v2"},
        {"without", 0, 0, G_OPTION_ARG_FILENAME, &without, "Leave these versions out", "v1,v2"},
        {"release", 0, 0, G_OPTION_ARG_FILENAME, &release, "The folder of versions.seeded (default: the first)", "v1"},
        {"plan", 0, 0, G_OPTION_ARG_FILENAME, &plan, "The test plan (default: the largest universe)", "FILE"},
        {"suites", 0, 0, G_OPTION_ARG_FILENAME, &suites, "Kinds of suites (default: bigcov,bigrand)", "KINDS"},
        {"description", 0, 0, G_OPTION_ARG_FILENAME, &description, "What reports say of the subject", "TEXT"},
        RTS_JOBS_OPTION(&jobs),
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 2, 2, error);
    if (operands == NULL || !rts_command_check_jobs(jobs, error))
        return FALSE;
    const RtsImport import = {operands[0], release, plan, versions, without, suites, description, (guint)jobs};
    return rts_sir_import(&import, operands[1], error);
}

const RtsCommand rts_command_subject_import = {
    .name = "subject import",
    .operands = "SOURCE DEST",
    .summary = "Make a subject of an object in SIR's layout.",
    .example = "rtslab subject import sir/object subjects/object --without v2",
    .run = run,
};
