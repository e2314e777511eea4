/* Selection techniques. They see graphs and the base's profile, never sources or verdicts. */
#pragma once

#include "core/random.h"
#include "core/record.h"

/* A version set against the base. */
typedef struct {
    const RtsProgram *base;
    const RtsProgram *version;
    const RtsProfile *profile;
    guint pool_size;
} RtsChange;

typedef struct {
    const RtsTestSet *tests;
    const guint *members; /* the same tests, ascending */
    guint size;
} RtsSuite;

/* What a technique found out about a change, once for all suites: findings.h. */
typedef struct RtsFindings RtsFindings;

typedef struct {
    const char *name;
    const char *summary;
    RtsProfileParts needs;
    gboolean safe;             /* claims to select every revealing test */
    gboolean minimizes;        /* aims at few tests, and not at all those that a change bears on */
    gboolean takes_percentage; /* its name is followed by a number from 0 to 100 */
    /* Optional: adds the places that matter, each with its tests, to the findings. */
    void (*analyse)(const RtsChange *change, RtsFindings *findings);
    /* Adds tests of the suite to `selected`, which is empty. NULL selects each one that some finding names. */
    void (*select)(const RtsFindings *findings, const RtsSuite *suite, gsl_rng *random, RtsTestSet *selected);
} RtsTechnique;

/* The technique of this name, such as "safe" or "random25". An unknown name is an error that suggests the nearest. */
const RtsTechnique *rts_technique_find(const char *name, GError **error);

/* Runs the analysis of a technique that rts_technique_find knows. */
RtsFindings *rts_technique_analyse(const char *name, const RtsChange *change);
void rts_findings_free(RtsFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsFindings, rts_findings_free)

/* Replaces `selected` by the technique's selection from the suite. Threads may share the findings. */
void rts_technique_select(const RtsFindings *findings, const RtsSuite *suite, gsl_rng *random, RtsTestSet *selected);

/* The selection with the whole pool as the suite. The caller frees it. */
RtsTestSet *rts_technique_select_from_pool(const RtsFindings *findings, gsl_rng *random);

/* All techniques, and then NULL. */
const RtsTechnique *const *rts_techniques(void);
