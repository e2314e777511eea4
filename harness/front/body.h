/* What the readers of one function's body share. */
#pragma once

#include "harness/front/edits.h"
#include "harness/front/names.h"

typedef struct {
    RtsTokens *tokens;
    RtsNames *names;
    RtsModel *model;
    RtsEdits *edits; /* or NULL */
    RtsDraft *draft;
    RtsGraph *graph; /* the draft's */
} RtsBody;
