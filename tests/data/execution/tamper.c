/* Shows what earlier tests did to the memory map, then does as its argument says. It always needs a process. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static _Alignas(4096) char page[4096] = "variable";
static _Alignas(4096) const char constant[4096] = "constant";

static void *spoil(void *data)
{
    page[0] = '!';
    return data;
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    printf("%d %.8s %.8s %p ", getpid() > 0, page, constant, sbrk(100000));
    printf("%p %d\n", mmap(NULL, 1 << 20, PROT_READ, flags, -1, 0), !dlopen("libresolv.so.2", RTLD_NOW | RTLD_NOLOAD));
    pthread_t thread;
    if (strcmp(how, "thread") == 0 && pthread_create(&thread, NULL, spoil, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(how, "fork") == 0 && fork() > 0)
        wait(spoil(NULL));
    if (strcmp(how, "load") == 0)
        dlopen("libresolv.so.2", RTLD_NOW);
    if (strcmp(how, "exec") == 0)
        execl("/bin/echo", "echo", spoil("done"), NULL);
    if (strcmp(how, "cover") == 0)
        mmap(page, sizeof page, PROT_READ | PROT_WRITE, flags | MAP_FIXED, -1, 0);
    if (strcmp(how, "unmap") == 0)
        munmap((void *)constant, sizeof constant);
#ifdef PATCHES
    /* The whole of a mapping, so that the map looks as it did. */
    extern char _DYNAMIC[];
    char *relocated = (char *)((unsigned long)_DYNAMIC & -4096UL);
    printf("%d\n", relocated[0]);
    mprotect(relocated, 4096, PROT_READ | PROT_WRITE);
    relocated[0]++;
    mprotect(relocated, 4096, PROT_READ);
#endif
    return 0;
}
