/* Lines of code: those of a C file that hold more than blanks and comments. */
#pragma once

#include "core/hash.h"

/* An RtsHash for each line of code, which its blanks and comments do not affect. A missing file has none. */
GArray *rts_code_lines(const char *folder, const char *path);

/* The lines that a shortest edit removes or those that it adds, whichever are more. */
guint rts_code_lines_changed(const GArray *before, const GArray *after);
