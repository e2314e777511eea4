/* The definitions and uses in a function's nodes, with the probes that pair them at run time. */
#pragma once

#include "harness/frontend/body.h"
#include "harness/frontend/syntax.h"

/* For the graph's last node, which runs this expression, declaration or return. `used`: its value is. */
void rts_accesses_read(const RtsBody *body, const RtsSyntax *syntax, gboolean used);

/* For the entry: the parameters, whose tokens are given, are defined by the call. */
void rts_accesses_enter(const RtsBody *body, RtsSpan braces, const GArray *parameters);

/* Removes each `register`, which forbids taking an address, once the function's declarations have been read. */
void rts_accesses_drop_register(const RtsBody *body, RtsSpan whole);
