/* The base's edges as orderings use them. Edges that the same tests take are one requirement, with their number as
 * weight. */
#pragma once

#include "techniques/orderings/ordering.h"

typedef struct {
    const RtsTestSet *tests;
    guint edges, takers;
} RtsRequirement;

typedef struct {
    GArray *requirements; /* RtsRequirement, the most common first */
    double *totals;       /* for each test: the edges that it takes */
    /* For each test a row of bits. A bit stands for `weights` of its word many edges, so that popcount can add them. */
    guint word_count;
    guint *weights;
    guint64 *rows;
} RtsCoverage;

/* For RtsOrdering's start and stop. */
gpointer rts_coverage_new(const RtsOrderingInput *input);
void rts_coverage_free(gpointer data);

/* A round of RtsOrdering's order: next the test that adds the most edges, for each of its `seconds` if those are given.
 */
guint rts_coverage_cover(const RtsCoverage *coverage, const double *seconds, guint *tests, guint count);
