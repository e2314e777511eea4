#include "core/files.h"
#include "harness/authoring/export.h"
#include "harness/cli/command.h"
#include "harness/cli/record_folder.h"

/* Each commit that builds gets a folder, with its parent as the base. */
static gboolean export_chain(RtsChain *chain, const char *folder, GError **error)
{
    for (guint position = 1; rts_chain_step(chain, error); position++) {
        const RtsVersion *commit = rts_chain_commit(chain);
        if (commit == NULL)
            return TRUE;
        g_autofree char *own = g_strdup_printf("%s/%u", folder, position);
        if (commit->failure == NULL &&
            !(rts_folder_make(own, error) && rts_record_export(rts_chain_record(chain), own, error)))
            break;
    }
    return FALSE;
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    int jobs = rts_command_default_jobs();
    const GOptionEntry options[] = {RTS_JOBS_OPTION(&jobs), G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 2, 2, error);
    const RtsLoadOptions load = {.jobs = RTS_JOBS((guint)jobs), .parts = RTS_PROFILE_EDGES};
    return operands != NULL && rts_command_check_jobs(jobs, error) &&
           rts_record_folder_write(operands[0], operands[1], &load,
                                   (RtsRecordWriter){.write = rts_record_export, .write_chain = export_chain}, error);
}

const RtsCommand rts_command_subject_export = {
    .name = "subject export",
    .operands = "SUBJECT DIR",
    .summary = "Write a subject's tests, coverage, changes and verdicts as CSV files.",
    .example = "rtslab subject export subjects/graves/tcas out/tcas",
    .run = run,
};
