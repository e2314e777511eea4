/* Worst: the oracle that runs the failing tests last. */
#include "techniques/history/technique.h"

static void foresee(const RtsCandidates *candidates, const guint8 *failing, double *priorities)
{
    for (guint i = 0; i < candidates->count; i++)
        priorities[i] = !failing[candidates->tests[i]];
}

const RtsHistoryMethod rts_worst = {.name = "worst", .foresee = foresee};
