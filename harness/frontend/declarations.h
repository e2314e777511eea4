/* Turns declarations into entities, at file scope and in blocks alike. */
#pragma once

#include "harness/frontend/names.h"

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
