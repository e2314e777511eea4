#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    int x = 1;
    if (n == 1)
        x = 2;
    if (n <= 2)
        printf("%d\n", x);
    if (n == 3)
        puts("no variable");
    return 0;
}
