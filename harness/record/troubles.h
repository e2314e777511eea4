/* The tests that do not simply pass on the base, which users must know of before they trust a result. */
#pragma once

#include "core/record.h"

typedef struct {
    const char *what; /* follows "tests that" */
    const char *consequence;
    const RtsTestSet *tests;
} RtsTrouble;

/* An RtsTrouble of each kind, also of those that no test has. */
GArray *rts_troubles(const RtsRecord *record);

/* "test 3", and then its name if it has one. */
char *rts_test_describe(const RtsRecord *record, guint test);

/* A line for each kind that some test has, which names the first few. Failing tests count only `of_statuses`. */
void rts_troubles_warn(const RtsRecord *record, gboolean of_statuses);
