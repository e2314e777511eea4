/* With -DVERSION, goes round as its argument says: for ever, or for long with little to tell the rounds apart. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROUNDS = 3000000 };

static long variable;

/* Most of the time, no register holds the count. */
static void count_in(volatile long *place)
{
    while (++*place < ROUNDS / 100)
        for (volatile int i = 0; i < 100; i++)
            continue;
}

int main(int argc, char **argv)
{
#ifdef VERSION
    const char *how = argv[1];
    char byte;
    if (strcmp(how, "spin") == 0)
        for (;;)
            continue;
    if (strcmp(how, "input") == 0)
        while (getchar() != '!')
            continue;
    if (strcmp(how, "cycle") == 0)
        for (int i = 0; i != 11; i = (i + 2) % 10)
            free(malloc(100));
    if (strcmp(how, "variable") == 0)
        count_in(&variable);
    if (strcmp(how, "heap") == 0)
        count_in(calloc(1, sizeof(long)));
    if (strcmp(how, "mapping") == 0)
        count_in(mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (strcmp(how, "vector") == 0)
        for (register double sum = 0; sum < 10 * ROUNDS; sum += 1)
            continue;
    if (strcmp(how, "file") == 0 || strcmp(how, "stream") == 0)
        for (int file = *how == 'f' ? fileno(fopen("zeros", "r")) : 0; read(file, &byte, 1) == 1;)
            for (volatile int i = 0; i < 100; i++)
                continue;
#endif
    return 0;
}
