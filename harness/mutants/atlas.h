/*
 * Where a mutation, which is found in a source as it was written, lies in the units that the preprocessor made of that.
 * A function of a header, or of a source that others include, has a copy in each such unit.
 */
#pragma once

#include "core/program.h"
#include "harness/mutants/lexer.h"
#include "harness/mutants/mutation.h"

/* A function's definition in one unit. Its members count lexemes. */
typedef struct {
    guint unit;
    const RtsFunction *function; /* of the base */
    const RtsLexemes *text, *source;
    guint header, name, open; /* in the unit: where it starts, its name, and its opening brace */
    guint source_open;        /* that brace in the source */
    guint *places;            /* for each lexeme of the source's body: where it starts in the unit, or RTS_NONE */
    guint8 *is_left_out;      /* and whether #if leaves it out */
} RtsCopy;

/* In lexemes. */
static inline guint rts_copy_size(const RtsCopy *copy)
{
    return copy->text->at[copy->open].partner + 1 - copy->header;
}

typedef struct RtsAtlas RtsAtlas;

RtsAtlas *rts_atlas_new(const RtsBuilder *builder, const RtsProgram *base);
void rts_atlas_free(RtsAtlas *atlas);

/* The text of a unit of the base. */
const RtsLexemes *rts_atlas_unit(RtsAtlas *atlas, guint unit);

/*
 * The RtsCopy of the mutation's function, which the atlas owns, and which are the same for all its mutations. NULL
 * unless the mutation and its gate are certain to lie at one place in each that holds it, and some does.
 */
const GArray *rts_atlas_find(RtsAtlas *atlas, const RtsMutation *mutation);

/* FALSE if #if leaves the mutated code out of this copy, which the mutation then does not change. */
gboolean rts_copy_holds(const RtsCopy *copy, const RtsMutation *mutation);

/* The first of these RtsCopy that does, or NULL. */
const RtsCopy *rts_copies_first_holder(const GArray *copies, const RtsMutation *mutation);

/* The unit's first lexeme for what stands in the source from this offset on, or RTS_NONE. */
guint rts_copy_place(const RtsCopy *copy, guint offset);

/* A mutation in a unit: the lexemes from `first` to before `end` go, or are kept, between two texts. */
typedef struct {
    guint first, end;
    gboolean keeps;
    const char *before, *after;
    gsize before_length;
} RtsSplice;

RtsSplice rts_copy_splice(const RtsCopy *copy, const RtsMutation *mutation);
