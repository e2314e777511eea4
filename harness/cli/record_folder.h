/* What `subject record` and `subject export` share: SUBJECT's record is written into the new folder DEST. */
#pragma once

#include "harness/record/chain.h"

typedef struct {
    gboolean (*write)(const RtsRecord *record, const char *folder, GError **error);
    gboolean (*write_chain)(RtsChain *chain, const char *folder, GError **error);
    gboolean quiet;
} RtsRecordWriter;

gboolean rts_record_folder_write(const char *subject, const char *destination, const RtsLoadOptions *options,
                                 RtsRecordWriter writer, GError **error);
