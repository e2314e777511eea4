/* One line for sh that runs just some tests, from the top of the project's build folder, and fails if one fails. */
#pragma once

#include "harness/subject/subject.h"

/*
 * `reruns` holds RtsRerun (core/record.h). With a runner, each `test` is a name that it knows; with none or with make,
 * it is shell text from rts_pool_rerun. `inputs` and `program` are those of the subject, or NULL.
 */
char *rts_command_line(RtsRunnerKind runner, const GPtrArray *reruns, const char *inputs, const char *program);

/* How to run one test of the pool without rtslab. */
RtsRerun *rts_pool_rerun(const RtsPool *pool, guint index, RtsRunnerKind runner);
