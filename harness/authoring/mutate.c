/* The mutations are put in a seeded order, and the first that qualify are taken. Trying ahead changes only the time. */
#include "harness/authoring/mutate.h"

#include <gsl/gsl_randist.h>
#include <stdio.h>
#include <unistd.h>

#include "core/error.h"
#include "core/files.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/random.h"
#include "core/text.h"
#include "harness/authoring/mutation.h"
#include "harness/authoring/reach.h"
#include "harness/execution/runner.h"
#include "harness/runners/listing.h"
#include "harness/subject/patch.h"
#include "harness/subject/variant.h"

typedef enum { UNTRIED, QUALIFIED, SPENT } State;

typedef struct {
    RtsMutation *mutation;
    double rank;
    State state;
    guint revealing;
} Candidate;

typedef struct {
    const RtsMutateOptions *options;
    RtsSubject *subject;
    RtsJobs jobs;
    RtsBuilder *builder;
    RtsRunner *runner;
    RtsScratch *scratch;
    GPtrArray *mutations;
    GArray *candidates;
    GPtrArray *batch;    /* the candidates being tried */
    GHashTable *present; /* the diffs of the subject's patches */
    guint last_number;
    guint first_open; /* all candidates before it are spent */
} Seeder;

static void seeder_clear(Seeder *seeder)
{
    g_clear_pointer(&seeder->present, g_hash_table_unref);
    g_clear_pointer(&seeder->candidates, g_array_unref);
    g_clear_pointer(&seeder->mutations, g_ptr_array_unref);
    g_clear_pointer(&seeder->scratch, rts_scratch_free);
    g_clear_pointer(&seeder->runner, rts_runner_free);
    g_clear_pointer(&seeder->builder, rts_builder_free);
    g_clear_pointer(&seeder->subject, rts_subject_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Seeder, seeder_clear)

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    const double first = ((const Candidate *)a)->rank, second = ((const Candidate *)b)->rank;
    return (first > second) - (first < second);
}

/* Every place has its turn before any has a second, so that operators with many replacements do not prevail. */
static void order_candidates(Seeder *seeder)
{
    g_autoptr(gsl_rng) random = rts_random_new(seeder->options->seed, "mutations", NULL);
    const guint count = seeder->mutations->len;
    RtsMutation *const *mutations = (RtsMutation *const *)seeder->mutations->pdata;
    seeder->candidates = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Candidate)), count);
    Candidate *candidates = &g_array_index(seeder->candidates, Candidate, 0);
    for (guint first = 0, next = 0; first < count; first = next) {
        for (; next < count && mutations[next]->start == mutations[first]->start &&
               mutations[next]->end == mutations[first]->end;
             next++)
            candidates[next].mutation = mutations[next];
        gsl_ran_shuffle(random, candidates + first, next - first, sizeof *candidates);
        for (guint i = first; i < next; i++)
            candidates[i].rank = i - first + gsl_rng_uniform(random);
    }
    g_array_sort(seeder->candidates, compare_ranks);
}

static void note_versions(Seeder *seeder)
{
    seeder->present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < seeder->subject->variants->len; i++) {
        const RtsVariant *variant = seeder->subject->variants->pdata[i];
        guint64 number = 0;
        if (variant->name[0] == 'm' && g_ascii_string_to_unsigned(variant->name + 1, 10, 1, G_MAXINT, &number, NULL))
            seeder->last_number = MAX(seeder->last_number, (guint)number);
        char *diff = rts_variant_diff(variant);
        if (diff != NULL)
            g_hash_table_add(seeder->present, diff);
    }
}

static char *diff_of(const Seeder *seeder, const GPtrArray *candidates, guint worker, GError **error)
{
    g_autoptr(GPtrArray) mutations = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++)
        g_ptr_array_add(mutations, ((Candidate *)candidates->pdata[i])->mutation);
    g_autofree char *file = g_strdup_printf("%s/%u.c", seeder->scratch, worker);
    return rts_mutations_diff(mutations, rts_builder_sources(seeder->builder), file, error);
}

