/*
 * Like Ekstazi (Gligoric et al. 2015): the tests that ran any code of a translation unit whose tokens changed, or that
 * uses a changed declaration of another.
 */
#include "techniques/compare/walk.h"

static void find_units(const RtsChange *change, RtsFindings *findings)
{
    const RtsProgram *base = change->base;
    g_autoptr(GHashTable) changed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) ambients = rts_changed_ambients(change, RTS_AMBIENT_UNIT);
    for (guint i = 0; i < ambients->len; i++)
        g_hash_table_add(changed, RTS_HASH_KEY(rts_hash_text(0, ((const RtsAmbient *)ambients->pdata[i])->path)));
    for (guint i = 0; i < base->functions->len; i++) {
        g_autoptr(GArray) dangers = rts_walk(change, RTS_FUNCTION(base, i));
        if (dangers->len > 0)
            g_hash_table_add(changed, RTS_HASH_KEY(RTS_FUNCTION(base, i)->unit));
    }
    g_autoptr(RtsTestSet) tests = rts_test_set_new(change->pool_size);
    for (guint i = 0; i < base->ambients->len; i++) {
        const RtsAmbient *ambient = &g_array_index(base->ambients, RtsAmbient, i);
        const RtsHash unit = rts_hash_text(0, ambient->path);
        if (ambient->kind != RTS_AMBIENT_UNIT || !g_hash_table_contains(changed, RTS_HASH_KEY(unit)))
            continue;
        rts_test_set_clear(tests);
        for (guint j = 0; j < base->functions->len; j++)
            if (RTS_FUNCTION(base, j)->unit == unit)
                rts_test_set_add_all(tests, rts_profile_took(change->profile, RTS_FUNCTION(base, j), RTS_ENTRY_EDGE));
        rts_findings_add_file(findings, ambient->path, "the file, or a declaration that it uses, changed", tests);
    }
    rts_findings_make_safe(findings, change);
}

const RtsTechnique rts_file = {
    .name = "file",
    .summary = "the tests that run code of a changed file",
    .needs = RTS_PROFILE_EDGES,
    .safe = TRUE,
    .analyse = find_units,
};
