#include "results/selection/random_rule.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_roots.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>

#define ROUNDING 1e-12
enum { MOST_STEPS = 200 };

/* The suites that have this size and this many revealing tests. */
typedef struct {
    guint size, revealing;
    double share;
    double log_constant; /* of (size - revealing)! / size! */
} Group;

struct RtsRandomRule {
    RtsRuleLevel *levels; /* the mixture rule's, or NULL */
    guint level_count;
    GArray *groups;         /* the exact rule's */
    double *log_factorials; /* up to the largest suite */
    double whole;           /* the mean size of a suite */
    double sure;            /* the least mean size that loses nothing */
};

RtsRandomRule *rts_mixture_rule_new(const RtsRuleLevel *levels, guint count)
{
    RtsRandomRule *rule = g_new0(RtsRandomRule, 1);
    rule->levels = g_memdup2(levels, count * sizeof *levels);
    rule->level_count = count;
    return rule;
}

RtsRandomRule *rts_exact_rule_new(const RtsTrial *trials, guint count)
{
    RtsRandomRule *rule = g_new0(RtsRandomRule, 1);
    rule->groups = g_array_new(FALSE, FALSE, sizeof(Group));
    guint largest = 0;
    for (guint i = 0; i < count; i++) {
        largest = MAX(largest, trials[i].suite_size);
        rule->whole += trials[i].suite_size;
    }
    rule->whole /= count;
    rule->log_factorials = g_new(double, largest + 1);
    for (guint n = 0; n <= largest; n++)
        rule->log_factorials[n] = gsl_sf_lnfact(n);

    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++) {
        const guint size = trials[i].suite_size, revealing = MIN(trials[i].suite_revealing, size);
        if (revealing == 0)
            continue;
        gpointer key = GSIZE_TO_POINTER((gsize)revealing * (largest + 1) + size);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (number == 0) {
            const Group group = {size, revealing, 0,
                                 rule->log_factorials[size - revealing] - rule->log_factorials[size]};
            number = g_array_append_val(rule->groups, group)->len;
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
            rule->sure = MAX(rule->sure, rule->whole * (size - revealing + 1) / size);
        }
        g_array_index(rule->groups, Group, number - 1).share += 1.0 / count;
    }
    return rule;
}

void rts_random_rule_free(RtsRandomRule *rule)
{
    g_free(rule->levels);
    g_clear_pointer(&rule->groups, g_array_unref);
    g_free(rule->log_factorials);
    g_free(rule);
}

/* m of n tests miss all r revealing ones with chance (n - r)! (n - m)! / (n! (n - r - m)!). */
static double exact_loss(const RtsRandomRule *rule, double size)
{
    double loss = 0;
    for (guint i = 0; i < rule->groups->len; i++) {
        const Group *group = &g_array_index(rule->groups, Group, i);
        const double wanted = size / rule->whole * group->size;
        const guint taken = (guint)wanted, others = group->size - group->revealing;
        if (taken > others)
            continue;
        const double miss =
            exp(group->log_constant + rule->log_factorials[group->size - taken] - rule->log_factorials[others - taken]);
        const double next_reveals = (double)group->revealing / (group->size - taken);
        loss += group->share * miss * (1 - (wanted - taken) * next_reveals);
    }
    return loss;
}

double rts_random_rule_loss(const RtsRandomRule *rule, double size)
{
    if (rule->levels == NULL)
        return exact_loss(rule, CLAMP(size, 0, rule->whole));
    const RtsRuleLevel *level = rule->levels, *last = rule->levels + rule->level_count - 1;
    while (level < last && level->size < size)
        level++;
    if (level == rule->levels || level->size <= size)
        return level->loss;
    return level->loss + (level[-1].loss - level->loss) * (level->size - size) / (level->size - level[-1].size);
}

/* Measured levels need not fall steadily, so this takes the first crossing. */
static double mixture_size(const RtsRandomRule *rule, double loss)
{
    const RtsRuleLevel *level = rule->levels, *last = rule->levels + rule->level_count - 1;
    while (level < last && level->loss > loss + ROUNDING)
        level++;
    if (level == rule->levels || level->loss >= loss)
        return level->size;
    return level->size - (level->size - level[-1].size) * (loss - level->loss) / (level[-1].loss - level->loss);
}

typedef struct {
    const RtsRandomRule *rule;
    double loss;
} Goal;

static double excess_loss(double size, void *data)
{
    const Goal *goal = data;
    return exact_loss(goal->rule, size) - goal->loss;
}

static double exact_size(const RtsRandomRule *rule, double loss)
{
    if (exact_loss(rule, 0) <= loss + ROUNDING)
        return 0;
    if (loss <= ROUNDING)
        return rule->sure;
    gsl_function function = {excess_loss, &(Goal){rule, loss}};
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    gsl_root_fsolver_set(solver, &function, 0, rule->sure);
    for (guint step = 0; step < MOST_STEPS && gsl_root_fsolver_iterate(solver) == GSL_SUCCESS; step++)
        if (gsl_root_test_interval(gsl_root_fsolver_x_lower(solver), gsl_root_fsolver_x_upper(solver), 1e-10, 0) ==
            GSL_SUCCESS)
            break;
    const double size = gsl_root_fsolver_root(solver);
    gsl_root_fsolver_free(solver);
    return size;
}

double rts_random_rule_size(const RtsRandomRule *rule, double loss)
{
    return rule->levels != NULL ? mixture_size(rule, loss) : exact_size(rule, loss);
}
