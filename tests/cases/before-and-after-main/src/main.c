#include <stdio.h>
#include <stdlib.h>

static int mode;
__attribute__((constructor)) static void first(void) { mode = 1; }
__attribute__((constructor)) static void second(void) { mode *= 2; }
static void idle(void) { puts("idle"); }
__attribute__((destructor)) static void last(void)
{
    if (mode == 7)
        puts("seven");
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", mode);
    if (n == 2)
        mode = 7;
    return 0;
}
