/* The program that a subject's own build finds as cc, gcc or clang. See wrapper_log.h. */
#pragma once

#include "harness/build/flags.h"
#include "harness/build/wrapper_log.h"

typedef struct {
    const char *compiler; /* the real one */
    const char *work;
    const char *base;
    const char *runtime; /* or NULL */
    char *root;          /* the sources */
    char *directory;     /* where the call was made */
    GArray *arguments;
} Call;

/* Runs the command, and returns its exit status. Its standard error goes to *complaints, if given. */
int run_command(GStrvBuilder *command, char **complaints);

/* The path within the sources, or else the whole of it with the work folder masked. */
char *portable_path(const Call *call, const char *path);

/* These return the compiler's exit status. */

/* Makes the object. `product` is the call's own output, which dependency files are named for. */
int compile_c(const Call *call, const char *source, const char *object, const char *product);
int compile_foreign(const Call *call, const char *source, const char *language, const char *object);

/* Links, with each source among the call's arguments replaced by its object. */
int link_objects(const Call *call, const char *output);

#define COMPILING (RTS_KIND(RTS_ARGUMENT_CODE) | RTS_KIND(RTS_ARGUMENT_HARMLESS))
#define PREPROCESSING (COMPILING | RTS_KIND(RTS_ARGUMENT_PREPROCESSOR))

/* Objects that are the same in every folder, and hold machine code. */
#define PLAIN_OBJECT_FLAGS "-g0", "-fno-lto"
