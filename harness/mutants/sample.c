/*
 * A sampled mutant is built for real and runs every test in fresh processes. Each that disagrees widens the sample more
 * than the last, so a rare one with undefined behaviour costs little, and a fault of the method has all built.
 *
 * Schemata change only units. If the build does more with a source, such as compile it as C++ or embed it, one of its
 * mutants is a witness: should that change anything else that tests use, all of that source are built.
 */
#include "harness/mutants/sample.h"

#include <gsl/gsl_randist.h>

#include "core/error.h"
#include "harness/mutants/atlas.h"

enum {
    LEAST_SAMPLE = 2,
    MUTANTS_PER_FURTHER_SAMPLE = 1000,
    WIDENING = 4,               /* the first that disagrees adds so many, and each other so many times more */
    MOST_SAMPLED_TIME_OUTS = 2, /* each would take its whole limit */
};

typedef enum { UNKNOWN, TRUSTED, DISTRUSTED } Trust;

typedef struct {
    RtsMutant *mutant;
    gboolean is_witness;
    gboolean agrees, spreads;
} Check;

typedef struct {
    const RtsSampler *sampler;
    Check *checks;
} Round;

RtsSampler rts_sampler_new(const RtsWorkbench *bench, const char *scratch, guint64 seed)
{
    return (RtsSampler){bench, scratch, rts_random_new(seed, "sample of mutants", NULL),
                        .trust = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void rts_sampler_clear(RtsSampler *sampler)
{
    gsl_rng_free(sampler->random);
    g_hash_table_unref(sampler->trust);
}

static Trust trust_in(const RtsSampler *sampler, const char *file)
{
    return (Trust)GPOINTER_TO_INT(g_hash_table_lookup(sampler->trust, file));
}

static void set_trust(const RtsSampler *sampler, const char *file, Trust trust)
{
    g_hash_table_insert(sampler->trust, g_strdup(file), GINT_TO_POINTER(trust));
}

gboolean rts_sampler_trusts(const RtsSampler *sampler, const char *file)
{
    return trust_in(sampler, file) != DISTRUSTED;
}

/* Whether the units that change are not just those that hold the mutant. */
static gboolean has_other_units(const RtsBuild *base, const RtsBuild *build, const RtsMutant *mutant)
{
    guint changed = 0;
    for (guint i = 0; i < MIN(base->units->len, build->units->len); i++) {
        const RtsUnit *before = base->units->pdata[i], *after = build->units->pdata[i];
        gboolean has_copy = FALSE;
        for (guint j = 0; j < mutant->copies->len; j++) {
            const RtsCopy *copy = &g_array_index(mutant->copies, RtsCopy, j);
            has_copy |= copy->unit == i && rts_copy_holds(copy, mutant->mutation);
        }
        changed += before->flags != after->flags || has_copy == g_bytes_equal(before->text, after->text);
    }
    return changed > 0 || base->units->len != build->units->len;
}

static gboolean has_other_files(const RtsBuild *base, const RtsBuild *build, const RtsProfile *profile)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < build->files->len; i++)
        g_hash_table_insert(files, ((RtsBuiltFile *)build->files->pdata[i])->path, build->files->pdata[i]);
    for (guint i = 0; i < base->files->len; i++) {
        const RtsBuiltFile *before = base->files->pdata[i], *after = g_hash_table_lookup(files, before->path);
        const gboolean is_used = *before->path == '\0' || g_hash_table_contains(profile->touches, before->path) ||
                                 rts_test_set_count(profile->unwatched) > 0;
        if (is_used && (after == NULL || after->outline != before->outline))
            return TRUE;
    }
    return FALSE;
}

static gboolean check_mutant(guint index, guint worker, gpointer data, GError **error)
{
    const Round *round = data;
    const RtsWorkbench *bench = round->sampler->bench;
    Check *check = &round->checks[index];
    g_autoptr(GError) cause = NULL;
    g_autofree char *path = rts_patch_put(round->sampler->scratch, check->mutant->diff, worker, &cause);
    const RtsVariant variant = {.name = path, .kind = RTS_VARIANT_PATCH, .location = path};
    g_autoptr(RtsBuild) build = path != NULL ? rts_builder_build(bench->builder, &variant, &cause) : NULL;
    const RtsBuild *base = rts_builder_base(bench->builder);
    check->spreads = check->is_witness && (build == NULL || has_other_units(base, build, check->mutant) ||
                                           has_other_files(base, build, bench->record->profile));
    g_autoptr(RtsTestSet) differing = build != NULL ? rts_runner_compare(bench->runner, build, &cause) : NULL;
    g_autoptr(RtsTestSet) flaky = rts_runner_flaky(bench->runner);
    rts_version_leave_out_flaky(check->mutant->version, flaky);
    check->agrees = differing != NULL && rts_test_set_equal(differing, check->mutant->version->revealing);
    return rts_forgive_build(cause, error);
}

