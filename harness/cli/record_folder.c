#include "harness/cli/record_folder.h"

#include <stdio.h>

#include "core/files.h"

gboolean rts_record_folder_write(const char *subject, const char *destination, const RtsLoadOptions *options,
                                 RtsRecordWriter writer, GError **error)
{
    g_autoptr(RtsScratch) scratch = rts_scratch_for(destination, error);
    g_autoptr(RtsSubjectIdentity) identity = scratch != NULL ? rts_subject_identify(subject, error) : NULL;
    if (identity == NULL)
        return FALSE;
    g_autoptr(RtsChain) chain = identity->is_chain ? rts_chain_open(subject, 0, options, error) : NULL;
    g_autoptr(RtsRecord) record = identity->is_chain ? NULL : rts_record_load(subject, options, error);
    const gboolean written = chain != NULL ? writer.write_chain(chain, scratch, error)
                                           : record != NULL && writer.write(record, scratch, error);
    if (!written || !rts_scratch_commit(scratch, destination, error))
        return FALSE;
    if (!writer.quiet)
        fprintf(stderr, "Wrote %u %s to %s\n", identity->names->len, chain != NULL ? "commits" : "versions",
                destination);
    return TRUE;
}
