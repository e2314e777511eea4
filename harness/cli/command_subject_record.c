#include <stdio.h>

#include "core/files.h"
#include "harness/cli/command.h"
#include "harness/record/load.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    int jobs = rts_command_default_jobs();
    const GOptionEntry options[] = {RTS_JOBS_OPTION(&jobs), G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 2, 2, error);
    if (operands == NULL || !rts_command_check_jobs(jobs, error))
        return FALSE;
    g_autoptr(RtsScratch) scratch = rts_scratch_for(operands[1], error);
    const RtsLoadOptions load = {.jobs = RTS_JOBS((guint)jobs), .parts = RTS_PROFILE_ALL};
    g_autoptr(RtsRecord) record = scratch != NULL ? rts_record_load(operands[0], &load, error) : NULL;
    if (record == NULL || !rts_record_save(record, scratch, error) || !rts_scratch_commit(scratch, operands[1], error))
        return FALSE;
    fprintf(stderr, "Recorded %u versions and %u tests in %s\n", record->versions->len, record->pool_size, operands[1]);
    return TRUE;
}

const RtsCommand rts_command_subject_record = {
    .name = "subject record",
    .operands = "SUBJECT DEST",
    .summary = "Measure a subject, and store that as a subject with no sources.",
    .example = "rtslab subject record subjects/examples/tabulate records/tabulate",
    .run = run,
};
