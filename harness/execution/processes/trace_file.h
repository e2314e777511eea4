/* A worker's trace (trace.h). It may be large and sparse, so nothing here touches the whole. */
#pragma once

#include <glib.h>

typedef struct {
    char *path; /* for tests to open */
    guint8 *bytes;
    gsize size;
    int file;
    GBytes *start_up; /* how the trace begins when a server is ready, or NULL */
} RtsTraceFile;

RtsTraceFile *rts_trace_file_new(gsize size, GError **error);
void rts_trace_file_free(RtsTraceFile *trace);

void rts_trace_file_clear(RtsTraceFile *trace);

/* A server runs its libraries' constructors once, but what they cover belongs to every test. Keeping it clears the
 * trace. */
void rts_trace_file_keep_start_up(RtsTraceFile *trace);
void rts_trace_file_put_start_up(RtsTraceFile *trace);
