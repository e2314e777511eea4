#include "harness/cli/command.h"
#include "harness/cli/record_folder.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    int jobs = rts_command_default_jobs();
    gboolean edges_only = FALSE;
    const GOptionEntry options[] = {
        {"edges-only", 0, 0, G_OPTION_ARG_NONE, &edges_only, "Leave out what only dataflow and safe-fine need", NULL},
        RTS_JOBS_OPTION(&jobs),
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 2, 2, error);
    const RtsLoadOptions load = {.jobs = RTS_JOBS((guint)jobs),
                                 .parts = edges_only ? RTS_PROFILE_EDGES : RTS_PROFILE_ALL};
    return operands != NULL && rts_command_check_jobs(jobs, error) &&
           rts_record_folder_write(operands[0], operands[1], &load,
                                   (RtsRecordWriter){.write = rts_record_save, .write_chain = rts_chain_save}, error);
}

const RtsCommand rts_command_subject_record = {
    .name = "subject record",
    .operands = "SUBJECT DEST",
    .summary = "Measure a subject, and store that as a subject with no sources.",
    .example = "rtslab subject record subjects/examples/tabulate records/tabulate",
    .run = run,
};
