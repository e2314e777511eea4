/* What the stages of linking share: binding.c, inheritance.c, meanings.c, and link.c, which makes the program. */
#pragma once

#include "harness/frontend/frontend.h"

/* An entity of one unit. */
typedef struct {
    const RtsEntity *entity;
    guint unit;
    RtsHash key;         /* of a function with a graph */
    GArray *definitions; /* guint: the vertices that an external name can be bound to; or NULL */
    RtsHash binding;     /* of which one each file takes; 0 if there is one for all */
    gboolean unbound;    /* some file has none of ours */
    gboolean has_effect;
} RtsVertex;

/* Number 2v is the outline of vertex v, and 2v + 1 is all of it. */
typedef struct {
    guint order, lowest; /* 0 until visited */
    gboolean finished;
    RtsHash hash;
} RtsMeaning;

/* What all units say of an external name that one of them defines. */
typedef struct {
    guint flags;
    GArray *definitions; /* guint: vertices */
} RtsExternal;

/* A program or library. */
typedef struct {
    const RtsBuiltFile *file;
    guint *ranks; /* for each unit: its position in the link, from 1, or 0 */
    gboolean is_executable;
} RtsBinary;

typedef struct {
    const RtsParsedUnit *parsed;
    guint first_vertex;
    RtsHash identity;            /* the hash of its name, or of the one that it had in the base */
    GPtrArray *binaries;         /* that hold it */
    RtsHash paths;               /* of those */
    gboolean in_library, is_new; /* the latter: only new executables hold it */
} RtsLinkedUnit;

typedef struct {
    const RtsProgram *base; /* or NULL */
    RtsLinkedUnit *units;
    RtsVertex *vertices;
    RtsMeaning *meanings;
    guint unit_count, vertex_count;
    GHashTable *externals; /* by symbol */
    GPtrArray *binaries;
    gboolean has_foreign, sets_float_mode; /* anywhere in the build */
    GArray *stack;
    guint visits;
} RtsLinker;

/* `base` must have been set. */
void rts_linker_init(RtsLinker *linker, const RtsBuild *build, const RtsParsedUnit *const *units);
void rts_linker_clear(RtsLinker *linker);

/* Gives each function its key and each unit its identity. */
void rts_linker_inherit(const RtsLinker *linker);

/* Then finds the definitions of each external name, and the functions that have effects. */
void rts_linker_bind(const RtsLinker *linker);

RtsVertex *rts_vertex_of(const RtsLinker *linker, guint unit, guint entity);

/* NULL unless the name is external, and some unit defines it. */
RtsExternal *rts_external_of(const RtsLinker *linker, const RtsVertex *vertex);

/* The vertices in one of a vertex's lists, and the definitions of its name. */
GArray *rts_vertex_neighbours(const RtsLinker *linker, const RtsVertex *vertex, guint first_item);

/* Whether every access to the variable names it, in code that has a graph. */
gboolean rts_vertex_is_private(const RtsLinker *linker, const RtsVertex *vertex);

/* Whether the file may use external names in ways that its units do not show. */
gboolean rts_file_is_foreign(const RtsLinker *linker, const RtsBuiltFile *file);

/* Whether safe-fine's rules hold for the unit's code. */
gboolean rts_unit_is_provable(const RtsLinker *linker, guint unit);

RtsHash rts_meaning_find(RtsLinker *linker, const RtsVertex *vertex, gboolean in_full);
