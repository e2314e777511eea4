#include "harness/cli/record_folder.h"

#include <stdio.h>

#include "core/files.h"
#include "harness/record/load.h"

gboolean rts_command_write_record(const RtsCommand *command, char **words, RtsProfileParts parts, RtsRecordWriter write,
                                  GError **error)
{
    int jobs = rts_command_default_jobs();
    const GOptionEntry options[] = {RTS_JOBS_OPTION(&jobs), G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 2, 2, error);
    if (operands == NULL || !rts_command_check_jobs(jobs, error))
        return FALSE;
    g_autoptr(RtsScratch) scratch = rts_scratch_for(operands[1], error);
    const RtsLoadOptions load = {.jobs = RTS_JOBS((guint)jobs), .parts = parts};
    g_autoptr(RtsRecord) record = scratch != NULL ? rts_record_load(operands[0], &load, error) : NULL;
    if (record == NULL || !write(record, scratch, error) || !rts_scratch_commit(scratch, operands[1], error))
        return FALSE;
    fprintf(stderr, "Wrote %u versions and %u tests to %s\n", record->versions->len, record->pool_size, operands[1]);
    return TRUE;
}