/* Counts the tests that reveal the candidates together: none if they do not build, or the subject has them already. */
static gboolean count_revealing(const Seeder *seeder, const GPtrArray *candidates, guint worker, guint *count,
                                GError **error)
{
    g_autofree char *diff = diff_of(seeder, candidates, worker, error);
    g_autofree char *path = g_strdup_printf("%s/%u.patch", seeder->scratch, worker);
    *count = 0;
    if (diff == NULL || !rts_file_write(path, diff, -1, error))
        return FALSE;
    if (g_hash_table_contains(seeder->present, diff))
        return TRUE;
    const RtsVariant variant = {.name = path, .kind = RTS_VARIANT_PATCH, .location = path};
    g_autoptr(GError) cause = NULL;
    g_autoptr(RtsBuild) build = rts_builder_build(seeder->builder, &variant, &cause);
    if (g_error_matches(cause, RTS_ERROR, RTS_ERROR_BUILD))
        return TRUE;
    g_autoptr(RtsTestSet) revealing =
        build != NULL ? rts_runner_judge(seeder->runner, build, NULL, NULL, &cause) : NULL;
    if (revealing == NULL) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    *count = rts_test_set_count(revealing);
    return TRUE;
}

static gboolean try_candidate(guint index, guint worker, gpointer data, GError **error)
{
    const Seeder *seeder = data;
    Candidate *candidate = seeder->batch->pdata[index];
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, candidate);
    if (!count_revealing(seeder, alone, worker, &candidate->revealing, error))
        return FALSE;
    const gboolean is_in_range = candidate->revealing >= seeder->options->least_revealing &&
                                 candidate->revealing <= seeder->options->most_revealing;
    candidate->state = is_in_range ? QUALIFIED : SPENT;
    return TRUE;
}

static gboolean fits(const Candidate *candidate, const GPtrArray *chosen)
{
    for (guint i = 0; candidate->state != SPENT && i < chosen->len; i++) {
        const RtsMutation *other = ((const Candidate *)chosen->pdata[i])->mutation;
        if (g_str_equal(other->function, candidate->mutation->function) &&
            g_str_equal(other->file, candidate->mutation->file))
            return FALSE;
    }
    return candidate->state != SPENT;
}

/* Tries the next candidates that fit: as many as will surely be needed, within bounds that keep all workers busy. */
static gboolean try_ahead(Seeder *seeder, guint from, const GPtrArray *chosen, guint needed, GError **error)
{
    const guint jobs = seeder->options->jobs, size = CLAMP(needed, jobs, 16 * jobs);
    g_autoptr(GPtrArray) batch = seeder->batch = g_ptr_array_new();
    for (guint i = from; i < seeder->candidates->len && batch->len < size; i++) {
        Candidate *candidate = &g_array_index(seeder->candidates, Candidate, i);
        if (candidate->state == UNTRIED && fits(candidate, chosen))
            g_ptr_array_add(batch, candidate);
    }
    return rts_parallel_for(seeder->jobs, batch->len, try_candidate, seeder, error);
}

/* Fills `chosen` with the faults of one version, as far as there are any. A last fault must not hide the others. */
static gboolean choose_faults(Seeder *seeder, guint faults, guint versions_left, GPtrArray *chosen, guint *revealing,
                              GError **error)
{
    for (guint i = seeder->first_open; i < seeder->candidates->len && chosen->len < faults; i++) {
        Candidate *candidate = &g_array_index(seeder->candidates, Candidate, i);
        if (fits(candidate, chosen) && candidate->state == UNTRIED &&
            !try_ahead(seeder, i, chosen, faults - chosen->len + versions_left - 1, error))
            return FALSE;
        if (fits(candidate, chosen)) {
            candidate->state = SPENT;
            *revealing = candidate->revealing;
            g_ptr_array_add(chosen, candidate);
        }
        if (faults > 1 && chosen->len == faults && !count_revealing(seeder, chosen, 0, revealing, error))
            return FALSE;
        if (chosen->len == faults && *revealing == 0)
            g_ptr_array_remove_index(chosen, faults - 1);
        seeder->first_open += i == seeder->first_open && candidate->state == SPENT;
    }
    return TRUE;
}

static gboolean write_version(Seeder *seeder, const GPtrArray *faults, const char *parts, guint revealing,
                              GError **error)
{
    g_autofree char *diff = diff_of(seeder, faults, 0, error);
    if (diff == NULL)
        return FALSE;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < faults->len; i++) {
        const RtsMutation *mutation = ((const Candidate *)faults->pdata[i])->mutation;
        g_string_append_printf(text, RTS_SEEDED_LABEL "%s:%u, in %s: %s\n", mutation->file, mutation->line,
                               mutation->function, mutation->description);
    }
    g_autofree char *summary = faults->len == 1 ? g_strchomp(g_strdup(text->str + strlen(RTS_SEEDED_LABEL)))
                                                : g_strdup_printf("%u faults", faults->len);
    if (faults->len == 1)
        g_string_append_printf(text, RTS_OPERATOR_LABEL " %s\n",
                               ((const Candidate *)faults->pdata[0])->mutation->operator_name);
    if (*parts != '\0')
        g_string_append_printf(text, RTS_FAULTS_LABEL " %s\n", parts);
    g_string_append_printf(text, "\n%s", diff);
    g_autofree char *folder = g_build_filename(seeder->subject->folder, "versions", NULL);
    g_autofree char *path = g_strdup_printf("%s/m%u.patch", folder, ++seeder->last_number);
    if (!rts_folder_make(folder, error) || !g_file_set_contents(path, text->str, -1, error))
        return FALSE;
    printf("%sm%u\t%u\t%s\n", isatty(STDOUT_FILENO) ? "\r\033[K" : "", seeder->last_number, revealing, summary);
    fflush(stdout);
    return TRUE;
}

