/* What a link made a program or library of, judged from the files that the linker was seen to read. */
#pragma once

#include "harness/build/elf.h"

typedef struct {
    const char *work, *directory;
    const char *output;
    char *const *words;  /* the arguments that bear on linking */
    char *const *uses;   /* see RtsUse; NULL if the link could not be watched */
    const GArray *units; /* the ids (RtsHash) of units that are in it without a seal, or NULL */
} RtsLinkCall;

/*
 * The output's portable path and its identity. A hash of the flags, of all input but units, and of what the loader is
 * to do. Whether there is foreign code; whether names are redirected; and whether two inputs could give a name its
 * meaning. The layout, which is the units' ids and the hashes of other objects, in order. The units that were linked
 * in. The symbols that no library of the link defines.
 */
#define RTS_LINK_TYPE "(ayttbbbatataay)"
#define RTS_LINK_FORMAT "(^ayttbbb@at@at^aay)"
enum { RTS_LINK_OUTPUT, RTS_LINK_IDENTITY, RTS_LINK_LAYOUT = 6, RTS_LINK_UNITS };

/* A floating RTS_LINK_TYPE, or NULL if the output is no program or library whose units can be told. */
GVariant *rts_link_examine(const RtsLinkCall *call);

/* The same for a link's output and its copies, also when they are stripped. */
RtsHash rts_link_identity(const RtsElf *output, const char *work);
