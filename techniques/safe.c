/* The paper's safe technique (section 3.2.3): the tests that took a dangerous edge of DejaVu's walk. */
#include "techniques/compare/walk.h"

static void find_dangers(const RtsChange *change, RtsFindings *findings)
{
    for (guint i = 0; i < change->base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(change->base, i);
        g_autoptr(GArray) dangers = rts_walk(change, function);
        for (guint j = 0; j < dangers->len; j++) {
            const RtsDanger *danger = &g_array_index(dangers, RtsDanger, j);
            rts_findings_add(findings, function, danger->node, danger->reason,
                             rts_profile_took(change->profile, function, danger->edge));
        }
    }
    rts_findings_make_safe(findings, change);
}

const RtsTechnique rts_safe = {
    .name = "safe",
    .summary = "the tests that reach a change",
    .needs = RTS_PROFILE_EDGES,
    .safe = TRUE,
    .analyse = find_dangers,
};
