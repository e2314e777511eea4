/*
 * The loader of a compiler that a build starts by a path of its own is made to load this library too: see watched.c.
 * It runs before anything else in that process, and hands the call to the wrapper.
 */
#include "harness/build/runtime/divert.h"

#include <alloca.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((constructor)) static void divert(int argc, char **argv, char **environment)
{
    const char **words = alloca(((size_t)argc + 3) * sizeof *words);
    words[0] = RTS_DIVERTED;
    words[1] = (const char *)getauxval(AT_EXECFN);
    for (int i = 1; i <= argc; i++)
        words[i + 1] = argv[i];
    syscall(SYS_execveat, open(RTS_DIVERT_WRAPPER, O_RDONLY | O_CLOEXEC), "", words, environment, AT_EMPTY_PATH);
}
