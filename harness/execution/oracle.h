/* Boils a run down to a digest of what the subject's oracle compares. */
#pragma once

#include "harness/execution/outcome.h"
#include "harness/subject/subject.h"

typedef struct {
    const void *bytes;
    gsize size;
} RtsOutput;

/* The two folders that differ between runs that are otherwise the same. Where a test prints them, they do not count. */
typedef struct {
    const char *worker;
    const char *build;
} RtsPlaces;

/* Sets the digest of an outcome whose end and code are known, from its two streams and the files that it left. */
void rts_oracle_digest(const RtsOracle *oracle, const RtsPlaces *places, const RtsOutput streams[2],
                       RtsOutcome *outcome);
