#include <stdio.h>
#include <stdlib.h>

#include "clamp.h"
int far(int x);

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", clamp(9));
    if (n == 2)
        printf("%d\n", far(9));
    if (n == 3)
        printf("%d\n", far(3));
    return 0;
}
