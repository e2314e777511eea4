/* Parsed units in files, so that a version costs only the parsing of what is new in it. */
#pragma once

#include "harness/probes/profiler.h"

/*
 * The program of a version. Each unit is taken from `parsed`, or else from `folder`, or else is parsed; either may be
 * NULL. The folder is left with just this version's units. The processor time that it took is added to *seconds.
 */
typedef struct {
    const RtsParsedBase *parsed;
    const char *folder;
    RtsJobs jobs;
} RtsParseCache;

RtsProgram *rts_parse_version(const RtsParseCache *cache, const RtsBuild *build, const RtsProgram *base,
                              double *seconds, GError **error);
