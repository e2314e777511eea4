#include "suites/prediction.h"

#include <math.h>

enum { MOST_SUITES = 100 };

double rts_predict_safe_size(const RtsProfile *profile, const GPtrArray *suites)
{
    const guint count = MIN(suites->len, MOST_SUITES);
    guint64 coverage[MOST_SUITES] = {0};
    guint covered[MOST_SUITES] = {0}, takers[MOST_SUITES] = {0};
    const RtsTestSet *previous = NULL;
    for (guint edge = 0; edge < rts_profile_edge_count(profile); edge++) {
        const RtsTestSet *tests = rts_profile_edge_tests(profile, edge);
        for (guint i = 0; i < count; i++) {
            if (tests != previous) /* the edges of straight-line code share one set */
                takers[i] = rts_test_set_count_common(tests, suites->pdata[i]);
            coverage[i] += takers[i];
            covered[i] += takers[i] > 0;
        }
        previous = tests;
    }
    double sum = 0;
    guint covering = 0;
    for (guint i = 0; i < count; i++) {
        if (covered[i] > 0) {
            sum += (double)coverage[i] / covered[i] / rts_test_set_count(suites->pdata[i]);
            covering++;
        }
    }
    return covering > 0 ? sum / covering : (double)NAN;
}
