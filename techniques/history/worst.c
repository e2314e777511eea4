/* Worst: clairvoyant. It runs the failing tests last. */
#include "techniques/history/technique.h"

static void rank_by_verdicts(const RtsCandidates *candidates, const guint8 *failing, double *priorities)
{
    for (guint i = 0; i < candidates->count; i++)
        priorities[i] = !failing[candidates->tests[i]];
}

const RtsHistoryMethod rts_worst = {.name = "worst", .rank_by_verdicts = rank_by_verdicts};
