/*
 * What the front end knows of one translation unit by itself. Hashes here cover tokens alone, and list the entities
 * that those tokens name; linking adds what the entities mean, in this unit and in others.
 */
#pragma once

#include "core/program.h"

/*
 * A unit may define a function again, as for a mutant, with this, a number and `_` before the name. Only libclang and
 * the draft's name see those. The draft belongs to the same entity, and linking gives it a key of its own.
 */
#define RTS_AGAIN "__rts_again"
enum { RTS_AGAIN_DIGITS = 8 };

typedef enum {
    RTS_ENTITY_UNLINKED = 1 << 0, /* other units cannot name it */
    RTS_ENTITY_FUNCTION = 1 << 1,
    RTS_ENTITY_AUTOMATIC = 1 << 2,
    RTS_ENTITY_DEFINED = 1 << 3,
    RTS_ENTITY_SYSTEM = 1 << 4,  /* a system header declares it, or libraries may know its name otherwise */
    RTS_ENTITY_STARTUP = 1 << 5, /* the loader or the linker reaches it without any use in the program */
    RTS_ENTITY_ESCAPES = 1 << 6, /* may be accessed without a probe, or through a pointer */
    RTS_ENTITY_PURE = 1 << 7,    /* declared to have no effect */
    RTS_ENTITY_EFFECT = 1 << 8,  /* its own body may change something outside it */
    RTS_ENTITY_CLEANUP = 1 << 9,
    RTS_ENTITY_GRAPH = 1 << 10,   /* a function that has a draft */
    RTS_ENTITY_RENAMED = 1 << 11, /* by an assembly label */
    RTS_ENTITY_TYPE = 1 << 12,    /* a tag or a type name */
    RTS_ENTITY_EXACT =
        1 << 13, /* has an initialiser or a body with no graph, in which any detail of a type may count */
    RTS_ENTITY_LOCAL = 1 << 14, /* declared in a block */
} RtsEntityFlags;

/* Something with a name: a variable, function, type or constant. A function's body is no part of it. */
typedef struct {
    RtsHash symbol; /* the same wherever the same thing is meant, in any unit and version */
    RtsHash name;   /* the same without its unit and function, which may be renamed */
    RtsHash own;    /* of what its declarations say */
    RtsHash type;
    guint flags;
    guint first_need; /* of the entities that its declarations name, or RTS_NONE */
    guint first_call; /* of the functions that its body calls, or RTS_NONE */
} RtsEntity;

/* An item in a list of entities. */
typedef struct {
    guint entity;
    guint next;
} RtsListItem;

typedef enum {
    RTS_MENTION_NODE,    /* the node's hash depends on the entity */
    RTS_MENTION_OUTLINE, /* the same, but not on the members of types: the node's hash has what it needs of those */
    RTS_MENTION_TERM,    /* the term's operation does */
    RTS_MENTION_PRIVATE, /* the term is RTS_TERM_PRIVATE unless the entity escapes */
} RtsMentionKind;

typedef struct {
    RtsMentionKind kind;
    guint index;
    guint entity;
} RtsMention;

/* A statement or an entry of a table that gives a case to a test framework. */
typedef struct {
    char *name;
    guint entity;
} RtsRegistration;

/* A function before linking. */
typedef struct {
    char *name;
    char *file;
    guint line;
    guint entity;
    RtsHash text;
    RtsGraph *graph;
    GArray *mentions; /* RtsMention */
} RtsDraft;

typedef struct {
    char *name;
    RtsHash tokens;
    GArray *entities;        /* RtsEntity */
    GArray *items;           /* RtsListItem */
    GArray *defined;         /* guint: the functions and lasting variables that it defines at file scope, in order */
    guint unparsed;          /* an entity that stands for all that was not understood */
    gboolean looks_up_names; /* uses dlsym, and so may reach any external definition */
    gboolean defines_main;
    gboolean ordinary;        /* all its flags, pragmas and attributes are known to leave C's arithmetic as it is */
    gboolean sets_float_mode; /* may change how the whole process rounds, or observe its exceptions */
    GArray *registrations;    /* RtsRegistration */
    RtsHash whole_run;        /* of the line numbers that a test framework is given */
    GPtrArray *drafts;        /* RtsDraft */
    guint edge_count, access_count, term_count; /* of the drafts so far */
} RtsParsedUnit;

#define RTS_ENTITY(parsed, index) (&g_array_index((parsed)->entities, RtsEntity, (index)))
#define RTS_LIST_ITEM(parsed, index) (&g_array_index((parsed)->items, RtsListItem, (index)))

RtsParsedUnit *rts_parsed_unit_new(const char *name);
void rts_parsed_unit_free(RtsParsedUnit *parsed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsParsedUnit, rts_parsed_unit_free)

guint rts_unit_add_entity(RtsParsedUnit *parsed, RtsHash symbol, guint flags);

/* Puts the entity at the head of a list, such as another's first_need. */
void rts_unit_prepend(RtsParsedUnit *parsed, guint *list, guint entity);

RtsDraft *rts_draft_new(const char *name, const char *file, guint line, guint entity);
void rts_draft_free(RtsDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsDraft, rts_draft_free)

void rts_unit_add_draft(RtsParsedUnit *parsed, RtsDraft *draft);
