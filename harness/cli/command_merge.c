#include "core/error.h"
#include "harness/cli/command.h"
#include "harness/experiment/experiment.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    int jobs = rts_command_default_jobs();
    const GOptionEntry entries[] = {RTS_JOBS_OPTION(&jobs), G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = rts_command_parse(command, words, entries, 2, G_MAXUINT, error);
    gboolean failed = FALSE;
    return operands != NULL && rts_command_check_jobs(jobs, error) &&
           rts_shards_merge(operands[0], operands + 1, (guint)jobs, &failed, error) &&
           (!failed ||
            rts_fail(error, RTS_ERROR_INPUT, "incomplete; mend what the warnings name and run the shards again"));
}

const RtsCommand rts_command_merge = {
    .name = "merge",
    .operands = "RESULTS SHARD...",
    .summary = "Join the shards of an experiment, and make its report.",
    .example = "rtslab merge out/graves shards/*/graves",
    .run = run,
};
