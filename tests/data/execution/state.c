/* Prints all the state that one test could hand to the next, then spoils it. */
#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

static int counter = 5, starts;
static char table[3 << 20];
static _Thread_local int local;

__attribute__((constructor)) static void start(void)
{
    starts++;
}

static void leave(void)
{
    puts("left");
}

static void handle(int number)
{
    (void)number;
}

static int use_stack(int depth)
{
    volatile char page[4096];
    const int found = depth > 0 ? use_stack(depth - 1) : page[100];
    page[100] = 1;
    return found;
}

static void use_heap(size_t size)
{
    char *block = realloc(malloc(size / 2 + 1), size + 64);
    printf("%p %d\n", (void *)block, block[size / 2 + 40]);
    memset(block, 1, size + 64);
}

int main(int argc, char **argv, char **environment)
{
    printf("%d %d %d %d %d %d\n", errno, counter++, starts, local++, rand(), fegetround());
    printf("%p %p %p %p %s\n", (void *)&argc, (void *)argv[argc - 1], (void *)environment, (void *)environ, argv[0]);
    printf("%s %s %s\n", getenv("TZ"), getenv("SPOILT") ? "spoilt" : "", (char *)getauxval(AT_PLATFORM));
    for (int option; (option = getopt(argc, argv, "ab")) != -1;)
        putchar(option);
    const int seed = atoi(strtok(argv[optind], ","));
    printf("%d %d\n", table[seed * 9973 % sizeof table]++, table[0]++);
    printf("%d\n", use_stack(8 + seed % 5 * 200));
    use_heap((size_t)seed % 7 * 30000);
    use_heap((size_t)seed % 11 * 9000);
    printf("%p\n", mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    printf("%d\n", signal(SIGINT, handle) == SIG_DFL && signal(SIGINT, SIG_IGN) == handle);
    FILE *file = fopen("words", "r");
    printf("%d %d\n", fileno(file), getc(file));
    printf("%d\n", getchar());
    printf("%d\n", fseek(stdin, -2, SEEK_END));
    printf("%ld %d %d\n", ftell(stdin), isatty(0), isatty(1));
    printf("%d\n", (int)write(1, seed % 50 == 0 ? (void *)8 : "!", 1));
    setenv("SPOILT", "yes", 1);
    fesetround(FE_UPWARD);
    atexit(leave);
    errno = EDOM;
    if (seed % 3 == 0)
        _exit(3);
    if (seed % 3 == 1)
        fclose(stdout);
    return seed;
}
