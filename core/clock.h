/* Costs are processor time, which a busy machine changes little. Each clock counts seconds from its own start. */
#pragma once

#include <sys/resource.h>
#include <time.h>

static inline double rts_usage_seconds(const struct rusage *usage)
{
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e6;
}

static inline double rts_thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Of all threads, and of the child processes that have been waited for. */
static inline double rts_process_seconds(void)
{
    struct rusage own, children;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    return rts_usage_seconds(&own) + rts_usage_seconds(&children);
}
