#include <stdio.h>
#include <stdlib.h>

int sign(void);
#ifndef LEVEL
#define LEVEL 1
#endif

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", LEVEL);
    if (n == 2)
        printf("%d\n", sign());
    return 0;
}
