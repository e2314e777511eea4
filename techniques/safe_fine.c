/* safe, less the tests whose profile proves that they run as before: see fine/proof.h and fine/rules.c. */
#include "techniques/compare/walk.h"
#include "techniques/fine/rules.h"

static void add_function(const RtsChange *change, const RtsFunction *function, const GArray *dangers,
                         RtsFindings *findings)
{
    const RtsProfile *profile = change->profile;
    const RtsGraph *version = rts_version_graph(change, function);
    g_autoptr(RtsEvidence) evidence = rts_evidence_new(change, function);
    RtsTestSet *uncleared = rts_evidence_set(evidence), *tests = rts_evidence_set(evidence);
    rts_test_set_add_all(uncleared, version != NULL ? rts_tests_diverging(evidence, version) : evidence->all);
    /* The rules take it that each expression that a test began was finished and seen. */
    rts_test_set_add_all(uncleared, profile->crashed);
    rts_test_set_add_all(uncleared, profile->unsure);
    for (guint i = 0; i < dangers->len; i++) {
        const RtsDanger *danger = &g_array_index(dangers, RtsDanger, i);
        rts_test_set_intersect(tests, uncleared, rts_profile_took(profile, function, danger->edge));
        rts_findings_add(findings, function, danger->node, danger->reason, tests);
    }
}

static void find_divergences(const RtsChange *change, RtsFindings *findings)
{
    for (guint i = 0; i < change->base->functions->len; i++) {
        g_autoptr(GArray) dangers = rts_walk(change, RTS_FUNCTION(change->base, i));
        if (dangers->len > 0)
            add_function(change, RTS_FUNCTION(change->base, i), dangers, findings);
    }
    rts_findings_make_safe(findings, change);
}

const RtsTechnique rts_safe_fine = {
    .name = "safe-fine",
    .summary = "the tests that reach a change and may feel it",
    .needs = RTS_PROFILE_ALL,
    .safe = TRUE,
    .analyse = find_divergences,
};
