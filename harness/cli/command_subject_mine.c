#include "core/error.h"
#include "harness/authoring/mine.h"
#include "harness/cli/command.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    g_autofree char *range = NULL;
    int jobs = rts_command_default_jobs();
    const GOptionEntry options[] = {
        {"commits", 0, 0, G_OPTION_ARG_FILENAME, &range, "The commits to undo: A..B, or B for all up to it", "RANGE"},
        RTS_JOBS_OPTION(&jobs),
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 1, 1, error);
    if (operands == NULL || !rts_command_check_jobs(jobs, error))
        return FALSE;
    return range != NULL ? rts_subject_mine(operands[0], range, (guint)jobs, error)
                         : rts_fail(error, RTS_ERROR_USAGE, "--commits must say which commits to undo");
}

const RtsCommand rts_command_subject_mine = {
    .name = "subject mine",
    .operands = "SUBJECT",
    .summary = "Add real faults: commits that make a test fail when they are undone.",
    .example = "rtslab subject mine subjects/calc --commits HEAD~200..HEAD",
    .run = run,
};
