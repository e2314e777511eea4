/* A subject made of a program in tests/data/execution, with a runner for it. */
#pragma once

#include "harness/execution/runner.h"
#include "tests/support/support.h"

typedef struct {
    const char *source; /* compiled into `program`, without and with -DVERSION; */
    const char *script; /* or a command that does so, given $DATA and $FLAGS */
    const char *pool;
    RtsPool *listed;      /* in place of that; the rig takes it */
    const char *settings; /* lines for subject.conf, or NULL */
    const char *mode;     /* or NULL */
    const char *prepare;  /* a command to run in the inputs, which hold the file `words`, or NULL */
} RigPlan;

typedef struct {
    RtsScratch *folder;
    RtsSubject *subject;
    RtsBuild base, version;
    RtsRunner *runner;
    const RtsBaseline *baseline;
} Rig;

/* Runs the base, on two workers. */
Rig *rig_new(const RigPlan *plan);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* `expected` lists test numbers as users see them, such as "1 3". */
void assert_tests(const RtsTestSet *tests, const char *expected);
void assert_reveals(const Rig *rig, const RtsBuild *build, const char *expected);

/* The caller frees the result. */
char *repeat_lines(const char *lines, guint times);
