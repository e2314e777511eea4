#include "harness/mutants/matrix.h"

#include "core/files.h"
#include "core/progress.h"
#include "harness/mutants/diff.h"
#include "harness/mutants/graphs.h"
#include "harness/mutants/sample.h"
#include "harness/mutants/schemata.h"

/* Fewer mutants do not repay the build and the sample. A project's own builds, and its time limits, cost more. */
enum { LEAST_FOR_SCHEMATA = 24, LEAST_FOR_PROJECT = 8 };

struct RtsMatrix {
    const RtsWorkbench *bench;
    RtsScratch *scratch;
    RtsAtlas *atlas;
    RtsSampler sampler;
    RtsMatrixCounts counts;
};

RtsMatrix *rts_matrix_new(const RtsWorkbench *bench, guint64 seed, GError **error)
{
    RtsScratch *scratch = rts_scratch_new(error);
    if (scratch == NULL)
        return NULL;
    const RtsMatrix matrix = {bench, scratch, .sampler = rts_sampler_new(bench, scratch, seed)};
    return g_memdup2(&matrix, sizeof matrix);
}

void rts_matrix_free(RtsMatrix *matrix)
{
    g_clear_pointer(&matrix->atlas, rts_atlas_free);
    rts_sampler_clear(&matrix->sampler);
    rts_scratch_free(matrix->scratch);
    g_free(matrix);
}

RtsMatrixCounts rts_matrix_counts(const RtsMatrix *matrix)
{
    RtsMatrixCounts counts = matrix->counts;
    counts.checked = matrix->sampler.checked;
    counts.disagreeing = matrix->sampler.disagreeing;
    return counts;
}

char *rts_matrix_diff(const RtsMatrix *matrix, const GPtrArray *mutations, GError **error)
{
    return rts_mutations_diff(mutations, rts_builder_sources(matrix->bench->builder), error);
}

/* Some mutants, for a loop over them. */
typedef struct {
    RtsMatrix *matrix;
    const GPtrArray *mutants;
    RtsProgress *progress;
} Loop;

static gboolean for_each(Loop loop, RtsTurn turn, GError **error)
{
    return rts_parallel_for(loop.matrix->bench->jobs, loop.mutants->len, turn, &loop, error);
}

static gboolean find_diff(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Loop *loop = data;
    RtsMutant *mutant = loop->mutants->pdata[index];
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(mutant->mutation)));
    if (mutant->diff == NULL)
        mutant->diff = rts_matrix_diff(loop->matrix, alone, error);
    return mutant->diff != NULL;
}

gboolean rts_matrix_measure_diff(const RtsMatrix *matrix, const char *diff, guint worker, RtsVersion **version,
                                 GError **error)
{
    const RtsWorkbench *bench = matrix->bench;
    g_autoptr(GError) cause = NULL;
    g_autofree char *path = rts_patch_put(matrix->scratch, diff, worker, &cause);
    const RtsVariant variant = {.name = path, .kind = RTS_VARIANT_PATCH, .location = path};
    *version = path != NULL ? rts_measure_version(bench->meter, bench->record, &variant, bench->known, &cause) : NULL;
    return rts_forgive_build(cause, error);
}

static gboolean measure_alone(guint index, guint worker, gpointer data, GError **error)
{
    const Loop *loop = data;
    RtsMutant *mutant = loop->mutants->pdata[index];
    const gboolean measured = rts_matrix_measure_diff(loop->matrix, mutant->diff, worker, &mutant->version, error);
    mutant->fate = mutant->version != NULL ? RTS_FATE_SURVIVED : RTS_FATE_UNBUILT;
    rts_progress_advance(loop->progress, 1);
    return measured;
}

static gboolean allows_schemata(void)
{
#ifdef __x86_64__
    return g_strcmp0(g_getenv(RTS_LAUNCH_VARIABLE), "fresh") != 0;
#else
    return FALSE;
#endif
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    return rts_mutations_compare(&(*(RtsMutant *const *)a)->mutation, &(*(RtsMutant *const *)b)->mutation);
}

