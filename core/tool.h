/* Running the programs that rtslab relies on: the compiler, patch, git, gnuplot. */
#pragma once

#include <glib.h>

typedef struct {
    const char *const *argv; /* argv[0] is looked up in PATH */
    const char *folder;      /* NULL: ours */
    char **environment;      /* NULL: ours */
    int highest_success;     /* the highest exit status that is no failure; 1 for diff */
    double *seconds;         /* if given, the processor time that it took is added here */
    gint64 deadline;         /* by g_get_monotonic_time, when it fails and is ended with all it started; 0: none */
} RtsToolCall;

/*
 * Waits for the tool. Its standard output goes to *output, if given. A failure quotes the end of what it said.
 * What `sh` starts, such as a user's whole build, ends with the call, or with rtslab if that is killed.
 */
gboolean rts_tool_run(const RtsToolCall *call, char **output, GError **error);

#define RTS_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
