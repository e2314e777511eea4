/* Any C project as a subject. */
#pragma once

#include "harness/build/build.h"

/* All but the source may be NULL. */
typedef struct {
    const char *source;
    const char *build; /* NULL: found from the project's files */
    const char *program;
    const char *cflags;
    const char *base; /* a revision; the sources then stay in their repository */
    const char *revisions;
    const char *inputs;
    const char *each; /* the test to make of each input, whose name replaces {} */
    const char *pool; /* a file to take as it is */
    const char *list_tests;
    const char *commits; /* a range, in place of base and revisions */
    guint jobs;
} RtsProject;

/* Makes the subject, builds it once, and prints what it chose. */
gboolean rts_project_import(const RtsProject *project, const char *destination, GError **error);
