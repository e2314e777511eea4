#include "harness/cli/record_folder.h"
#include "harness/record/load.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    return rts_command_write_record(command, words, RTS_PROFILE_ALL, rts_record_save, error);
}

const RtsCommand rts_command_subject_record = {
    .name = "subject record",
    .operands = "SUBJECT DEST",
    .summary = "Measure a subject, and store that as a subject with no sources.",
    .example = "rtslab subject record subjects/examples/tabulate records/tabulate",
    .run = run,
};
