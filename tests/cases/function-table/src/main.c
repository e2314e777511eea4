#include <stdio.h>
#include <stdlib.h>

static int one(void) { return 1; }
static int two(void) { return 2; }
static int (*const table[])(void) = {one, two};

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n <= 2)
        printf("%d\n", table[n - 1]());
    return 0;
}
