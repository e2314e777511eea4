#include <stdio.h>
#include <stdlib.h>

static int sum(int last)
{
    int total = 0;
#pragma GCC unroll 2
    for (int i = 0; i <= last; i++)
        total += i;
    return total;
}
int plain(void) { return 1; }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", sum(3));
    return 0;
}
