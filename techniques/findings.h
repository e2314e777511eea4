/* What a technique's analysis found: places in the program, each with the tests that it bears on. */
#pragma once

#include "core/profile.h"
#include "techniques/technique.h"

typedef struct {
    const char *file;     /* "" for the whole program */
    const char *function; /* or NULL */
    guint line;           /* in the base, or 0 */
    const char *reason;
    RtsTestSet *tests;
} RtsFinding;

struct RtsFindings {
    const RtsTechnique *technique;
    guint percentage;  /* of a technique that takes one */
    GArray *places;    /* RtsFinding; their texts belong to the change */
    RtsTestSet *tests; /* all that they name */
};

#define RTS_FINDING(findings, index) (&g_array_index((findings)->places, RtsFinding, (index)))

RtsFindings *rts_findings_new(const RtsTechnique *technique, guint pool_size);

/* Adds a node of a function of the base, with a copy of the tests. The reason must be static. */
void rts_findings_add(RtsFindings *findings, const RtsFunction *function, guint node, const char *reason,
                      const RtsTestSet *tests);
void rts_findings_add_file(RtsFindings *findings, const char *file, const char *reason, const RtsTestSet *tests);

/* Adds each difference outside functions, with the tests that touched its file. */
void rts_findings_add_ambients(RtsFindings *findings, const RtsChange *change);

/* A safe technique ends with this: it adds the ambients, and the tests whose trace or files are not known. */
void rts_findings_make_safe(RtsFindings *findings, const RtsChange *change);

/* The RtsAmbient of this kind that only one of the programs has, or that differ. */
GPtrArray *rts_changed_ambients(const RtsChange *change, RtsAmbientKind kind);
