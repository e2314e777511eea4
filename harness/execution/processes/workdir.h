/*
 * A worker's folder. It holds `inputs`, the working directory of its tests, and `program`, a link to the build that
 * they run. The kernel reports every write, so that only what a test changed is put back.
 */
#pragma once

#include "core/files.h"
#include "harness/execution/processes/runtime/protocol.h"
#include "harness/watch/dependencies.h"

#define RTS_WORKDIR_PROGRAM "program"

typedef struct RtsWorkdir RtsWorkdir;

/* A place for so many workers' folders: in memory, if the inputs are many and fit with ease and TMPDIR is not set. */
RtsScratch *rts_workdir_scratch_new(const char *inputs, guint jobs, GError **error);

/*
 * Makes the folder, with a copy of the inputs, which may be NULL. No link in the copy leads out of it: what such a link
 * leads to is copied, and added to the dependencies, if there are any.
 */
RtsWorkdir *rts_workdir_new(const char *folder, const char *inputs, RtsDependencies *dependencies, GError **error);

/* Removes the folder too. */
void rts_workdir_free(RtsWorkdir *workdir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsWorkdir, rts_workdir_free)

gboolean rts_workdir_link(RtsWorkdir *workdir, const char *build_folder, GError **error);

/* A descriptor that has something to read once the folder needs restoring; or -1, if only restoring can tell. */
int rts_workdir_writes(const RtsWorkdir *workdir);

/* Undoes what tests did to the folder. None may be running. A full disk is an error. was_written may be NULL. */
gboolean rts_workdir_restore(RtsWorkdir *workdir, gboolean *was_written, GError **error);
