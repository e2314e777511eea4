#include "harness/authoring/export.h"
#include "harness/cli/record_folder.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    return rts_command_write_record(command, words, RTS_PROFILE_EDGES, rts_record_export, error);
}

const RtsCommand rts_command_subject_export = {
    .name = "subject export",
    .operands = "SUBJECT DIR",
    .summary = "Write a subject's tests, coverage, changes and verdicts as CSV files.",
    .example = "rtslab subject export subjects/graves/tcas out/tcas",
    .run = run,
};