static gboolean write_versions(Seeder *seeder, const GPtrArray *faults, guint revealing, GError **error)
{
    g_autoptr(GString) parts = g_string_new(NULL);
    for (guint i = 0; faults->len > 1 && !seeder->options->only_combined && i < faults->len; i++) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, faults->pdata[i]);
        if (!write_version(seeder, alone, "", ((const Candidate *)faults->pdata[i])->revealing, error))
            return FALSE;
        g_string_append_printf(parts, "%sm%u", i > 0 ? ", " : "", seeder->last_number);
    }
    return write_version(seeder, faults, parts->str, revealing, error);
}

static gboolean seed_faults(Seeder *seeder, GError **error)
{
    const RtsMutateOptions *options = seeder->options;
    g_autoptr(RtsProgress) progress = rts_progress_start(options->count, "%s: seeding faults", seeder->subject->name);
    for (guint made = 0; made < options->count; made++) {
        g_autoptr(GPtrArray) chosen = g_ptr_array_new();
        const guint faults = g_array_index(options->faults, guint, made % options->faults->len);
        guint revealing = 0;
        if (!choose_faults(seeder, faults, options->count - made, chosen, &revealing, error))
            return FALSE;
        if (chosen->len < faults)
            return rts_fail(
                error, RTS_ERROR_INPUT,
                "wrote %u of %u versions: of %u possible mutations, too few others compile and are revealed "
                "by %u to %u tests%s",
                made, options->count, seeder->candidates->len, options->least_revealing,
                MIN(options->most_revealing, seeder->subject->pool->tests->len),
                faults > 1 ? ", each in another function" : "");
        if (!write_versions(seeder, chosen, revealing, error))
            return FALSE;
        rts_progress_advance(progress, 1);
    }
    return TRUE;
}

/* Builds the base, finds its mutations, and runs its tests. A mutant has the base's pool. */
static gboolean prepare(Seeder *seeder, GError **error)
{
    RtsSubject *subject = seeder->subject;
    if (subject->is_chain)
        return rts_fail(error, RTS_ERROR_INPUT, "%s is a chain; mutate a subject that has one base", subject->folder);
    seeder->builder = rts_builder_new(subject, seeder->jobs, error);
    if (seeder->builder == NULL)
        return FALSE;
    const RtsBuild *base = rts_builder_base(seeder->builder);
    seeder->mutations =
        rts_mutations_find(subject, seeder->builder, seeder->options->files, seeder->options->jobs, error);
    if (seeder->mutations != NULL && subject->pool == NULL)
        subject->pool = rts_pool_list_base(subject, base, NULL, seeder->jobs, error);
    if (seeder->mutations == NULL || subject->pool == NULL)
        return FALSE;
    if (seeder->options->least_revealing > subject->pool->tests->len)
        return rts_fail(error, RTS_ERROR_INPUT, "the pool has only %u tests", subject->pool->tests->len);
    seeder->runner = rts_runner_new(subject, subject->pool, base, seeder->jobs, error);
    if (seeder->runner == NULL || rts_runner_run_base(seeder->runner, error) == NULL)
        return FALSE;
    seeder->scratch = rts_scratch_new(error);
    return seeder->scratch != NULL;
}

gboolean rts_subject_mutate(const char *folder, const RtsMutateOptions *options, GError **error)
{
    g_autoptr(RtsCores) cores = rts_cores_new(options->jobs);
    g_auto(Seeder)
        seeder = {.options = options, .jobs = {options->jobs, cores}, .subject = rts_subject_open(folder, error)};
    if (seeder.subject == NULL || !prepare(&seeder, error))
        return FALSE;
    if (options->most_reaching > 0 &&
        !rts_mutations_keep_reached(seeder.mutations, folder, options->most_reaching, options->jobs, error))
        return FALSE;
    order_candidates(&seeder);
    note_versions(&seeder);
    return seed_faults(&seeder, error);
}
