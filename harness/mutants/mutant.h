/* A mutation on its way to becoming a version. */
#pragma once

#include "core/program.h"
#include "harness/mutants/mutation.h"

typedef enum {
    RTS_FATE_OPEN,
    RTS_FATE_UNBUILT,
    RTS_FATE_UNREACHED, /* known only in schemata */
    RTS_FATE_SURVIVED,
    RTS_FATE_KILLED,
    RTS_FATES,
} RtsFate;

typedef struct {
    const RtsMutation *mutation;
    char *diff;
    RtsFate fate;
    RtsVersion *version; /* once it is built; from schemata it has no program, but perhaps `changes` */
    RtsProgram *changes; /* see rts_program_apply */

    /* While it is meant for schemata. The numbers are those of its batch. */
    const GArray *copies; /* RtsCopy */
    guint number;
    guint gate_mark;
    guint comparison_mark; /* the first of four: less, equal, greater, unordered */
    guint infecting;       /* a bit for each of those under which it differs; 0 if it differs whenever it is reached */
} RtsMutant;

/* Drops what schemata have found, so that it gets a build of its own. */
void rts_mutant_reopen(RtsMutant *mutant);

/* Frees what was measured of it, but for its fate. */
void rts_mutant_clear(RtsMutant *mutant);

/* Writes a diff for the worker to build, and returns its path. */
char *rts_patch_put(const char *scratch, const char *diff, guint worker, GError **error);

/* Whether all went well, or a version merely does not build. `cause` may be NULL. */
gboolean rts_forgive_build(const GError *cause, GError **error);
