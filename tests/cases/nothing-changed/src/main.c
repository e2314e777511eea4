#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static int twice(int x)
{
    int spare, y = x * 2;
    assert(x > 0);
    return y;
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n > 2)
        printf("%d\n", twice(n));
    return 0;
}
