/* The programs and shared libraries that a build command made, from the wrapper's log. */
#pragma once

#include "harness/build/method.h"

typedef struct {
    RtsHash id;
    char *source;
    RtsHash flags;
    GStrv dialect, search, code_flags;
    double seconds;
} RtsLoggedUnit;

typedef struct {
    char *output;
    RtsHash hash; /* of flags and foreign code */
    gboolean foreign;
    GPtrArray *units; /* RtsLoggedUnit, in the order of linking */
} RtsLoggedLink;

/* RtsLoggedLink in the order of their outputs, without those of configure's and CMake's tests. */
GPtrArray *rts_links_read(const RtsBuildJob *job, GError **error);
