/* Like TestTube (Chen et al. 1994): the tests that entered a function that changed, or that names what changed. */
#include "techniques/compare/walk.h"

static void find_functions(const RtsChange *change, RtsFindings *findings)
{
    for (guint i = 0; i < change->base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(change->base, i);
        g_autoptr(GArray) dangers = rts_walk(change, function);
        if (dangers->len > 0)
            rts_findings_add(findings, function, RTS_ENTRY, "the function, or a declaration that it uses, changed",
                             rts_profile_took(change->profile, function, RTS_ENTRY_EDGE));
    }
    rts_findings_make_safe(findings, change);
}

const RtsTechnique rts_function = {
    .name = "function",
    .summary = "the tests that enter a changed function",
    .needs = RTS_PROFILE_EDGES,
    .safe = TRUE,
    .analyse = find_functions,
};
