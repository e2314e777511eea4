/*
 * The greedy cover is lazy: what a test adds can only fall, so its last known gain bounds it. Tests wait in classes by
 * that bound, each about a fifth below the one before. Only the leaders, the tests of the highest class, are counted
 * again and kept exact. They are chosen from until all have sunk into lower classes, and then the next class leads.
 */
#include "techniques/orderings/coverage.h"

#define LEAST_SECONDS 1e-9

/* The last class is that of no gain, and the one before it takes all that are too low for any other. */
enum { CLASSES = 128, USELESS = CLASSES - 1, CLASS_SHIFT = 50 };

/* Some of the bits in one word of the rows. */
typedef struct {
    guint64 bits;
    guint index, weight;
} Word;

typedef struct {
    Word *words; /* none of them empty */
    guint count;
} Edges;

typedef struct Candidate {
    const guint64 *row;
    double cost;
    struct Candidate *next; /* in its class */
    guint edges;            /* the uncovered ones that it took when it was last counted */
} Candidate;

typedef struct {
    Candidate *classes[CLASSES];
    guint64 top; /* the highest gain of all */
    guint row_words;
    Edges uncovered, last_covered;
} Round;

/* The bits of the edges for each second. They rise as that does, and the first twelve or so are its logarithm. */
static inline guint64 gain_of(const Candidate *candidate)
{
    const union {
        double number;
        guint64 bits;
    } gain = {candidate->edges / candidate->cost};
    return gain.bits;
}

static inline guint class_of(const Round *round, guint64 gain)
{
    return (guint)MIN((round->top - gain) >> CLASS_SHIFT, USELESS - 1) + (gain == 0);
}

static inline guint count_taken(const guint64 *row, Edges edges)
{
    guint taken = 0;
    for (const Word *word = edges.words; word < edges.words + edges.count; word++)
        taken += word->weight * (guint)__builtin_popcountll(row[word->index] & word->bits);
    return taken;
}

static void cover(Round *round, const guint64 *row)
{
    guint kept = 0, covered = 0;
    for (guint i = 0; i < round->uncovered.count; i++) {
        const Word word = round->uncovered.words[i];
        const guint64 taken = word.bits & row[word.index];
        round->last_covered.words[covered] = (Word){taken, word.index, word.weight};
        covered += taken != 0;
        round->uncovered.words[kept] = (Word){word.bits & ~taken, word.index, word.weight};
        kept += taken != word.bits;
    }
    round->uncovered.count = kept;
    round->last_covered.count = covered;
}

/* Counts the candidates of a list again, wholly or by the last choice, and files each in its class. */
static inline void refile(Round *round, Candidate *list, gboolean are_exact)
{
    const Edges edges = are_exact ? round->last_covered : round->uncovered;
    for (Candidate *candidate = list, *next; candidate != NULL; candidate = next) {
        next = candidate->next;
        if (next != NULL) { /* the rows of a shuffled suite lie scattered */
            __builtin_prefetch(next->row);
            __builtin_prefetch(next->row + round->row_words / 2);
            __builtin_prefetch(next->row + round->row_words - 1);
        }
        const guint taken = count_taken(candidate->row, edges);
        candidate->edges = are_exact ? candidate->edges - taken : taken;
        Candidate **class = &round->classes[class_of(round, gain_of(candidate))];
        candidate->next = *class;
        *class = candidate;
    }
}

/* The earliest of those with the highest gain. */
static const Candidate *find_best(const Candidate *list)
{
    const Candidate *best = list;
    guint64 highest = 0;
    for (const Candidate *candidate = list; candidate != NULL; candidate = candidate->next) {
        const guint64 gain = gain_of(candidate);
        if (gain > highest - (candidate < best)) {
            best = candidate;
            highest = gain;
        }
    }
    return best;
}

static guint choose(Round *round, Candidate *candidates, guint *chosen)
{
    const Candidate *best = find_best(candidates);
    round->top = gain_of(best);
    guint count = 0;
    if (round->top == 0)
        return 0;
    chosen[count++] = (guint)(best - candidates);
    cover(round, best->row);
    refile(round, candidates, FALSE); /* the first choice covers much of every test */
    for (Candidate **leaders = round->classes; leaders < round->classes + USELESS; leaders++) {
        if (count > 1)
            refile(round, g_steal_pointer(leaders), FALSE);
        while (*leaders != NULL) {
            best = find_best(*leaders);
            chosen[count++] = (guint)(best - candidates);
            cover(round, best->row);
            refile(round, g_steal_pointer(leaders), TRUE);
        }
    }
    return count;
}

guint rts_coverage_cover(const RtsCoverage *coverage, const double *seconds, guint *tests, guint count)
{
    if (count == 0)
        return 0;
    g_autofree Candidate *candidates = g_new(Candidate, count);
    g_autofree guint *chosen = g_new(guint, count);
    g_autofree Word *words = g_new(Word, 2 * (gsize)coverage->word_count + 1);
    for (guint i = 0; i < coverage->word_count; i++)
        words[i] = (Word){G_MAXUINT64, i, coverage->weights[i]};
    for (guint i = 0; i < count; i++)
        candidates[i] = (Candidate){coverage->rows + (gsize)tests[i] * coverage->word_count,
                                    seconds != NULL ? MAX(seconds[tests[i]], LEAST_SECONDS) : 1,
                                    i + 1 < count ? &candidates[i + 1] : NULL, (guint)coverage->totals[tests[i]]};
    Round round = {.row_words = coverage->word_count,
                   .uncovered = {words, coverage->word_count},
                   .last_covered = {words + coverage->word_count, 0}};
    const guint chosen_count = choose(&round, candidates, chosen);
    rts_tests_move_up(tests, count, chosen, chosen_count);
    return chosen_count;
}
