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

/* Adds the ambients of `own` that `other` lacks: by content, or just by kind and path. */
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
    if (kind == RTS_AMBIENT_TEST) { /* in a chain the base has these too, but they are about the commit before it */
        g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(RtsAmbient));
        add_missing(changed, change->version->ambients, none, kind, TRUE);
        return changed;
    }
    add_missing(changed, change->version->ambients, change->base->ambients, kind, TRUE);
    add_missing(changed, change->base->ambients, change->version->ambients, kind, FALSE);
    return changed;
}

static void remove_cases(RtsTestSet *tests, const RtsProfile *profile, const char *program)
{
    g_autofree char *path = g_strconcat(program, "/", NULL);
    const RtsTouches *cases = profile->touches != NULL ? g_hash_table_lookup(profile->touches, path) : NULL;
    if (cases != NULL)
        rts_test_set_remove_all(tests, cases->touched);
}

static RtsTestSet *tests_running_foreign_code(const RtsChange *change)
{
    RtsTestSet *tests = rts_test_set_copy(change->profile->untraced);
    rts_profile_add_touching(change->profile, RTS_FOREIGN_HOST, FALSE, tests);
    for (guint i = 0; i < change->base->ambients->len; i++) {
        const RtsAmbient *ambient = &g_array_index(change->base->ambients, RtsAmbient, i);
        if (ambient->kind == RTS_AMBIENT_FOREIGN)
            rts_profile_add_touching(change->profile, ambient->path, FALSE, tests);
    }
    return tests;
}

void rts_findings_add_ambients(RtsFindings *findings, const RtsChange *change)
{
    static const char *const reasons[RTS_AMBIENT_KINDS] = {
        [RTS_AMBIENT_LINKING] = "its linking, or code in it that is not our C, changed",
        [RTS_AMBIENT_DATA] = "tests use or look for this file, and it changed, came or went",
        [RTS_AMBIENT_STARTUP] = "its constructors, destructors or named sections changed",
        [RTS_AMBIENT_EXPORTED] = "a definition in it changed that an outside library may use",
        [RTS_AMBIENT_UNPARSED] = "assembly, a linking pragma or code that did not parse changed in it",
        [RTS_AMBIENT_CONTENT] = "tests read this file or list this folder, and it changed",
        [RTS_AMBIENT_INTERFACE] = "a definition in it changed that dlsym, an alias or code that is not our C may use",
        [RTS_AMBIENT_CONSTRUCTOR] = "this function is new among those that run at start or exit",
        [RTS_AMBIENT_CASE] = "this case is registered in another way, or at another point",
        [RTS_AMBIENT_WHOLE_RUN] = "its list of cases, or the line numbers in their messages, changed",
        [RTS_AMBIENT_TEST] = "this test's command or properties changed, or a registration that is no case",
    };
    g_autoptr(RtsTestSet) tests = rts_test_set_new(change->pool_size), foreign = tests_running_foreign_code(change);
    for (RtsAmbientKind kind = 0; kind < RTS_AMBIENT_KINDS; kind++) {
        g_autoptr(GPtrArray) changed = reasons[kind] != NULL ? rts_changed_ambients(change, kind) : NULL;
        for (guint i = 0; changed != NULL && i < changed->len; i++) {
            const RtsAmbient *ambient = changed->pdata[i];
            rts_test_set_clear(tests);
            if (kind == RTS_AMBIENT_TEST)
                rts_test_set_add(tests, (guint)(ambient->hash % change->pool_size));
            else
                rts_profile_add_touching(change->profile, ambient->path, kind == RTS_AMBIENT_CONTENT, tests);
            if (kind == RTS_AMBIENT_INTERFACE)
                rts_test_set_intersect(tests, tests, foreign);
            if (kind == RTS_AMBIENT_WHOLE_RUN)
                remove_cases(tests, change->profile, ambient->path);
            if (rts_test_set_count(tests) == 0)
                continue;
            if (kind != RTS_AMBIENT_CONSTRUCTOR)
                rts_findings_add_file(findings, ambient->path, reasons[kind], tests);
            else if (rts_program_find(change->version, ambient->hash) != NULL)
                rts_findings_add(findings, rts_program_find(change->version, ambient->hash), RTS_ENTRY, reasons[kind],
                                 tests);
        }
    }
}

/* The walk passes over the messages of assertions that no traced test fails. */
static RtsHash hash_assertions(const RtsProgram *program)
{
    RtsHash hash = 0;
    for (guint i = 0; i < program->functions->len; i++) {
        const RtsGraph *graph = RTS_FUNCTION(program, i)->graph;
        for (guint edge = 0; edge < graph->edges->len; edge++)
            if (RTS_EDGE(graph, edge)->kind == RTS_EDGE_ASIDE)
                hash += RTS_NODE(graph, RTS_EDGE(graph, edge)->to)->hash;
    }
    return hash;
}

void rts_findings_make_safe(RtsFindings *findings, const RtsChange *change)
{
    const RtsProfile *profile = change->profile;
    rts_findings_add_ambients(findings, change);
    if (rts_test_set_count(profile->untraced) > 0 &&
        (findings->places->len > 0 || hash_assertions(change->base) != hash_assertions(change->version)))
        rts_findings_add_file(findings, "", "these tests left no trusted trace, so what they reach is not known",
                              profile->untraced);
    if (rts_test_set_count(profile->unwatched) > 0)
        rts_findings_add_file(findings, "", "these tests could not be watched, so the files they use are not known",
                              profile->unwatched);
}
