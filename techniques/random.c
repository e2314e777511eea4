/*
 * A share of the suite, drawn uniformly. Tests are first taken a word at a time, each with about the right chance, and
 * then added or dropped one by one until the number is exact. No step favours any test, so all subsets of that size
 * are equally likely.
 */
#include "techniques/findings.h"

/* Each bit is set with the chance quarters / 4. */
static guint64 random_word(gsl_rng *random, guint quarters)
{
    guint64 word = 0;
    for (guint bit = quarters % 2 == 0 ? 2 : 1; bit < 4; bit *= 2) {
        const guint64 high = gsl_rng_get(random), fair = high << 32 | gsl_rng_get(random);
        word = quarters & bit ? word | fair : word & fair;
    }
    return word;
}

static void draw(const RtsFindings *findings, const RtsSuite *suite, gsl_rng *random, RtsTestSet *selected)
{
    const guint wanted = (guint)(((guint64)suite->size * findings->percentage + 50) / 100);
    const guint quarters = (findings->percentage + 12) / 25;
    if (quarters == 4)
        rts_test_set_add_all(selected, suite->tests);
    for (guint i = 0; quarters % 4 != 0 && i < selected->word_count; i++)
        if (suite->tests->words[i] != 0)
            selected->words[i] = suite->tests->words[i] & random_word(random, quarters);
    for (guint count = rts_test_set_count(selected); count != wanted;) {
        const guint test = suite->members[rts_random_below(random, suite->size)];
        if (count < wanted && !rts_test_set_contains(selected, test)) {
            rts_test_set_add(selected, test);
            count++;
        } else if (count > wanted && rts_test_set_contains(selected, test)) {
            rts_test_set_remove(selected, test);
            count--;
        }
    }
}

const RtsTechnique rts_random = {
    .name = "random",
    .summary = "that percentage of the suite, drawn at random",
    .takes_percentage = TRUE,
    .select = draw,
};
