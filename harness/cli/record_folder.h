/* What `subject record` and `subject export` share: SUBJECT's record is written into the new folder DEST. */
#pragma once

#include "core/record.h"
#include "harness/cli/command.h"

typedef gboolean (*RtsRecordWriter)(const RtsRecord *record, const char *folder, GError **error);

gboolean rts_command_write_record(const RtsCommand *command, char **words, RtsProfileParts parts, RtsRecordWriter write,
                                  GError **error);
