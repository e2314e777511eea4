/*
 * The text of schemata. Each mutant is a clone of its whole function, so it is compiled as it would be in a build of
 * its own, with the same grouping of operators and the same frame on the stack. The function's name goes to a stub,
 * which jumps to the chosen mutant's clone, or else to one without a change. With no mutant chosen, it jumps to a clone
 * that marks what a test reaches and infects. Every loop of the unit counts its steps, and the stub looks at the depth
 * of the stack.
 *
 * Where the profile says that no test comes to a mutant's place in some copy of its function, that copy gets no clone
 * of it. There the stub jumps to the clone that marks, so a run that comes there after all gives itself away.
 */
#pragma once

#include "harness/mutants/atlas.h"
#include "harness/mutants/mutant.h"

/* Some mutants of one function, with consecutive numbers, in one of its copies. */
typedef struct {
    const RtsCopy *copy;
    RtsMutant *const *mutants;
    guint count;
    const RtsProfile *profile; /* or NULL, to clone them all */
    gboolean is_for_check;     /* then each mutant is cloned in one copy */
} RtsSchema;

/* Whether its mutant with this index gets a clone. */
gboolean rts_schema_clones(const RtsSchema *schema, guint index);

/* Whether the function does the same under another name. */
gboolean rts_copy_can_be_cloned(const RtsCopy *copy);

/* The bits of RtsMutant.infecting, or 0 if the operands cannot be looked at apart in this copy. */
guint rts_copy_infecting(const RtsCopy *copy, const RtsMutation *mutation);

/* The unit with these RtsSchema, which are in the order of its text. `spare` is the file of runtime/control.c. */
GBytes *rts_clones_write(const RtsUnit *unit, const RtsLexemes *text, const GArray *schemas, const char *spare,
                         gboolean is_clang);

/*
 * The same for a compiler to check. A mutant's clone claims to come from the file rts-mN, with its number. The clones
 * without a change and with marks come from rts-oN and rts-pN, with the number of the schema's first mutant.
 */
GBytes *rts_clones_write_for_check(const RtsUnit *unit, const RtsLexemes *text, const GArray *schemas);
