#include <stdio.h>
#include <stdlib.h>

static int base = 10;
static int outer(int x)
{
    int inner(int y) { return y + x + base; }
    return x > 1 ? inner(1) : 0;
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n <= 2)
        printf("%d\n", outer(n));
    return 0;
}
