#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        puts("first");
    puts("middle");
    puts("last");
    return 0;
}
