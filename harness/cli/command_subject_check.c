#include "harness/authoring/check.h"
#include "harness/cli/command.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    int jobs = rts_command_default_jobs();
    const GOptionEntry options[] = {RTS_JOBS_OPTION(&jobs), G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 1, 1, error);
    return operands != NULL && rts_command_check_jobs(jobs, error) &&
           rts_subject_check(operands[0], (guint)jobs, error);
}

const RtsCommand rts_command_subject_check = {
    .name = "subject check",
    .operands = "SUBJECT",
    .summary = "Say what to know of a subject before trusting it.",
    .example = "rtslab subject check subjects/calc",
    .run = run,
};
