#include <stdio.h>
#include <stdlib.h>

static _Decimal32 rate = 2.0df;
static int rounded(void) { return (int)rate; }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", rounded());
    return 0;
}
