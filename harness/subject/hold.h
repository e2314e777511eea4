/* Makefiles list no tests, they run them. So the build runs with those recipe lines held back and noted in a log. */
#pragma once

#include <glib.h>

/* Within the build's folder. It holds `log`, and `start` with the environment that the build began with. */
#define RTS_HELD_FOLDER ".rtslab-held"

/* The command for sh that runs the build so. The runner is "make" or "automake". */
char *rts_hold_tests(const char *runner, const char *build);
