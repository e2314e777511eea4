/* A preprocessed translation unit as a row of tokens. The front end counts in tokens, not in bytes. */
#pragma once

#include "harness/build/build.h"
#include "harness/frontend/parse.h"

typedef enum {
    RTS_TOKEN_PLAIN,
    RTS_TOKEN_NAME, /* refers to a variable, function, type name or constant */
    RTS_TOKEN_TAG,
    RTS_TOKEN_IGNORED, /* its meaning is accounted for elsewhere */
} RtsTokenRole;

typedef struct {
    RtsHash word; /* of its spelling */
    RtsHash hash; /* the word, and what the spelling does not show, such as a layout */
    guint offset, length;
    guint partner; /* of an opening bracket, the closing one; else the token itself */
    guint line;
    guint file;
    guint8 role;
    guint8 probed; /* names a variable in an access that is probed, or that never happens */
    guint8 unread; /* opens the body of a struct, union or enum that has no entity yet */
    guint8 recurs; /* its word comes again later in the same function */
    guint8 aside;  /* belongs to a node of its own, not to the expression around it */
} RtsToken;

/* From first to just before end. */
typedef struct {
    guint first, end;
} RtsSpan;

typedef struct {
    guint token; /* the one that follows */
    char *text;  /* after the word `pragma` */
} RtsPragma;

typedef struct {
    char *name;
    gboolean system;
} RtsSourceFile;

typedef struct {
    RtsParse *parse;
    const char *text;
    RtsToken *at; /* `count` tokens, then an empty one */
    guint count;
    GArray *files;               /* RtsSourceFile */
    GArray *pragmas;             /* RtsPragma; those that can change behaviour */
    GArray *errors;              /* guint: the tokens at which libclang saw an error */
    GHashTable *layouts;         /* a cache of hashes, by libclang's pointer to a type or a member */
    gboolean misreads_constants; /* libclang may give a constant another value, or a struct another layout, than the
                                    compiler does */
} RtsTokens;

/* `standard` is the -std flag, unless the unit has its own. The unit must outlive the tokens. */
RtsTokens *rts_tokens_read(const RtsUnit *unit, const char *standard, GError **error);
void rts_tokens_free(RtsTokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsTokens, rts_tokens_free)

gboolean rts_token_is(const RtsTokens *tokens, guint token, const char *spelling);
gboolean rts_token_is_one_of(const RtsTokens *tokens, guint token, const char *const *spellings);
const RtsSourceFile *rts_token_file(const RtsTokens *tokens, guint token);

/* The spelling, with a space between tokens. The caller frees it. */
char *rts_span_text(const RtsTokens *tokens, RtsSpan span);
char *rts_token_text(const RtsTokens *tokens, guint token);

RtsSpan rts_cursor_span(const RtsTokens *tokens, CXCursor cursor);

/* The token at the cursor's location: for a declaration, its name. */
guint rts_cursor_token(const RtsTokens *tokens, CXCursor cursor);

/* Whether that token is the name of what the cursor declares. A struct or a parameter may have none. */
gboolean rts_cursor_has_name(const RtsTokens *tokens, CXCursor cursor);

/* The first such token of the span outside brackets, or the span's end. */
guint rts_span_find(const RtsTokens *tokens, RtsSpan span, const char *spelling);

gboolean rts_span_has(const RtsTokens *tokens, RtsSpan span, const char *const *spellings);
gboolean rts_span_has_error(const RtsTokens *tokens, RtsSpan span);

/* Whether the span defines a tag or an enum constant that got no entity for later uses to find, as in an expression. */
gboolean rts_span_hides_definition(const RtsTokens *tokens, RtsSpan span);

/* Folds in the words of the span, but for system headers and the line numbers in assertions. */
RtsHash rts_span_spelling(const RtsTokens *tokens, RtsSpan span, RtsHash hash);

#define RTS_ASSEMBLY_WORDS "asm", "__asm", "__asm__"
#define RTS_ATTRIBUTE_WORDS "__attribute__", "__attribute"
