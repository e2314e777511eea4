/*
 * Random selection at any mean size, for one version and its suites. A rule's loss is the share of all suites in which
 * the suite reveals the version and the selection does not: 1 less its effectiveness.
 */
#pragma once

#include "results/selection/trials.h"

typedef struct RtsRandomRule RtsRandomRule;

typedef struct {
    double size, loss;
} RtsRuleLevel;

/* The rule of Graves et al., which mixes two neighbouring levels. They ascend from no test to all tests. */
RtsRandomRule *rts_mixture_rule_new(const RtsRuleLevel *levels, guint count);

/*
 * The rule that takes the same share of each suite, rounding up or down at random so that the mean is right. Its loss
 * is hypergeometric. Only the trials' suite_size and suite_revealing are read.
 */
RtsRandomRule *rts_exact_rule_new(const RtsTrial *trials, guint count);

void rts_random_rule_free(RtsRandomRule *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsRandomRule, rts_random_rule_free)

/* The loss at a mean size, in tests, which is capped at the whole suite. */
double rts_random_rule_loss(const RtsRandomRule *rule, double size);

/* The smallest mean size at which the loss is at most this. */
double rts_random_rule_size(const RtsRandomRule *rule, double loss);
