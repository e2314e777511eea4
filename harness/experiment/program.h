/* A user's program as a technique or an ordering. docs/own-techniques.md says what it is given and what it prints. */
#pragma once

#include "core/files.h"
#include "harness/experiment/answer.h"

/* The folder that programs are given. `sets` holds RtsSuiteSet. */
RtsScratch *rts_program_input_new(const RtsRecord *record, const GPtrArray *sets, GError **error);

RtsAnswer *rts_program_ask(const char *program, guint time_limit, const char *input, const RtsRecord *record,
                           const GPtrArray *sets, GError **error);