static gboolean measure_in_schemata(RtsMatrix *matrix, const GPtrArray *mutants, GError **error)
{
    g_autoptr(GPtrArray) trusted = g_ptr_array_new();
    for (guint i = 0; i < mutants->len; i++)
        if (rts_sampler_trusts(&matrix->sampler, ((const RtsMutant *)mutants->pdata[i])->mutation->file))
            g_ptr_array_add(trusted, mutants->pdata[i]);
    const guint least = matrix->bench->subject->build != NULL ? LEAST_FOR_PROJECT : LEAST_FOR_SCHEMATA;
    if (trusted->len < least || !allows_schemata())
        return TRUE;
    if (matrix->atlas == NULL)
        matrix->atlas = rts_atlas_new(matrix->bench->builder, matrix->bench->record->base);
    return rts_schemata_measure(matrix->bench, matrix->atlas, matrix->scratch, trusted, error) &&
           rts_sampler_check(&matrix->sampler, trusted, error);
}

static guint count_revealing(const RtsMutant *mutant, const RtsTestSet *flaky)
{
    rts_version_leave_out_flaky(mutant->version, flaky);
    return rts_test_set_count(mutant->version->revealing);
}

/* Of the mutants that have been through schemata, and may be wanted. */
static gboolean read_graphs(const RtsMatrix *matrix, const GPtrArray *mutants, guint least, guint most, GError **error)
{
    g_autoptr(RtsTestSet) flaky = rts_runner_flaky(matrix->bench->runner);
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint i = 0; i < mutants->len; i++) {
        RtsMutant *mutant = mutants->pdata[i];
        if (mutant->version != NULL && count_revealing(mutant, flaky) >= least &&
            count_revealing(mutant, flaky) <= most)
            g_ptr_array_add(wanted, mutant);
    }
    return rts_mutants_read_graphs(matrix->bench, wanted, error);
}

static gboolean measure_open(RtsMatrix *matrix, const GPtrArray *mutants, GError **error)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (guint i = 0; i < mutants->len; i++)
        if (((const RtsMutant *)mutants->pdata[i])->fate == RTS_FATE_OPEN)
            g_ptr_array_add(open, mutants->pdata[i]);
    g_autoptr(RtsProgress) progress =
        rts_progress_start(open->len, "%s: building %u mutants one by one", matrix->bench->subject->name, open->len);
    return for_each((Loop){matrix, open, progress}, measure_alone, error);
}

static void settle_fates(RtsMatrix *matrix, const GPtrArray *mutants)
{
    g_autoptr(RtsTestSet) flaky = rts_runner_flaky(matrix->bench->runner);
    for (guint i = 0; i < mutants->len; i++) {
        RtsMutant *mutant = mutants->pdata[i];
        if (mutant->version == NULL)
            continue;
        mutant->fate = count_revealing(mutant, flaky) > 0 ? RTS_FATE_KILLED : mutant->fate;
        matrix->counts.cells += flaky->pool_size;
        matrix->counts.built_alone += mutant->version->skipped == NULL;
        if (mutant->version->skipped == NULL)
            continue;
        matrix->counts.in_schemata++;
        matrix->counts.skipped_cells += rts_test_set_count(mutant->version->skipped);
    }
}

gboolean rts_matrix_measure(RtsMatrix *matrix, const GPtrArray *mutants, guint least, guint most, GError **error)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < mutants->len; i++)
        g_ptr_array_add(sorted, mutants->pdata[i]);
    g_ptr_array_sort(sorted, compare_places);
    if (!for_each((Loop){matrix, sorted, NULL}, find_diff, error) || !measure_in_schemata(matrix, sorted, error) ||
        !read_graphs(matrix, sorted, least, most, error) || !measure_open(matrix, sorted, error))
        return FALSE;
    settle_fates(matrix, sorted);
    return TRUE;
}

/* As a build counts them, a line that is replaced counts once. */
static guint count_changed_lines(const char *diff)
{
    guint removed = 0;
    for (const char *line = strstr(diff, "\n@@"); line != NULL; line = strchr(line + 1, '\n'))
        removed += line[1] == '-';
    return removed;
}

RtsVersion *rts_mutant_complete(const RtsMatrix *matrix, RtsMutant *mutant)
{
    if (mutant->version->program == NULL) {
        mutant->version->program = rts_program_apply(matrix->bench->record->base, mutant->changes);
        mutant->version->lines_changed = count_changed_lines(mutant->diff);
    }
    return g_steal_pointer(&mutant->version);
}
