#include "harness/execution/processes/trace_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/error.h"
#include "harness/execution/processes/supervisor.h"

RtsTraceFile *rts_trace_file_new(gsize size, GError **error)
{
    const int file = rts_memory_file_new(NULL, size, error);
    if (file < 0)
        return NULL;
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED) {
        rts_fail_errno(error, "cannot map a trace of %zu bytes", size);
        close(file);
        return NULL;
    }
    const RtsTraceFile trace = {g_strdup_printf("/proc/%d/fd/%d", getpid(), file), bytes, size, file, NULL};
    return g_memdup2(&trace, sizeof trace);
}

void rts_trace_file_free(RtsTraceFile *trace)
{
    g_bytes_unref(trace->start_up);
    munmap(trace->bytes, trace->size);
    close(trace->file);
    g_free(trace->path);
    g_free(trace);
}

void rts_trace_file_clear(RtsTraceFile *trace)
{
    if (fallocate(trace->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)trace->size) != 0)
        memset(trace->bytes, 0, trace->size);
}

void rts_trace_file_keep_start_up(RtsTraceFile *trace)
{
    off_t end = 0;
    for (off_t start; (start = lseek(trace->file, end, SEEK_DATA)) >= 0;)
        end = lseek(trace->file, start, SEEK_HOLE);
    while (end > 0 && trace->bytes[end - 1] == 0)
        end--;
    g_bytes_unref(trace->start_up);
    trace->start_up = end > 0 ? g_bytes_new(trace->bytes, (gsize)end) : NULL;
    rts_trace_file_clear(trace);
}

void rts_trace_file_put_start_up(RtsTraceFile *trace)
{
    if (trace->start_up != NULL)
        memcpy(trace->bytes, g_bytes_get_data(trace->start_up, NULL), g_bytes_get_size(trace->start_up));
}