/* A runner's own limits may be minutes. */
static gboolean can_be_sampled(const RtsSubject *subject, const RtsMutant *mutant)
{
    guint time_outs = 0;
    for (guint i = 0; mutant->version != NULL && i < mutant->version->symptoms->len; i++)
        time_outs += mutant->version->symptoms->data[i] == RTS_SYMPTOM_TIME_OUT ||
                     mutant->version->symptoms->data[i] == RTS_SYMPTOM_STEP_BUDGET;
    return mutant->version != NULL && time_outs <= (subject->runner == RTS_RUNNER_NONE ? MOST_SAMPLED_TIME_OUTS : 0);
}

/* The mutants that can be sampled, as Check in a seeded order. */
static GArray *draw(const RtsSampler *sampler, const GPtrArray *mutants)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(Check));
    for (guint i = 0; i < mutants->len; i++)
        if (can_be_sampled(sampler->bench->subject, mutants->pdata[i]))
            g_array_append_val(order, ((Check){.mutant = mutants->pdata[i]}));
    if (order->len > 0)
        gsl_ran_shuffle(sampler->random, order->data, order->len, sizeof(Check));
    return order;
}

/* Moves them to the front, and returns how many there are. A killed mutant is best, as no compiler leaves it out. */
static guint choose_witnesses(const RtsSampler *sampler, GArray *order)
{
    Check *checks = &g_array_index(order, Check, 0);
    guint count = 0;
    for (guint turn = 0; turn < 2; turn++) {
        for (guint i = count; i < order->len; i++) {
            const RtsMutant *mutant = checks[i].mutant;
            const char *file = mutant->mutation->file;
            if (trust_in(sampler, file) != UNKNOWN || (turn == 0 && mutant->version->symptoms->len == 0))
                continue;
            set_trust(sampler, file, TRUSTED);
            if (!rts_builder_has_other_use(sampler->bench->builder, file))
                continue;
            const Check witness = {checks[i].mutant, .is_witness = TRUE};
            checks[i] = checks[count];
            checks[count++] = witness;
        }
    }
    return count;
}

static gboolean is_cleared(const RtsSampler *sampler, const char *file)
{
    const Trust trust = trust_in(sampler, file);
    return trust == UNKNOWN ? !rts_builder_has_other_use(sampler->bench->builder, file) : trust == TRUSTED;
}

/* Returns by how many the sample is to grow. */
static guint conclude(RtsSampler *sampler, const Check *check, guint *widening)
{
    const char *file = check->mutant->mutation->file;
    if (check->spreads && rts_sampler_trusts(sampler, file)) {
        set_trust(sampler, file, DISTRUSTED);
        rts_warn("%s: the build does more with %s than compile it as C, so its mutants are built one by one",
                 sampler->bench->subject->name, file);
    }
    if (!rts_sampler_trusts(sampler, file))
        return 0;
    sampler->checked++;
    if (check->agrees)
        return 0;
    rts_mutant_reopen(check->mutant);
    sampler->disagreeing++;
    *widening = MIN(*widening * WIDENING, G_MAXUINT16);
    return *widening;
}

gboolean rts_sampler_check(RtsSampler *sampler, const GPtrArray *mutants, GError **error)
{
    g_autoptr(GArray) order = draw(sampler, mutants);
    const guint usual_size = (sampler->checked == 0 ? LEAST_SAMPLE : 1) + order->len / MUTANTS_PER_FURTHER_SAMPLE;
    const guint witnesses = choose_witnesses(sampler, order);
    for (guint next = 0, size = MAX(usual_size, witnesses), widening = 1; next < MIN(size, order->len);) {
        const guint end = MIN(size, order->len);
        Round round = {sampler, &g_array_index(order, Check, next)};
        if (!rts_parallel_for(sampler->bench->jobs, end - next, check_mutant, &round, error))
            return FALSE;
        for (; next < end; next++)
            size += conclude(sampler, &g_array_index(order, Check, next), &widening);
        size = MIN(size, order->len);
    }
    for (guint i = 0; i < mutants->len; i++) {
        RtsMutant *mutant = mutants->pdata[i];
        if (mutant->version != NULL && !is_cleared(sampler, mutant->mutation->file))
            rts_mutant_reopen(mutant);
    }
    return TRUE;
}
