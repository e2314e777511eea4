/* Reading one function's definition. */
#pragma once

#include "harness/frontend/edits.h"
#include "harness/frontend/names.h"

typedef struct {
    CXCursor cursor;
    CXCursor body;
    RtsSpan header;
    RtsSpan braces;
    guint name; /* its token */
    guint entity;
} RtsDefinition;

/* Adds the function to the model. A body that is not understood becomes one opaque node. edits may be NULL. */
void rts_function_read(RtsNames *names, RtsEdits *edits, const RtsDefinition *definition);
