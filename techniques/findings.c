#include "techniques/findings.h"

static void clear_finding(gpointer finding)
{
    rts_test_set_free(((RtsFinding *)finding)->tests);
}

RtsFindings *rts_findings_new(const RtsTechnique *technique, guint pool_size)
{
    RtsFindings *findings = g_new(RtsFindings, 1);
    *findings = (RtsFindings){technique, 0, g_array_new(FALSE, FALSE, sizeof(RtsFinding)), rts_test_set_new(pool_size)};
    g_array_set_clear_func(findings->places, clear_finding);
    return findings;
}

void rts_findings_free(RtsFindings *findings)
{
    g_array_unref(findings->places);
    rts_test_set_free(findings->tests);
    g_free(findings);
}

void rts_findings_add_file(RtsFindings *findings, const char *file, const char *reason, const RtsTestSet *tests)
{
    const RtsFinding finding = {file, NULL, 0, reason, rts_test_set_copy(tests)};
    g_array_append_val(findings->places, finding);
    rts_test_set_add_all(findings->tests, tests);
}

void rts_findings_add(RtsFindings *findings, const RtsFunction *function, guint node, const char *reason,
                      const RtsTestSet *tests)
{
    rts_findings_add_file(findings, function->file, reason, tests);
    RtsFinding *finding = RTS_FINDING(findings, findings->places->len - 1);
    finding->function = function->name;
    finding->line = function->line + RTS_NODE(function->graph, node)->line;
}

static RtsHash ambient_key(const RtsAmbient *ambient, gboolean with_content)
{
    return rts_hash_text(rts_hash_number(with_content ? ambient->hash : 0, ambient->kind), ambient->path);
}

/* Adds the ambients of `own` that `other` lacks: by content, or just by place. */
static void add_missing(GPtrArray *missing, const GArray *own, const GArray *other, RtsAmbientKind kind,
                        gboolean with_content)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < other->len; i++)
        if (g_array_index(other, RtsAmbient, i).kind == kind)
            g_hash_table_add(keys, RTS_HASH_KEY(ambient_key(&g_array_index(other, RtsAmbient, i), with_content)));
    for (guint i = 0; i < own->len; i++) {
        RtsAmbient *ambient = &g_array_index(own, RtsAmbient, i);
        if (ambient->kind == kind && !g_hash_table_contains(keys, RTS_HASH_KEY(ambient_key(ambient, with_content))))
            g_ptr_array_add(missing, ambient);
    }
}

GPtrArray *rts_changed_ambients(const RtsChange *change, RtsAmbientKind kind)
{
    GPtrArray *changed = g_ptr_array_new();
    add_missing(changed, change->version->ambients, change->base->ambients, kind, TRUE);
    add_missing(changed, change->base->ambients, change->version->ambients, kind, FALSE);
    return changed;
}

/* NULL if there are none. */
static const RtsTestSet *tests_reached(const RtsProfile *profile, const RtsAmbient *ambient, const RtsTestSet *all)
{
    if (profile->touches == NULL || *ambient->path == '\0')
        return all;
    const RtsTouches *touches = g_hash_table_lookup(profile->touches, ambient->path);
    if (touches == NULL)
        return NULL;
    return ambient->kind == RTS_AMBIENT_CONTENT ? touches->read : touches->touched;
}

void rts_findings_add_ambients(RtsFindings *findings, const RtsChange *change)
{
    static const char *const reasons[RTS_AMBIENT_KINDS] = {
        [RTS_AMBIENT_LINKING] = "the linking, or code that is not our C, changed",
        [RTS_AMBIENT_DATA] = "a file that tests use or look for changed, came or went",
        [RTS_AMBIENT_STARTUP] = "a constructor, destructor or named section changed",
        [RTS_AMBIENT_EXPORTED] = "a definition changed that a library or dlsym may use",
        [RTS_AMBIENT_UNPARSED] = "assembly, a linking pragma or code that did not parse changed",
        [RTS_AMBIENT_CONTENT] = "tests read this file or list this folder, and it changed",
    };
    g_autoptr(RtsTestSet) all = rts_test_set_new(change->pool_size);
    rts_test_set_fill(all);
    for (RtsAmbientKind kind = RTS_AMBIENT_LINKING; kind < RTS_AMBIENT_KINDS; kind++) {
        g_autoptr(GPtrArray) changed = rts_changed_ambients(change, kind);
        for (guint i = 0; i < changed->len; i++) {
            const RtsAmbient *ambient = changed->pdata[i];
            const RtsTestSet *tests = tests_reached(change->profile, ambient, all);
            if (tests != NULL && rts_test_set_count(tests) > 0)
                rts_findings_add_file(findings, ambient->path, reasons[kind], tests);
        }
    }
}

void rts_findings_make_safe(RtsFindings *findings, const RtsChange *change)
{
    const RtsProfile *profile = change->profile;
    rts_findings_add_ambients(findings, change);
    if (findings->places->len > 0 && rts_test_set_count(profile->untraced) > 0)
        rts_findings_add_file(findings, "", "these tests left no trusted trace, so what they reach is not known",
                              profile->untraced);
    if (rts_test_set_count(profile->unwatched) > 0)
        rts_findings_add_file(findings, "", "these tests could not be watched, so the files they use are not known",
                              profile->unwatched);
}
