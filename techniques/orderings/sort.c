#include "techniques/orderings/ordering.h"

static int compare_scores(gconstpointer a, gconstpointer b, gpointer scores)
{
    const double one = ((const double *)scores)[*(const guint *)a], other = ((const double *)scores)[*(const guint *)b];
    return (one < other) - (one > other);
}

void rts_tests_sort(guint *tests, guint count, const double *scores)
{
    g_qsort_with_data(tests, (gint)count, sizeof *tests, compare_scores, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(scores)));
}

void rts_tests_move_up(guint *tests, guint count, const guint *chosen, guint chosen_count)
{
    g_autofree guint *before = g_memdup2(tests, count * sizeof *tests);
    for (guint i = 0; i < chosen_count; i++) {
        tests[i] = before[chosen[i]];
        before[chosen[i]] = G_MAXUINT;
    }
    for (guint i = 0, next = chosen_count; i < count; i++)
        if (before[i] != G_MAXUINT)
            tests[next++] = before[i];
}
