#include "harness/mutants/mutant.h"

#include "core/error.h"
#include "core/files.h"

void rts_mutant_reopen(RtsMutant *mutant)
{
    g_clear_pointer(&mutant->version, rts_version_free);
    g_clear_pointer(&mutant->changes, rts_program_free);
    mutant->fate = RTS_FATE_OPEN;
}

void rts_mutant_clear(RtsMutant *mutant)
{
    g_clear_pointer(&mutant->diff, g_free);
    g_clear_pointer(&mutant->version, rts_version_free);
    g_clear_pointer(&mutant->changes, rts_program_free);
}

char *rts_patch_put(const char *scratch, const char *diff, guint worker, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%u.patch", scratch, worker);
    return rts_file_write(path, diff, -1, error) ? g_steal_pointer(&path) : NULL;
}

gboolean rts_forgive_build(const GError *cause, GError **error)
{
    if (cause == NULL || g_error_matches(cause, RTS_ERROR, RTS_ERROR_BUILD))
        return TRUE;
    g_propagate_error(error, g_error_copy(cause));
    return FALSE;
}
