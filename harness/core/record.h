/*
 * The record: all that was measured of a subject, with no source text and no test input.
 *
 * Vocabulary: a subject is a program with its versions and its pool of tests; the base is the version that the others
 * are compared with; a suite is a set of pool tests; a test reveals a version when its outcome differs from the base's.
 */
#pragma once

#include "harness/core/hash.h"
#include "harness/core/test_set.h"

typedef struct RtsProgram RtsProgram; /* a version's flow graphs: program.h */
typedef struct RtsProfile RtsProfile; /* what each test did on the base: profile.h */

/* Bits that name the parts of a profile. */
typedef enum {
    RTS_PROFILE_EDGES = 1,
    RTS_PROFILE_PAIRS = 2,
    RTS_PROFILE_VALUES = 4,
    RTS_PROFILE_ALL = 7,
} RtsProfileParts;

typedef struct {
    char *technique;
    double seconds; /* the technique's own analysis of one version, over the whole pool */
} RtsAnalysisCost;

typedef struct {
    char *name;
    RtsProgram *program;
    RtsTestSet *revealing;
    guint functions_modified;
    guint lines_changed;
    GStrv faults;           /* the single-fault versions that this one is made of; never NULL */
    double graph_seconds;   /* preprocessing and parsing what changed: a part of every code-based analysis */
    GArray *analysis_costs; /* RtsAnalysisCost */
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

typedef struct {
    char *name; /* of the subject */
    RtsOrigin origin;
    guint pool_size;
    guint functions;
    guint lines;
    GPtrArray *groups;      /* RtsTestSet; empty if the pool has none */
    RtsTestSet *varying;    /* tests whose outcome varies on the base; they reveal nothing */
    RtsTestSet *timed_out;  /* tests that run into the time limit on the base */
    double *test_seconds;   /* each test in a fresh process on the base */
    double profile_seconds; /* parsing, probing and profiling the base */
    RtsProgram *base;
    RtsProfile *profile;
    GPtrArray *versions; /* RtsVersion, in the natural order of their names */
} RtsRecord;

/* Everything is empty or zero, with nothing NULL but base, profile and the origin's texts. */
RtsRecord *rts_record_new(const char *name, guint pool_size);
void rts_record_free(RtsRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsRecord, rts_record_free)

RtsVersion *rts_version_new(const char *name);
void rts_version_free(RtsVersion *version);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsVersion, rts_version_free)

/* The number of edges in the base's graphs, and the tests that took one of them. */
guint rts_profile_edge_count(const RtsProfile *profile);
const RtsTestSet *rts_profile_edge_tests(const RtsProfile *profile, guint edge);
