/* What a C compiler's arguments mean. */
#pragma once

#include <glib.h>

/* Flags that keep the time of a build out of its text. */
#define RTS_TIMELESS_FLAGS                                                                   \
    "-Wno-builtin-macro-redefined", "-D__DATE__=\"Jan  1 2000\"", "-D__TIME__=\"00:00:00\"", \
        "-D__TIMESTAMP__=\"Sat Jan  1 00:00:00 2000\""

typedef enum {
    RTS_ARGUMENT_INPUT,        /* a file */
    RTS_ARGUMENT_OUTPUT,       /* -o */
    RTS_ARGUMENT_LANGUAGE,     /* -x */
    RTS_ARGUMENT_STAGE,        /* -c, -S */
    RTS_ARGUMENT_NO_CODE,      /* -E, -M, --version: nothing is compiled */
    RTS_ARGUMENT_DEPENDENCIES, /* -MD, -MF */
    RTS_ARGUMENT_PREPROCESSOR, /* -D, -I: all their effect is in the preprocessed text */
    RTS_ARGUMENT_HARMLESS,     /* warnings, reports and debugging information */
    RTS_ARGUMENT_LINKER,       /* -l, -Wl, and -flto, which we keep from compilations */
    RTS_ARGUMENT_CODE,         /* any other flag: it may change what the program does */
} RtsArgumentKind;

typedef struct {
    RtsArgumentKind kind;
    char *word;  /* a long option, such as --output, has its short form here */
    char *value; /* the next word, if it belongs to this one, or NULL */
} RtsArgument;

#define RTS_ARGUMENT(arguments, index) (&g_array_index((arguments), RtsArgument, (index)))

/* The words of a call in the folder, with those of each response file in place of its @name. */
GStrv rts_words_expand(char *const *words, const char *folder);

void rts_words_add(GStrvBuilder *command, const char *const *words);

/* The patterns are separated by `|`. */
gboolean rts_matches_any(const char *word, const char *patterns);

/* An array of RtsArgument. */
GArray *rts_arguments_parse(char *const *words);

/* The words of the arguments whose kinds are among the bits. */
#define RTS_KIND(kind) (1U << (kind))
GStrv rts_arguments_words(const GArray *arguments, guint kinds);
void rts_arguments_add(GStrvBuilder *command, const GArray *arguments, guint kinds);

/* The first argument that matches one of the patterns, or NULL. */
const RtsArgument *rts_arguments_find(const GArray *arguments, const char *patterns);

/* What follows a flag of two letters, such as -o, in its word or the next. */
const char *rts_argument_operand(const RtsArgument *argument);

/* RtsUnit's `dialect`, and its `search` for a compiler that ran in the folder. */
GStrv rts_arguments_dialect(const GArray *arguments);
GStrv rts_arguments_search(const GArray *arguments, const char *folder);
