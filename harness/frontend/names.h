/*
 * Which entity a name means. Names are looked up by their tokens and C's scopes, not through libclang's tree, so that
 * none is missed in an attribute, an assembly string or code that did not parse.
 */
#pragma once

#include "harness/frontend/parsed_unit.h"
#include "harness/frontend/tokens.h"

typedef struct {
    RtsTokens *tokens;
    RtsParsedUnit *parsed;
    GHashTable *visible;   /* from a name to its innermost entity, plus 1 */
    GArray *hidden;        /* what the open blocks' declarations hide */
    GHashTable *locals;    /* from a name to the number, plus 1, of its last entry in `hidden` */
    GHashTable *statics;   /* how many static variables of each name the function has had */
    RtsHash function;      /* the symbol of the function being read, or 0 */
    RtsHash function_name; /* and its name, or 0 */
    guint body_start;      /* its first token */
    RtsHash setting;       /* of the flags and pragmas in force */
    guint last_constant;   /* the entity of the latest enum constant */
    guint rows, row_end;   /* the function's rows of registrations so far, and the token after the last */
    gboolean has_unity_runner;
    GArray *named; /* guint: the entities named since they were last taken */
} RtsNames;

RtsNames *rts_names_new(RtsTokens *tokens, RtsParsedUnit *parsed, RtsHash flags);
void rts_names_free(RtsNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsNames, rts_names_free)

/* Closing a block, with what opening it returned, ends the names declared in it. */
guint rts_names_open_block(const RtsNames *names);
void rts_names_close_block(RtsNames *names, guint block);

/* The entity that a token names. An undeclared name gets an external one. */
guint rts_names_find(RtsNames *names, guint token);

/* The entity that a token declares, with the flags added: in a function a new one, else that of earlier declarations.
 */
guint rts_names_declare(RtsNames *names, guint token, gboolean is_tag, guint flags);

/* Folds the tokens into the hash, and notes the entities that they name. Those not probed escape. */
RtsHash rts_names_digest(RtsNames *names, RtsHash hash, RtsSpan span);

/* Notes each word in the text as a name. */
void rts_names_note_words(RtsNames *names, const char *text, gsize length);

/* Makes the noted entities needs of an entity, or mentions by a part of a draft, and forgets them. */
void rts_names_take_needs(RtsNames *names, guint entity);
void rts_names_take_mentions(RtsNames *names, RtsDraft *draft, RtsMentionKind kind, guint index);

/* Adds the hash and the noted entities to what the front end did not understand. */
void rts_names_add_unparsed(RtsNames *names, RtsHash hash);

/* Whether the C library, which this process has loaded too, defines the token's name, or a variable of that name. */
gboolean rts_library_defines(const RtsTokens *tokens, guint token, gboolean as_function);

typedef struct {
    guint name; /* its token */
    guint entity;
    RtsSpan initialiser; /* empty if there is none */
} RtsDeclarator;

/*
 * Reads the declaration, or a function's header, whose tokens are `span` without the closing `;`, and whose cursors
 * are given. Returns an RtsDeclarator for each variable, function and type name, in order.
 */
GArray *rts_declaration_read(RtsNames *names, RtsSpan span, const CXCursor *cursors, guint count);

/* Test frameworks: see cases.c. This comes before anything of the unit is read. */
void rts_cases_drop_lines(RtsNames *names);

/* Each notes what it registers, if anything. A statement, without its `;`, is inert if it goes on a row of such. */
gboolean rts_cases_take_statement(RtsNames *names, RtsSpan span);
void rts_cases_take_table(RtsNames *names, RtsSpan specifiers, const RtsDeclarator *table);
