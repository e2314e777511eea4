/*
 * A folder of sources that someone works in. Version control's files, CMake's build folders and the subject's own
 * folder, if it lies within, are no part of it.
 */
#pragma once

#include "core/hash.h"

enum { RTS_LONG_AGO = 2 }; /* seconds since 1970; make gives 0 and 1 meanings of its own */

gboolean rts_working_tree_hash(const char *tree, const char *subject, RtsHash *hash, GError **error);

/*
 * Copies it so that no earlier build shows: compiled files are dated back, to be made again if there is a rule for
 * them. Given a folder with the base, compiled files and those that git ignores are left out unless the base has them.
 */
gboolean rts_working_tree_copy(const char *tree, const char *subject, const char *base, const char *to, GError **error);

/* Whether it is an object, a program or a library. */
gboolean rts_file_is_compiled(const char *path);
