/* The mutation operators: what each kind of expression or statement may become. */
#pragma once

#include <clang-c/Index.h>
#include <glib.h>

/* A function that is being searched. */
typedef struct {
    CXFile file;
    const char *text; /* of the file */
    gsize size;
    const char *path;
    const char *function;
    GPtrArray *mutations; /* RtsMutation */
} RtsMutationSearch;

void rts_operators_apply(RtsMutationSearch *search, CXCursor function);
