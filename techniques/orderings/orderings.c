/* The table of orderings. To add one, write its file and add its row. */
#include "techniques/orderings/ordering.h"

#define ORDERINGS(ROW)        \
    ROW(rts_random_order)     \
    ROW(rts_total)            \
    ROW(rts_additional)       \
    ROW(rts_additional_time)  \
    ROW(rts_focused)          \
    ROW(rts_greedy_reduction) \
    ROW(rts_hgs_reduction)    \
    ROW(rts_optimal)

#define DECLARE(ordering) extern const RtsOrdering ordering;
ORDERINGS(DECLARE)

const RtsOrdering *const *rts_orderings(void)
{
#define LIST(ordering) &(ordering),
    static const RtsOrdering *const orderings[] = {ORDERINGS(LIST) NULL};
    return orderings;
}

const RtsOrdering *rts_ordering_find(const char *name)
{
    const RtsOrdering *const *row = rts_orderings();
    while (*row != NULL && !g_str_equal((*row)->name, name))
        row++;
    return *row;
}
