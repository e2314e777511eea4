#include <stdio.h>
#include <stdlib.h>

static int calls;
static int counted(void) { return ++calls; }
static int odd(int x) { return x % 2; }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    int *p = n == 1 ? NULL : &calls;
    if (n > 1 && n < 5)
        puts("middle");
    if (n > 2 && odd(n))
        puts("odd");
    if (n > 3 && counted())
        puts("counted");
    if (p != NULL && *p >= 0)
        printf("%d\n", calls);
    return 0;
}
