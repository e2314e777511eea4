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
