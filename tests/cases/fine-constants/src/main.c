#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n > 2)
        puts("more");
    if (5 == n)
        puts("five");
    if (n - 2 < 1)
        puts("low");
    return 0;
}
