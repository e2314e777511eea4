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
#include "harness/mutants/matrix.h"
#include "harness/mutants/reach.h"
#include "harness/record/observe.h"
#include "harness/subject/patch.h"
#include "harness/subject/variant.h"

/* The candidates that are tried at once. */
enum { LEAST_AHEAD = 4, MOST_AHEAD = 2500 };

typedef enum { UNTRIED, QUALIFIED, SPENT } State;

typedef struct {
    RtsMutant mutant;
    double rank;
    State state;
    gboolean is_judged;
    RtsFate fate;
} Candidate;

typedef struct {
    const RtsMutateOptions *options;
    RtsSubject *subject;
    RtsObservation *observation;
    RtsWorkbench bench;
    RtsMatrix *matrix;
    GPtrArray *mutations;
    GArray *candidates;
    GHashTable *present; /* the diffs of the subject's patches */
    guint last_number;
    guint first_open; /* all candidates before it are spent */
    guint end;        /* after the last one that was looked at; any that were tried beyond it are spares */
    guint tried, qualified, written;
} Seeder;

static void seeder_clear(Seeder *seeder)
{
    g_clear_pointer(&seeder->present, g_hash_table_unref);
    for (guint i = 0; seeder->candidates != NULL && i < seeder->candidates->len; i++)
        rts_mutant_clear(&g_array_index(seeder->candidates, Candidate, i).mutant);
    g_clear_pointer(&seeder->candidates, g_array_unref);
    g_clear_pointer(&seeder->mutations, g_ptr_array_unref);
    g_clear_pointer(&seeder->matrix, rts_matrix_free);
    g_clear_pointer(&seeder->observation, rts_observation_close);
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
            candidates[next].mutant.mutation = mutations[next];
        if (seeder->options->count == 0)
            continue; /* all are taken, in the order of their places */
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

static char *diff_of(const Seeder *seeder, const GPtrArray *candidates, GError **error)
{
    g_autoptr(GPtrArray) mutations = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++)
        g_ptr_array_add(mutations,
                        GSIZE_TO_POINTER(GPOINTER_TO_SIZE(((Candidate *)candidates->pdata[i])->mutant.mutation)));
    return rts_matrix_diff(seeder->matrix, mutations, error);
}

/* A version that is to be written. */
typedef struct {
    GPtrArray *faults; /* Candidate */
    char *diff;
    RtsVersion *version;
} Choice;

static void choice_clear(Choice *choice)
{
    g_ptr_array_unref(choice->faults);
    g_free(choice->diff);
    g_clear_pointer(&choice->version, rts_version_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choice, choice_clear)

/* Leaves no version if the faults together do not build, hide each other, or are in the subject already. */
static gboolean combine(const Seeder *seeder, Choice *choice, GError **error)
{
    g_free(choice->diff);
    choice->diff = diff_of(seeder, choice->faults, error);
    if (choice->diff == NULL || g_hash_table_contains(seeder->present, choice->diff))
        return choice->diff != NULL;
    if (!rts_matrix_measure_diff(seeder->matrix, choice->diff, 0, &choice->version, error))
        return FALSE;
    if (choice->version != NULL && seeder->options->least_revealing > 0 &&
        rts_test_set_count(choice->version->revealing) == 0)
        g_clear_pointer(&choice->version, rts_version_free);
    return TRUE;
}

static gboolean fits(const Candidate *candidate, const GPtrArray *chosen)
{
    for (guint i = 0; candidate->state != SPENT && i < chosen->len; i++) {
        const RtsMutation *other = ((const Candidate *)chosen->pdata[i])->mutant.mutation,
                          *own = candidate->mutant.mutation;
        if (g_str_equal(other->function, own->function) && g_str_equal(other->file, own->file))
            return FALSE;
    }
    return candidate->state != SPENT;
}

static void judge_candidate(Seeder *seeder, Candidate *candidate)
{
    const RtsMutant *mutant = &candidate->mutant;
    const guint revealing = mutant->version != NULL ? rts_test_set_count(mutant->version->revealing) : 0;
    const gboolean qualifies = mutant->version != NULL && revealing >= seeder->options->least_revealing &&
                               revealing <= seeder->options->most_revealing &&
                               !g_hash_table_contains(seeder->present, mutant->diff);
    candidate->state = qualifies ? QUALIFIED : SPENT;
    seeder->tried++;
    seeder->qualified += qualifies ? 1 : 0;
    candidate->is_judged = TRUE;
    candidate->fate = mutant->fate;
    if (!qualifies)
        rts_mutant_clear(&candidate->mutant);
}

/* What an earlier call has written needs no trying, unless all count for the score. */
static gboolean skip_if_present(const Seeder *seeder, Candidate *candidate, GError **error)
{
    if (seeder->options->count == 0 || seeder->last_number == seeder->written)
        return TRUE;
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, candidate);
    candidate->mutant.diff = diff_of(seeder, alone, error);
    if (candidate->mutant.diff != NULL && g_hash_table_contains(seeder->present, candidate->mutant.diff))
        candidate->state = SPENT;
    return candidate->mutant.diff != NULL;
}

