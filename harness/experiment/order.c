#include "harness/experiment/order.h"

void rts_tests_shuffle(guint *tests, guint count, gsl_rng *random)
{
    for (guint i = 1; i < count; i++) {
        const guint j = (guint)((guint64)gsl_rng_get(random) * (i + 1) >> 32), test = tests[i];
        tests[i] = tests[j];
        tests[j] = test;
    }
}

guint rts_order_at(RtsOrder *order, guint index)
{
    if (index == order->placed && order->ordering != NULL) {
        const guint more =
            order->ordering->order(order->input, order->state, order->tests + index, order->count - index);
        order->placed = more > 0 ? index + more : order->count;
        if (index == 0)
            order->first_round = more;
    }
    return order->tests[index];
}

void rts_order_select(RtsOrder *order, const RtsSuiteSet *set, guint suite, int percentage, const double *seconds,
                      RtsTestSet *selected)
{
    const RtsSuite *from = &set->suites[suite];
    const gboolean by_time = seconds != NULL && percentage >= 0 && percentage < 100;
    if (percentage < 0 && order->count > 0)
        rts_order_at(order, 0);
    const guint64 whole_tests =
        percentage < 0 ? order->first_round : ((guint64)from->size * (guint)percentage + 50) / 100;
    double left = by_time ? set->suite_seconds[suite] * percentage / 100 : (double)whole_tests;
    rts_test_set_clear(selected);
    for (guint i = 0; i < order->count && left > 0; i++) {
        const guint test = rts_order_at(order, i);
        if (!rts_test_set_contains(from->tests, test))
            continue;
        left -= by_time ? seconds[test] : 1;
        if (left >= 0)
            rts_test_set_add(selected, test);
    }
}

/* As in APFDc, a fault counts as found in the middle of the test that reveals it. */
static RtsFirstRevealing first_at(guint position, double seconds_before, double own_seconds, double suite_seconds)
{
    return (RtsFirstRevealing){position,
                               suite_seconds > 0 ? (float)((seconds_before + own_seconds / 2) / suite_seconds) : 0};
}

RtsFirstRevealing rts_order_find(RtsOrder *order, const RtsSuiteSet *set, guint suite, const RtsTestSet *revealing,
                                 const double *seconds)
{
    const RtsTestSet *members = set->suites[suite].tests;
    if (rts_test_set_count_common(members, revealing) == 0)
        return (RtsFirstRevealing){0};
    double before = 0;
    for (guint i = 0, position = 1;; i++) {
        const guint test = rts_order_at(order, i);
        if (!rts_test_set_contains(members, test))
            continue;
        if (rts_test_set_contains(revealing, test))
            return first_at(position, before, seconds[test], set->suite_seconds[suite]);
        position++;
        before += seconds[test];
    }
}

RtsReveals rts_reveals_of(const RtsRecord *record)
{
    const guint words = (record->versions->len + 63) / 64;
    guint64 *bits = g_new0(guint64, (gsize)record->pool_size * words);
    for (guint i = 0; i < record->versions->len; i++) {
        const RtsTestSet *tests = ((const RtsVersion *)record->versions->pdata[i])->revealing;
        for (guint test = rts_test_set_next(tests, 0); test < tests->pool_size;
             test = rts_test_set_next(tests, test + 1))
            bits[(gsize)test * words + i / 64] |= (guint64)1 << i % 64;
    }
    return (RtsReveals){bits, words};
}

void rts_order_find_all(RtsOrder *order, const RtsSuiteSet *set, guint suite, RtsReveals reveals, const double *seconds,
                        RtsFirstRevealing *firsts)
{
    const guint words = reveals.words;
    g_autofree guint64 *unfound = g_new0(guint64, words);
    for (guint i = 0; i < order->count; i++)
        for (guint word = 0; word < words; word++)
            unfound[word] |= reveals.bits[(gsize)order->tests[i] * words + word];
    guint left = 0;
    for (guint word = 0; word < words; word++)
        left += (guint)__builtin_popcountll(unfound[word]);
    double before = 0;
    for (guint i = 0; left > 0; i++) {
        const guint test = rts_order_at(order, i);
        for (guint word = 0; word < words; word++) {
            guint64 found = unfound[word] & reveals.bits[(gsize)test * words + word];
            for (unfound[word] &= ~found; found != 0; found &= found - 1, left--)
                firsts[(gsize)(word * 64 + (guint)__builtin_ctzll(found)) * set->count + suite] =
                    first_at(i + 1, before, seconds[test], set->suite_seconds[suite]);
        }
        before += seconds[test];
    }
}
