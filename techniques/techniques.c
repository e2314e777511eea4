/* The table of techniques. To add one, write its file and add its row. */
#include "core/error.h"
#include "core/parameters.h"
#include "core/text.h"
#include "techniques/findings.h"

#define TECHNIQUES(ROW)         \
    ROW(rts_safe)               \
    ROW(rts_safe_fine)          \
    ROW(rts_dataflow)           \
    ROW(rts_minimization)       \
    ROW(rts_minimization_exact) \
    ROW(rts_function)           \
    ROW(rts_file)               \
    ROW(rts_random)             \
    ROW(rts_retest_all)

#define DECLARE(technique) extern const RtsTechnique technique;
TECHNIQUES(DECLARE)

const RtsTechnique *const *rts_techniques(void)
{
#define LIST(technique) &(technique),
    static const RtsTechnique *const techniques[] = {TECHNIQUES(LIST) NULL};
    return techniques;
}

static const RtsTechnique *look_up(const char *name, double *percentage)
{
    const RtsParameters wanted = {.count = 1, .least = 0, .most = 100, .whole = TRUE};
    for (const RtsTechnique *const *row = rts_techniques(); *row != NULL; row++)
        if ((*row)->takes_percentage ? rts_parameters_read(name, (*row)->name, wanted, percentage)
                                     : g_str_equal(name, (*row)->name))
            return *row;
    return NULL;
}

const RtsTechnique *rts_technique_find(const char *name, GError **error)
{
    double percentage = 0;
    const RtsTechnique *technique = look_up(name, &percentage);
    if (technique != NULL)
        return technique;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const RtsTechnique *const *row = rts_techniques(); *row != NULL; row++) {
        if ((*row)->takes_percentage && g_str_has_prefix(name, (*row)->name)) {
            rts_fail(error, RTS_ERROR_INPUT,
                     "unknown technique '%s'; %s takes a whole number from 0 to 100, as in %s25", name, (*row)->name,
                     (*row)->name);
            return NULL;
        }
        g_autofree char *example = g_strconcat((*row)->name, (*row)->takes_percentage ? "25" : "", NULL);
        g_strv_builder_add(builder, example);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = rts_text_suggest(name, (const char *const *)names);
    rts_fail(error, RTS_ERROR_INPUT, "unknown technique '%s'%s", name, hint);
    return NULL;
}

RtsFindings *rts_technique_analyse(const char *name, const RtsChange *change)
{
    double percentage = 0;
    RtsFindings *findings = rts_findings_new(look_up(name, &percentage), change->pool_size);
    findings->percentage = (guint)percentage;
    if (findings->technique->analyse != NULL)
        findings->technique->analyse(change, findings);
    return findings;
}

void rts_technique_select(const RtsFindings *findings, const RtsSuite *suite, gsl_rng *random, RtsTestSet *selected)
{
    if (findings->technique->select == NULL) {
        rts_test_set_intersect(selected, findings->tests, suite->tests);
        return;
    }
    rts_test_set_clear(selected);
    findings->technique->select(findings, suite, random, selected);
}

RtsTestSet *rts_technique_select_from_pool(const RtsFindings *findings, gsl_rng *random)
{
    g_autoptr(RtsTestSet) pool = rts_test_set_new(findings->tests->pool_size);
    rts_test_set_fill(pool);
    guint size = 0;
    g_autofree guint *members = rts_test_set_members(pool, &size);
    RtsTestSet *selected = rts_test_set_new(size);
    rts_technique_select(findings, &(RtsSuite){pool, members, size}, random, selected);
    return selected;
}
