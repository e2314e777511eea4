#include "techniques/orderings/ordering.h"

static guint leave(G_GNUC_UNUSED const RtsOrderingInput *input, G_GNUC_UNUSED gconstpointer state,
                   G_GNUC_UNUSED guint *tests, guint count)
{
    return count;
}

const RtsOrdering rts_random_order = {.name = "random", .summary = "a random order", .order = leave};