/* Tries the next candidates that fit: as many as are likely to be needed. */
static gboolean try_ahead(Seeder *seeder, guint from, const GPtrArray *chosen, guint needed, GError **error)
{
    const gboolean takes_any = seeder->options->least_revealing == 0; /* then few fail: those that do not build */
    const double likely = (takes_any ? 1.1 : 1.25) * needed * (seeder->tried + 1.0) / (seeder->qualified + 1.0);
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    for (guint i = from; i < seeder->candidates->len && batch->len < CLAMP(likely, LEAST_AHEAD, MOST_AHEAD); i++) {
        Candidate *candidate = &g_array_index(seeder->candidates, Candidate, i);
        if (candidate->state != UNTRIED || !fits(candidate, chosen))
            continue;
        if (!skip_if_present(seeder, candidate, error))
            return FALSE;
        if (candidate->state == UNTRIED)
            g_ptr_array_add(batch, &candidate->mutant);
    }
    if (!rts_matrix_measure(seeder->matrix, batch, seeder->options->least_revealing, seeder->options->most_revealing,
                            error))
        return FALSE;
    for (guint i = 0; i < batch->len; i++)
        judge_candidate(seeder, batch->pdata[i]); /* a candidate starts with its mutant */
    return TRUE;
}

/* Chooses the faults of one version, as far as there are any. A last fault must not hide the others. */
static gboolean choose_faults(Seeder *seeder, guint faults, guint versions_left, Choice *choice, GError **error)
{
    GPtrArray *chosen = choice->faults;
    for (guint i = seeder->first_open; i < seeder->candidates->len && chosen->len < faults; i++) {
        Candidate *candidate = &g_array_index(seeder->candidates, Candidate, i);
        if (fits(candidate, chosen) && candidate->state == UNTRIED &&
            !try_ahead(seeder, i, chosen, faults - chosen->len + versions_left - 1, error))
            return FALSE;
        if (fits(candidate, chosen)) {
            candidate->state = SPENT;
            g_ptr_array_add(chosen, candidate);
        }
        if (faults > 1 && chosen->len == faults && !combine(seeder, choice, error))
            return FALSE;
        if (faults > 1 && chosen->len == faults && choice->version == NULL)
            g_ptr_array_remove_index(chosen, faults - 1);
        seeder->end = MAX(seeder->end, i + 1);
        seeder->first_open += i == seeder->first_open && candidate->state == SPENT;
    }
    return TRUE;
}

