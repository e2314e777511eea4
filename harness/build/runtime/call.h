/* One call of a compiler, linker or archiver, as the wrapper's files share it. */
#pragma once

#include "harness/build/flags.h"
#include "harness/build/work.h"

enum { NOT_FOUND = 127 };

#define STANDARD_INPUT "-|/dev/stdin"
#define COMPILING (RTS_KIND(RTS_ARGUMENT_CODE) | RTS_KIND(RTS_ARGUMENT_HARMLESS))
#define PREPROCESSING (COMPILING | RTS_KIND(RTS_ARGUMENT_PREPROCESSOR))
#define LINKING (RTS_KIND(RTS_ARGUMENT_INPUT) | RTS_KIND(RTS_ARGUMENT_LINKER) | RTS_KIND(RTS_ARGUMENT_CODE))

typedef struct {
    char *work, *parent;
    char *directory; /* where the call was made */
    char *tool;      /* the real compiler or linker */
    GStrv words;     /* as they were given, with the subject's cflags */
    GArray *arguments;
    const char *stage;    /* -c or -S */
    gboolean reads_input; /* a source is on standard input */
    gboolean is_silent;   /* warnings are off */
    gboolean is_final;    /* a part has failed that the call as given would not */
    int status;           /* of the last command */
    GString *messages;    /* of all commands, on standard error */
    GString *printed;     /* and on standard output; NULL if that is passed on as it comes */
    GStrv uses;           /* of the last command; NULL if the build is not watched */
    /* For the step as a whole: */
    GHashTable *used;   /* from the path of each of the build's own files to its weightiest RtsUse */
    GHashTable *before; /* from those that an editor's arguments name to their states when it started */
    GStrvBuilder *logged;
    RtsHash said; /* what the step had in its log, if it is being repeated */
} Call;

/* The real tool with the call's arguments of these kinds, and with all its words as they were given. */
GStrvBuilder *call_start_command(const Call *call, guint kinds);
GStrvBuilder *call_given_command(const Call *call);

/* The output that the call names, or else `otherwise`. */
const char *call_output(const Call *call, const char *otherwise);

/* The path of a file in the log that is this process's alone. */
char *call_temporary_path(const Call *call, guint number, const char *extension);

/* Without an entry, the file is only taken over from the parent's log. */
gboolean call_add_to_log(const Call *call, RtsHash hash, const char *extension, GVariant *entry);

/* Asks rtslab what we and our commands have done to files since we last asked. */
void call_take_uses(Call *call);

gboolean call_run(Call *call, GStrvBuilder *command);

/* One source of a call. */
typedef struct {
    const char *path, *language;
    const char *object;  /* where its code goes */
    const char *product; /* the call's own output, for which dependency files are named */
    /* Of a C source: */
    char *name;
    GBytes *text;
    GHashTable *included;
    RtsHash flags;
    double seconds;
} Source;

void source_clear(Source *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

char *with_extension(const char *path, const char *extension);
gboolean compile_c(Call *call, Source *source);
gboolean compile_foreign(Call *call, const Source *source);

typedef enum { AS_GIVEN, PRECOMPILE, IN_PARTS } Treatment;

/* For a call of a compiler. */
Treatment treatment_of(const Call *call);
void run_compiler(Call *call);

/* Runs the command, which links these words. A link that is not logged makes data, which is safe. */
gboolean link_with(Call *call, GStrvBuilder *command, char *const *words);
