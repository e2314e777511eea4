/* The times of a version's files, which decide what make builds again. */
#pragma once

#include "harness/build/build.h"
#include "harness/build/sources.h"

/* Makes the changed files the newest, so that nothing generated from the base's passes for up to date. */
void rts_dates_renew(const char *folder, const GPtrArray *changes);

/*
 * The same for a tree that was built in. The changed files keep their order, since one may be generated from another.
 * Those that are no sources of the base, but that its build made, are dated back and taken off the changes.
 */
void rts_dates_renew_worked(const char *folder, GPtrArray *changes, const RtsSources *base_sources,
                            const RtsBuild *base);
