/* Best: clairvoyant. It runs the failing tests first and, under a budget in time, the shortest of them first. */
#include "techniques/history/technique.h"

static void rank_by_verdicts(const RtsCandidates *candidates, const guint8 *failing, double *priorities)
{
    for (guint i = 0; i < candidates->count; i++)
        priorities[i] = failing[candidates->tests[i]] / (candidates->costs != NULL ? 1.0 + candidates->costs[i] : 1.0);
}

const RtsHistoryMethod rts_best = {.name = "best", .rank_by_verdicts = rank_by_verdicts};
