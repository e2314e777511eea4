/* What the readers of one function's body share. */
#pragma once

#include "harness/frontend/edits.h"
#include "harness/frontend/names.h"

typedef struct {
    RtsTokens *tokens;
    RtsNames *names;
    RtsUnitModel *model;
    RtsEdits *edits; /* or NULL */
    RtsDraft *draft;
    RtsGraph *graph; /* the draft's */
} RtsBody;
