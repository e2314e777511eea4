/* C text as a row of lexemes, quickly and without libclang. It may be a source, or what the preprocessor made of one.
 */
#pragma once

#include <glib.h>

typedef struct {
    guint offset, length;
    guint line;
    guint file;    /* by the line markers */
    guint partner; /* of an opening bracket, the closing one; else the lexeme itself */
    guint stretch; /* counts the directives before it, other than line markers and pragmas on warnings */
} RtsLexeme;

typedef struct {
    GBytes *bytes;
    const char *text;
    RtsLexeme *at; /* `count` of them, and then an empty one at the end of the text */
    guint count;
    GPtrArray *files; /* their names; the first is "" */
} RtsLexemes;

RtsLexemes *rts_lexemes_new(GBytes *text);
void rts_lexemes_free(RtsLexemes *lexemes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsLexemes, rts_lexemes_free)

/* `spellings` has a blank between each two. */
gboolean rts_lexeme_is(const RtsLexemes *lexemes, guint index, const char *spellings);
gboolean rts_lexeme_is_name(const RtsLexemes *lexemes, guint index);
guint64 rts_lexeme_hash(const RtsLexemes *lexemes, guint index);

/* The first that starts at the offset or later. */
guint rts_lexeme_at(const RtsLexemes *lexemes, guint offset);
