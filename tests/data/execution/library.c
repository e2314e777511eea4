/* A shared library with a stand-in for probes: mark(N) sets byte N of the trace, if there is one. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/execution/trace.h"

static char *trace;

void mark(int place)
{
    if (trace != NULL)
        trace[place] = 1;
}

__attribute__((constructor)) static void start(void)
{
    if (getenv(RTS_TRACE_VARIABLE) == NULL)
        return;
    const int file = open(getenv(RTS_TRACE_VARIABLE), O_RDWR);
    trace = mmap((void *)RTS_TRACE_ADDRESS, 64, PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
    close(file);
    mark(0);
}

int answer(int question)
{
#ifdef VERSION
    return question == 2 ? 0 : question;
#else
    return question;
#endif
}
