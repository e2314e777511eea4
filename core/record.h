/* The record: all that was measured of a subject, with no source text and no test input. */
#pragma once

#include "core/hash.h"
#include "core/test_set.h"

typedef struct RtsProgram RtsProgram; /* a version's flow graphs: program.h */
typedef struct RtsProfile RtsProfile; /* what each test did on the base: profile.h */

/* Bits that name the parts of a profile. */
typedef enum {
    RTS_PROFILE_EDGES = 1,
    RTS_PROFILE_PAIRS = 2,
    RTS_PROFILE_VALUES = 4,
    RTS_PROFILE_ALL = 7,
} RtsProfileParts;

/* How a test that reveals a version ended there. Records hold these numbers. */
typedef enum {
    RTS_SYMPTOM_UNKNOWN,
    RTS_SYMPTOM_OUTPUT,
    RTS_SYMPTOM_STATUS,
    RTS_SYMPTOM_CRASH,
    RTS_SYMPTOM_TIME_OUT,
    RTS_SYMPTOM_STEP_BUDGET,  /* a time-out in schemata, by the count of steps rather than by the clock */
    RTS_SYMPTOM_DEPTH_BUDGET, /* a crash in schemata, by the depth of the stack before it had overflowed */
    RTS_SYMPTOMS,
} RtsSymptom;

/* "output", "status", "crash" or "timeout"; NULL if it is not known. */
const char *rts_symptom_name(RtsSymptom symptom);

/* Whether schemata ended the run at a budget. */
static inline gboolean rts_symptom_is_by_steps(RtsSymptom symptom)
{
    return symptom == RTS_SYMPTOM_STEP_BUDGET || symptom == RTS_SYMPTOM_DEPTH_BUDGET;
}

/* Where a version comes from. What is not known is NULL or 0. */
typedef struct {
    char *kind; /* "patch", "mutant", "revert" or "commit" */
    char *mutation_operator;
    char *file; /* and line: the mutated place */
    guint line;
    char *commit;
} RtsVersionOrigin;

/* How to run a test without rtslab. */
typedef struct {
    char *folder; /* within the build: where its runner is called; or NULL */
    char *test;   /* the name that its runner knows, or else shell text */
    char *filter; /* of a case: the settings NAME=VALUE, a line each, with which its program runs it alone; or NULL */
    GStrv setups; /* the `test` of each that must run before it */
} RtsRerun;

void rts_rerun_free(RtsRerun *rerun);

/* A test that a version's own build lists. */
typedef struct {
    char *name;
    RtsHash hash;    /* of its command and properties */
    RtsRerun *rerun; /* NULL in a stored record */
} RtsListedTest;

/* An empty array of them. */
GArray *rts_listed_tests_new(void);

typedef struct RtsRecord RtsRecord;

typedef struct {
    char *name;
    RtsVersionOrigin origin;
    RtsProgram *program;
    RtsTestSet *revealing;
    RtsTestSet *skipped; /* NULL unless it ran in schemata: the tests that were not run, as they do not infect it */
    GByteArray
        *symptoms; /* an RtsSymptom for each revealing test, in their order; never NULL, but empty if not known */
    guint functions_modified;
    guint lines_changed;
    GStrv faults;         /* the single-fault versions that this one is made of; never NULL */
    GStrv uncompiled;     /* the changed C sources that its build never compiled, or NULL */
    double graph_seconds; /* preprocessing and parsing what changed: a part of every code-based analysis */
    double build_seconds; /* NaN if not known */
    GBytes *dependencies; /* what was seen outside the subject beyond the record's own; NULL in a stored record */
    GArray *tests;        /* RtsListedTest: its own pool, where builds list their tests; else NULL */
    /* In a chain of commits: */
    char *parent;       /* the commit that this one is set against, which is "" for the base; else NULL */
    RtsRecord *as_base; /* its own tests and their profile, with `program` as its base; or NULL */
    char *failure;      /* why the commit does not build, in which case it has only its name, origin and parent */
} RtsVersion;

/* Where the measurements come from. No member is NULL. */
typedef struct {
    char *rtslab;
    char *compiler;
    char *libclang;
    char *flags;
    char *machine; /* processor and system on which all of the record's times were taken */
    char *note;    /* the subject's own description */
    RtsHash sources;
    RtsHash pool;
} RtsOrigin;

void rts_origin_clear(RtsOrigin *origin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RtsOrigin, rts_origin_clear)

struct RtsRecord {
    char *name; /* of the subject */
    RtsOrigin origin;
    guint pool_size;
    gboolean by_verdict; /* the oracle is the runner's verdict */
    guint functions;
    guint lines;
    GPtrArray *groups;      /* RtsTestSet; empty if the pool has none */
    RtsTestSet *flaky;      /* tests whose outcome varies on the base; they reveal nothing */
    RtsTestSet *timed_out;  /* tests that run into the time limit on the base */
    RtsTestSet *failing;    /* tests that fail on the base: by their runner's rules, or else by their status */
    GPtrArray *test_names;  /* for each test: its name, or NULL */
    RtsHash *test_hashes;   /* of each test's command and properties; 0 if not known */
    double *test_seconds;   /* each test in a fresh process on the base */
    double profile_seconds; /* parsing, probing and profiling the base; of a commit, bringing its profile up to date */
    double facts_seconds;   /* the part of that which only pairs and values need; NaN if not known */
    double build_seconds;   /* NaN if not known */
    RtsProgram *base;
    RtsProfile *profile;
    GPtrArray *versions;  /* RtsVersion, in the natural order of their names; a chain's in its own */
    GBytes *outcomes;     /* in a live chain: how its tests ended, for judging the next commit; else NULL */
    GBytes *dependencies; /* what was seen outside the subject while the base was measured; NULL in a stored record */
};

/* Everything is empty or zero, with nothing NULL but base, profile and the origin's texts. */
RtsRecord *rts_record_new(const char *name, guint pool_size);
void rts_record_free(RtsRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsRecord, rts_record_free)

RtsVersionOrigin rts_version_origin_copy(const RtsVersionOrigin *origin);
void rts_version_origin_clear(RtsVersionOrigin *origin);

RtsVersion *rts_version_new(const char *name);
void rts_version_free(RtsVersion *version);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsVersion, rts_version_free)

/*
 * A selection from the base's pool as one from the version's own, with the tests that are new or changed there. Those
 * are also put in `added`, if given, which the caller frees.
 */
RtsTestSet *rts_version_own_tests(const RtsRecord *record, const RtsVersion *version, const RtsTestSet *selected,
                                  RtsTestSet **added);

/* For each test of the version's own pool: the index of the base's test of that name, or the base's pool size. */
guint *rts_version_counterparts(const RtsRecord *record, const RtsVersion *version);

/* Takes these tests from the revealing ones, with their symptoms. */
void rts_version_leave_out_flaky(RtsVersion *version, const RtsTestSet *flaky);

/* The number of edges in the base's graphs, and the tests that took one of them. */
guint rts_profile_edge_count(const RtsProfile *profile);
const RtsTestSet *rts_profile_edge_tests(const RtsProfile *profile, guint edge);
