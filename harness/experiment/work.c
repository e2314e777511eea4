#include "harness/experiment/work.h"

RtsWanted rts_work_version(const RtsSubjectWork *work, const char *name)
{
    const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(work->positions, name));
    return (RtsWanted){"version", work->name, name, number - 1,
                       number > 0 ? g_array_index(work->identity->identities, RtsHash, number - 1) : 0};
}

RtsWanted rts_work_subject(const RtsSubjectWork *work)
{
    const RtsSubjectIdentity *identity = work->identity;
    return (RtsWanted){"subject", work->name, "", work->position,
                       identity->is_chain ? rts_hash_number(identity->base, work->first) : identity->base};
}
