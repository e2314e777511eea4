#include <stdio.h>
#include <stdlib.h>

#include "limits.h"

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", MOST);
    if (n == 2)
        printf("%d\n", SQUARE(n + 1));
    #if VERBOSE
    if (n == 3)
        puts("three");
    #endif
    if (n == 4)
        printf("%d\n", __LINE__);
    return 0;
}
