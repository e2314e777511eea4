#include <stdio.h>
#include <stdlib.h>

typedef int number;
static int fallback = 4;
static int checked(int x)
{
    int y = ({ if (x == 3) goto bad; x; });
    return y;
bad:
    return -1;
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", (n - 1) ?: fallback);
    if (n == 2)
        puts(_Generic(1, number: "number", default: "other"));
    if (n == 3)
        printf("%d\n", checked(n));
    if (n == 4)
        printf("%d\n", ({ __typeof__(fallback) t = 1; for (int i = 0; i < 9; i++) { if (i == 2) break; t *= 3; } t; }));
    return 0;
}
