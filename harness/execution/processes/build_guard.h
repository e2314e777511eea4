/*
 * Keeping a build's folder as the build left it. Its programs and scripts know its absolute path, so unlike the inputs
 * it cannot be copied for each worker: tests share it, and what they write there is undone from a spare copy.
 */
#pragma once

#include <glib.h>

typedef struct RtsBuildGuard RtsBuildGuard;

RtsBuildGuard *rts_build_guard_new(const char *folder, GError **error);
void rts_build_guard_free(RtsBuildGuard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsBuildGuard, rts_build_guard_free)

/* Whether nothing was written, not even a file that is gone again. Threads may ask at once. */
gboolean rts_build_guard_is_intact(const RtsBuildGuard *guard);

/* No test may be running on the build. */
gboolean rts_build_guard_restore(RtsBuildGuard *guard, GError **error);