static gboolean write_version(Seeder *seeder, const Choice *choice, const char *parts, GError **error)
{
    const GPtrArray *faults = choice->faults;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < faults->len; i++) {
        const RtsMutation *mutation = ((const Candidate *)faults->pdata[i])->mutant.mutation;
        g_string_append_printf(text, RTS_SEEDED_LABEL "%s:%u, in %s: %s\n", mutation->file, mutation->line,
                               mutation->function, mutation->description);
    }
    g_autofree char *summary = faults->len == 1 ? g_strchomp(g_strdup(text->str + strlen(RTS_SEEDED_LABEL)))
                                                : g_strdup_printf("%u faults", faults->len);
    if (faults->len == 1)
        g_string_append_printf(text, RTS_OPERATOR_LABEL " %s\n",
                               ((const Candidate *)faults->pdata[0])->mutant.mutation->operator_name);
    if (*parts != '\0')
        g_string_append_printf(text, RTS_FAULTS_LABEL " %s\n", parts);
    g_string_append_printf(text, "\n%s", choice->diff);
    g_autofree char *folder = g_build_filename(seeder->subject->folder, "versions", NULL);
    g_autofree char *path = g_strdup_printf("%s/m%u.patch", folder, ++seeder->last_number);
    const RtsVariant variant = {.name = path, .kind = RTS_VARIANT_PATCH, .location = path};
    if (!rts_folder_make(folder, error) || !g_file_set_contents(path, text->str, -1, error) ||
        !rts_observation_keep(seeder->observation, &variant, choice->version, error))
        return FALSE;
    seeder->written++;
    printf("%sm%u\t%u\t%s\n", isatty(STDOUT_FILENO) ? "\r\033[K" : "", seeder->last_number,
           rts_test_set_count(choice->version->revealing), summary);
    fflush(stdout);
    return TRUE;
}

static gboolean write_single(Seeder *seeder, Candidate *candidate, GError **error)
{
    g_auto(Choice) choice = {g_ptr_array_new(), g_strdup(candidate->mutant.diff),
                             rts_mutant_complete(seeder->matrix, &candidate->mutant)};
    g_ptr_array_add(choice.faults, candidate);
    rts_mutant_clear(&candidate->mutant);
    return write_version(seeder, &choice, "", error);
}

static gboolean write_versions(Seeder *seeder, const Choice *choice, GError **error)
{
    const gboolean is_combined = choice->version != NULL;
    g_autoptr(GString) parts = g_string_new(NULL);
    for (guint i = 0; !(is_combined && seeder->options->only_combined) && i < choice->faults->len; i++) {
        if (!write_single(seeder, choice->faults->pdata[i], error))
            return FALSE;
        g_string_append_printf(parts, "%sm%u", i > 0 ? ", " : "", seeder->last_number);
    }
    return !is_combined || write_version(seeder, choice, parts->str, error);
}

static gboolean fail_for_lack(const Seeder *seeder, guint made, guint faults, GError **error)
{
    const RtsMutateOptions *options = seeder->options;
    return rts_fail(error, RTS_ERROR_INPUT,
                    "wrote %u of %u versions: of %u possible mutations, too few others compile and are revealed by %u "
                    "to %u tests%s",
                    made, options->count, seeder->candidates->len, options->least_revealing,
                    MIN(options->most_revealing, seeder->bench.record->pool_size),
                    faults > 1 ? ", each in another function" : "");
}

static gboolean seed_faults(Seeder *seeder, GError **error)
{
    const RtsMutateOptions *options = seeder->options;
    const guint count = options->count > 0 ? options->count : seeder->candidates->len;
    if (count > RTS_MOST_VERSIONS - seeder->subject->variants->len)
        return rts_fail(error, RTS_ERROR_INPUT,
                        "%u more versions may pass the limit of %d; --files and --count give fewer", count,
                        RTS_MOST_VERSIONS);
    g_autoptr(RtsProgress) progress = rts_progress_start(count, "%s: seeding faults", seeder->subject->name);
    for (guint made = 0; made < count; made++) {
        g_auto(Choice) choice = {g_ptr_array_new(), NULL, NULL};
        const guint faults = g_array_index(options->faults, guint, made % options->faults->len);
        if (!choose_faults(seeder, faults, count - made, &choice, error))
            return FALSE;
        if (choice.faults->len < faults)
            return options->count == 0 || fail_for_lack(seeder, made, faults, error);
        if (!write_versions(seeder, &choice, error))
            return FALSE;
        rts_progress_advance(progress, 1);
    }
    return TRUE;
}

