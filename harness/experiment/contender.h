/* Whatever an experiment compares: a technique, an ordering, a share of an ordering, or a user's program as any of
 * them. */
#pragma once

#include "core/hash.h"
#include "harness/experiment/plan.h"
#include "techniques/orderings/ordering.h"

typedef struct {
    char *name;
    gboolean orders; /* it is among the plan's orderings, and not its techniques */
    /* One of these three: */
    const RtsTechnique *technique;
    const RtsOrdering *ordering;
    char *program;
    /* Of an order, it selects this share; with -1 a reduced suite, or just the tests that a program names. */
    int percentage;

    char *summary;
    RtsProfileParts needs;
    gboolean safe, by_chance;
    gboolean knows_change; /* else it does the same for every version */
    RtsHash identity;      /* of all that decides what it does, but for rtslab itself */
    GError *failure;       /* of its program, which is then left out; any thread may set it once */
} RtsContender;

/* A word of the list of techniques or of orderings, as a plan has it. Paths are relative to the folder. */
char *rts_contender_spell(const RtsPlan *plan, const char *word, gboolean orders, const char *folder, GError **error);

/* An RtsContender for each of the plan's techniques, and then for each of its orderings. */
GPtrArray *rts_contenders_new(const RtsPlan *plan, GError **error);

/* Takes the error. */
void rts_contender_fail(RtsContender *contender, GError *failure);

static inline gboolean rts_contender_failed(const RtsContender *contender)
{
    return __atomic_load_n(&contender->failure, __ATOMIC_SEQ_CST) != NULL; /* GLib's takes no const */
}
