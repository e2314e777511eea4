#include "techniques/orderings/coverage.h"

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

/* The weight with which a word would stand for the most of the edges that are left; 0 if none are. */
static guint best_weight(const guint *left, guint count)
{
    guint best = 0, most = 0;
    for (guint weight = 1, bits = 1; bits > 0; weight += 1 + weight / 8) {
        bits = 0;
        for (guint i = 0; i < count && bits < 64; i++)
            bits += left[i] / weight;
        if (weight * MIN(bits, 64) > most) {
            most = weight * MIN(bits, 64);
            best = weight;
        }
    }
    return best;
}

typedef struct {
    const RtsTestSet *tests[64];
    guint count, weight;
} Layout;

/* Spreads each requirement over bits whose weights add up to its edges, in few words. */
static GArray *lay_out(const GArray *requirements)
{
    GArray *words = g_array_new(FALSE, FALSE, sizeof(Layout));
    g_autofree guint *left = g_new(guint, requirements->len);
    for (guint i = 0; i < requirements->len; i++)
        left[i] = g_array_index(requirements, RtsRequirement, i).edges;
    for (guint weight; (weight = best_weight(left, requirements->len)) > 0;) {
        Layout word = {.weight = weight};
        for (guint i = 0; i < requirements->len && word.count < 64; i++)
            for (; left[i] >= weight && word.count < 64; left[i] -= weight)
                word.tests[word.count++] = g_array_index(requirements, RtsRequirement, i).tests;
        g_array_append_val(words, word);
    }
    return words;
}

static void fill_word(RtsCoverage *coverage, guint index, const Layout *word)
{
    coverage->weights[index] = word->weight;
    for (guint bit = 0; bit < word->count; bit++) {
        const RtsTestSet *tests = word->tests[bit];
        for (guint test = rts_test_set_next(tests, 0); test < tests->pool_size;
             test = rts_test_set_next(tests, test + 1)) {
            coverage->rows[(gsize)test * coverage->word_count + index] |= (guint64)1 << bit;
            coverage->totals[test] += word->weight;
        }
    }
}

gpointer rts_coverage_new(const RtsOrderingInput *input)
{
    GArray *requirements = list_requirements(input->change.profile);
    g_autoptr(GArray) words = lay_out(requirements);
    RtsCoverage *coverage = g_new(RtsCoverage, 1);
    *coverage =
        (RtsCoverage){requirements, g_new0(double, input->change.pool_size), words->len, g_new(guint, words->len),
                      g_new0(guint64, (gsize)input->change.pool_size * words->len + 1)};
    for (guint i = 0; i < words->len; i++)
        fill_word(coverage, i, &g_array_index(words, Layout, i));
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