static void print_summary(const Seeder *seeder, FILE *stream)
{
    guint fates[RTS_FATES] = {0}, made = 0;
    for (guint i = 0; i < seeder->end; i++) {
        const Candidate *candidate = &g_array_index(seeder->candidates, Candidate, i);
        fates[candidate->fate] += candidate->is_judged ? 1 : 0;
        made += candidate->is_judged ? 1 : 0;
    }
    const guint built = made - fates[RTS_FATE_UNBUILT];
    fprintf(stream, "%u mutants were made: %u did not build, %u were never reached, %u were killed and %u survived.\n",
            made, fates[RTS_FATE_UNBUILT], fates[RTS_FATE_UNREACHED], fates[RTS_FATE_KILLED], fates[RTS_FATE_SURVIVED]);
    if (built > 0)
        fprintf(stream, "The mutation score is %.1f%%: %u killed of %u that build, reached or not.\n",
                100.0 * fates[RTS_FATE_KILLED] / built, fates[RTS_FATE_KILLED], built);
    const RtsMatrixCounts counts = rts_matrix_counts(seeder->matrix);
    if (counts.in_schemata + counts.checked > 0)
        fprintf(stream,
                "Of those%s, %u ran in schemata, and %u had a build of their own. Of %" G_GUINT64_FORMAT
                " cells, %" G_GUINT64_FORMAT " were not run, as the test does not infect the mutant.\nOf a sample of "
                "%u that were also built for real, %u disagreed.\n",
                made < seeder->tried ? " and some spares" : "", counts.in_schemata, counts.built_alone, counts.cells,
                counts.skipped_cells, counts.checked, counts.disagreeing);
}

/* Observes the base, and finds its mutations. */
static gboolean prepare(Seeder *seeder, const RtsLoadOptions *load, GError **error)
{
    const RtsSubject *subject = seeder->subject;
    const RtsMutateOptions *options = seeder->options;
    seeder->observation = rts_observation_open(subject, load, &seeder->bench, error);
    if (seeder->observation == NULL)
        return FALSE;
    if (options->least_revealing > seeder->bench.record->pool_size) {
        rts_fail(error, RTS_ERROR_INPUT, "the pool has only %u tests", seeder->bench.record->pool_size);
        return FALSE;
    }
    seeder->mutations = rts_mutations_find(subject, seeder->bench.builder, options->files, options->jobs, error);
    if (seeder->mutations == NULL)
        return FALSE;
    if (options->most_reaching > 0)
        rts_mutations_keep_reached(seeder->mutations, seeder->bench.record, options->most_reaching);
    seeder->matrix = rts_matrix_new(&seeder->bench, options->seed, error);
    return seeder->matrix != NULL;
}

gboolean rts_subject_mutate(const char *folder, const RtsMutateOptions *options, GError **error)
{
    g_autoptr(RtsCores) cores = rts_cores_new(options->jobs);
    const RtsLoadOptions load = {.jobs = {options->jobs, cores}, .parts = RTS_PROFILE_EDGES};
    g_auto(Seeder) seeder = {.options = options, .subject = rts_subject_open(folder, error)};
    if (seeder.subject != NULL && seeder.subject->is_chain)
        return rts_fail(error, RTS_ERROR_INPUT, "%s is a chain; mutate a subject that has one base", folder);
    if (seeder.subject == NULL || !prepare(&seeder, &load, error))
        return FALSE;
    order_candidates(&seeder);
    note_versions(&seeder);
    if (!seed_faults(&seeder, error))
        return FALSE;
    print_summary(&seeder, options->count == 0 ? stdout : stderr); /* there the output stays a line for each version */
    return TRUE;
}
