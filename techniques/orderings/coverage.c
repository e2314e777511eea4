/*
 * The greedy cover is lazy: what a test adds can only fall, so its last known gain bounds it, and it is looked at again
 * only if that bound beats the best test so far. Words in which all is covered drop out.
 */
#include "techniques/orderings/coverage.h"

#define LEAST_SECONDS 1e-9

static int compare_takers(gconstpointer a, gconstpointer b)
{
    const guint one = ((const RtsRequirement *)a)->takers, other = ((const RtsRequirement *)b)->takers;
    return (one < other) - (one > other);
}

/* A profile keeps each distinct set once, so sets can be told apart by their addresses. */
static GArray *list_requirements(const RtsProfile *profile)
{
    GArray *requirements = g_array_new(FALSE, FALSE, sizeof(RtsRequirement));
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint edge = 0; edge < rts_profile_edge_count(profile); edge++) {
        const RtsTestSet *tests = rts_profile_edge_tests(profile, edge);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, tests));
        if (number == 0) {
            number = g_array_append_vals(requirements, &(RtsRequirement){tests, 0, rts_test_set_count(tests)}, 1)->len;
            g_hash_table_insert(numbers, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(tests)), GUINT_TO_POINTER(number));
        }
        g_array_index(requirements, RtsRequirement, number - 1).edges++;
    }
    g_array_sort(requirements, compare_takers);
    while (requirements->len > 0 && g_array_index(requirements, RtsRequirement, requirements->len - 1).takers == 0)
        g_array_set_size(requirements, requirements->len - 1);
    return requirements;
}

/* A requirement has a bit for each power of two in its weight. Without rows, this only counts the words. */
static void lay_out(RtsCoverage *coverage)
{
    guint next = 0;
    for (guint weight = 1; weight != 0; weight *= 2, next = (next + 63) / 64 * 64) {
        for (guint i = 0; i < coverage->requirements->len; i++) {
            const RtsRequirement *requirement = &g_array_index(coverage->requirements, RtsRequirement, i);
            if (!(requirement->edges & weight))
                continue;
            const guint bit = next++;
            if (coverage->rows == NULL)
                continue;
            const RtsTestSet *tests = requirement->tests;
            coverage->weights[bit / 64] = weight;
            for (guint test = rts_test_set_next(tests, 0); test < tests->pool_size;
                 test = rts_test_set_next(tests, test + 1)) {
                coverage->rows[(gsize)test * coverage->word_count + bit / 64] |= (guint64)1 << bit % 64;
                coverage->totals[test] += weight;
            }
        }
    }
    coverage->word_count = next / 64;
}

gpointer rts_coverage_new(const RtsOrderingInput *input)
{
    RtsCoverage *coverage = g_new(RtsCoverage, 1);
    *coverage = (RtsCoverage){.requirements = list_requirements(input->change.profile),
                              .totals = g_new0(double, input->change.pool_size)};
    lay_out(coverage);
    coverage->weights = g_new(guint, coverage->word_count);
    coverage->rows = g_new0(guint64, (gsize)input->change.pool_size * coverage->word_count + 1);
    lay_out(coverage);
    return coverage;
}

void rts_coverage_free(gpointer data)
{
    RtsCoverage *coverage = data;
    g_array_unref(coverage->requirements);
    g_free(coverage->totals);
    g_free(coverage->weights);
    g_free(coverage->rows);
    g_free(coverage);
}

/* A word of the rows in which something is left to cover. */
typedef struct {
    guint64 uncovered;
    guint index, weight;
} Word;

typedef struct {
    double cost;
    const guint64 *row;
} Candidate;

/* The candidates' bounds, with the highest of each block of them, so that most blocks need no look. */
enum { BLOCK = 16 };
typedef struct {
    double *each, *highest;
    guint count;
} Bounds;

static double gain_of(const Candidate *candidate, const Word *words, guint word_count)
{
    guint edges = 0;
    for (guint i = 0; i < word_count; i++)
        edges += words[i].weight * (guint)__builtin_popcountll(candidate->row[words[i].index] & words[i].uncovered);
    return edges / candidate->cost;
}

/* The index of the first of those with the highest gain, or their count if none gains. */
static guint find_best(const Candidate *candidates, const Bounds *bounds, const Word *words, guint word_count)
{
    guint best = bounds->count;
    double best_gain = 0;
    for (guint first = 0; first < bounds->count; first += BLOCK) {
        if (bounds->highest[first / BLOCK] <= best_gain)
            continue;
        double highest = 0;
        for (guint i = first; i < MIN(first + BLOCK, bounds->count); i++) {
            double *bound = &bounds->each[i];
            if (*bound > best_gain && (*bound = gain_of(&candidates[i], words, word_count)) > best_gain) {
                best = i;
                best_gain = *bound;
            }
            highest = MAX(highest, *bound);
        }
        bounds->highest[first / BLOCK] = highest;
    }
    return best;
}

/* Returns how many words are left. */
static guint cover(Word *words, guint word_count, const guint64 *row)
{
    guint kept = 0;
    for (guint i = 0; i < word_count; i++) {
        words[i].uncovered &= ~row[words[i].index];
        words[kept] = words[i];
        kept += words[i].uncovered != 0;
    }
    return kept;
}

guint rts_coverage_cover(const RtsCoverage *coverage, const double *seconds, guint *tests, guint count)
{
    g_autofree Candidate *candidates = g_new(Candidate, count);
    g_autofree Word *words = g_new(Word, coverage->word_count);
    g_autofree guint *chosen = g_new(guint, count);
    g_autofree double *each = g_new(double, count), *highest = g_new0(double, count / BLOCK + 1);
    for (guint i = 0; i < coverage->word_count; i++)
        words[i] = (Word){0, i, coverage->weights[i]};
    for (guint i = 0; i < count; i++) {
        const double cost = seconds != NULL ? MAX(seconds[tests[i]], LEAST_SECONDS) : 1;
        candidates[i] = (Candidate){cost, coverage->rows + (gsize)tests[i] * coverage->word_count};
        each[i] = coverage->totals[tests[i]] / cost;
        highest[i / BLOCK] = MAX(highest[i / BLOCK], each[i]);
        for (guint j = 0; j < coverage->word_count; j++)
            words[j].uncovered |= candidates[i].row[j];
    }
    const Bounds bounds = {each, highest, count};
    guint chosen_count = 0, word_count = coverage->word_count;
    for (guint best; word_count > 0 && (best = find_best(candidates, &bounds, words, word_count)) < count;) {
        chosen[chosen_count++] = best;
        word_count = cover(words, word_count, candidates[best].row);
    }
    rts_tests_move_up(tests, count, chosen, chosen_count);
    return chosen_count;
}
