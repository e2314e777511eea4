/* Suite generators. One joins by a file of its own and a row in generators.c. */
#pragma once

#include "core/random.h"
#include "core/record.h"

/* The kind whose sizes the other kinds may follow. */
#define RTS_COVERAGE_KIND "coverage"

/* The only kind that a chain of commits has. */
#define RTS_POOL_KIND "pool"

/* All that a generator may know: no version and no verdict. */
typedef struct {
    guint pool_size;
    const RtsProfile *profile;
    const GPtrArray *groups;   /* RtsTestSet */
    const GPtrArray *coverage; /* RtsTestSet: the coverage suites, for a generator that follows them */
} RtsSuiteSource;

typedef struct {
    const char *name;
    gboolean follows_coverage;
    gboolean is_single; /* it has one suite, however many are asked for */
    /* Fills the empty suites, suite i from streams[i] alone, so that it is the same however many there are. */
    void (*generate)(const RtsSuiteSource *source, guint count, gsl_rng *const *streams, RtsTestSet *const *suites);
} RtsSuiteGenerator;

extern const RtsSuiteGenerator *const rts_suite_generators[]; /* ends with NULL */
extern const RtsSuiteGenerator rts_coverage_suites, rts_random_suites, rts_pool_suites;

/* The generator of this kind, or NULL. */
const RtsSuiteGenerator *rts_suite_generator_find(const char *kind);

/* `count` suites (RtsTestSet) for the named subject, or as many as there are coverage suites to follow. */
GPtrArray *rts_suites_generate(const RtsSuiteGenerator *generator, const RtsSuiteSource *source, guint count,
                               guint64 seed, const char *subject);
